#include <tickwork/script/panel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/project_files.hpp>

#include "perform.hpp"

namespace tw {
namespace {

using Kind = ScriptWidget::Kind;
using script::Message;

constexpr std::size_t longest_text = 10'000;
constexpr std::size_t most_text_bytes = 200'000;
constexpr std::size_t most_columns = 32;
constexpr std::size_t most_choices = 1000;

void refuse_above(std::size_t count, std::size_t most, std::string_view what) {
    if (count > most)
        throw std::runtime_error(
            std::format("a panel can show {} {}, and this one has {}", with_commas(most), what, with_commas(count)));
}

double finite_number(const std::string& digits) {
    const double number = std::get<double>(script::unpack_value("f" + digits));
    if (!std::isfinite(number)) throw std::runtime_error("a slider's numbers must be finite");
    return number;
}

ScriptWidget widget_of(Message fields) {
    constexpr auto names = std::to_array<std::string_view>(
        {"text", "button", "checkbox", "slider", "field", "choice", "table", "thumbnail", "same-line", "separator"});
    for (std::string& field : fields) field.resize(std::min(field.size(), longest_text));
    const auto* name = std::ranges::find(names, fields.at(0));
    if (name == names.end()) throw script::Garbled();
    ScriptWidget widget{static_cast<Kind>(name - names.begin()), fields.at(1), fields.at(2), fields.at(3)};
    const auto more = script::fields_from(fields, 4);
    if (widget.kind == Kind::slider) {
        widget.min = finite_number(fields.at(4));
        widget.max = finite_number(fields.at(5));
        widget.is_whole = fields.at(6) == "1";
    } else if (widget.kind == Kind::choice) {
        refuse_above(more.size(), most_choices, "choices in a list");
        widget.choices.assign(more.begin(), more.end());
    } else if (widget.kind == Kind::table) {
        const auto columns = static_cast<std::size_t>(script::number_of(widget.value));
        refuse_above(columns, most_columns, "columns");
        const auto cells = script::fields_from(fields, 4 + columns);
        widget.choices.assign(more.begin(), more.begin() + columns);
        widget.cells.assign(cells.begin(), cells.end());
    } else if (widget.kind == Kind::thumbnail) {
        widget.stamp = status_of(widget.label).stamp;
    }
    return widget;
}

std::vector<ScriptWidget> widgets_of(const Message& packed) {
    refuse_above(packed.size(), ScriptPanel::most_widgets, "widgets besides the rows of tables");
    std::vector<ScriptWidget> widgets;
    std::size_t text_bytes = 0;
    for (const std::string& bytes : packed) {
        const ScriptWidget& widget = widgets.emplace_back(widget_of(script::unpack(bytes)));
        text_bytes += widget.label.size() + widget.value.size();
    }
    refuse_above(text_bytes, most_text_bytes, "letters outside tables");
    return widgets;
}

Task<Message> answer_on_runner(const PanelCall& call, const std::filesystem::path& project, const Message& message) {
    if (message.front() == "start") call.start(message.at(1), script::unpack_values(script::fields_from(message, 2)));
    if (message.front() == "reveal") call.reveal(tidy(project / path_of(message.at(1))));
    co_return Message{"ok"};
}

}  // namespace

Task<Held<std::vector<ScriptWidget>>> ScriptPanel::call(PanelCall& call) const {
    script::CallSetup setup{lane_, "panel", project_, project_, {name_}};
    for (const auto& [key, value] : call.inputs) setup.arguments.insert(setup.arguments.end(), {key, value});
    setup.on_thread = [&](Message& message, Work& work) -> std::optional<Message> {
        const std::string& kind = message.front();
        if (kind == "files") return script::answer_with(matching_files(project_, message.at(1), work));
        if (kind == "note" || kind == "finding")
            throw std::runtime_error("a panel has no results: show it with ui.text");
        if (kind != "selection") return std::nullopt;
        call.has_used_selection = true;
        return script::answer_with(message.at(1) == "1" ? paths_of(call.selection)
                                                        : files_in(call.selection, {}, work));
    };
    setup.on_runner = [&](const Message& message) {
        const bool is_known = message.front() == "start" || message.front() == "reveal";
        return is_known ? answer_on_runner(call, project_, message) : Task<Message>();
    };
    const Workers workers = (co_await this_job()).runner().workers();
    Held<Message> packed(workers, {});
    *packed = co_await script::perform(setup);
    Held<std::vector<ScriptWidget>> widgets(workers, {});
    co_await on_worker([&] { *widgets = widgets_of(*packed); });
    co_return widgets;
}

void ScriptPanel::close() { lane_ = std::make_shared<script::Lane>(lane_->pool, lane_->code, lane_->use); }

}  // namespace tw
