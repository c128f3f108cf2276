#include "panels/job_look.hpp"

#include <array>

#include <tickwork/ui/theme.hpp>

#include "model/job_list.hpp"

namespace tw::ui {

StateLook look_of(const JobView& job, Batches batches) {
    const Palette& colours = palette();
    State state = job.state();
    if (state == State::done && count_items(batches, ItemStatus::failed) != 0) state = State::failed;
    if (state == State::done && !warning_of(batches).empty()) return {"Warning", colours.warning};
    const ImU32 colour = state == State::running                                ? colours.accent
                         : state == State::done                                 ? colours.success
                         : state == State::failed                               ? colours.danger
                         : state == State::paused || state == State::cancelling ? colours.warning
                                                                                : colours.muted;
    return {capitalised(to_string(state)), colour};
}

StateLook look_of(ItemStatus status) {
    const Palette& colours = palette();
    const ImU32 colour = status == ItemStatus::done      ? colours.success
                         : status == ItemStatus::failed  ? colours.danger
                         : status == ItemStatus::skipped ? colours.warning
                                                         : colours.muted;
    return {capitalised(to_string(status)), colour};
}

StateLook look_of(FileChange::Kind kind) {
    using enum FileChange::Kind;
    const Palette& colours = palette();
    const ImU32 colour = kind == create   ? colours.success
                         : kind == remove ? colours.danger
                         : kind == rename ? colours.accent
                                          : colours.muted;
    return {capitalised(to_string(kind)), colour};
}

ImU32 colour_of(LogLevel level) {
    const Palette& colours = palette();
    return std::array{colours.muted, colours.text, colours.warning, colours.danger}.at(static_cast<std::size_t>(level));
}

}  // namespace tw::ui
