#include "model/input_counter.hpp"

#include <system_error>
#include <tuple>

#include <tickwork/tool/with_work.hpp>

namespace tw::ui {
namespace {

using namespace std::chrono_literals;

/// So that typing "/home/art" doesn't first scan all of "/".
constexpr Duration typing_pause = 120ms;

/// A selection may be long, and a form only ever drops it, so its size stands for it.
auto files_of(const BatchRequest& request) {
    return std::tuple_cat(std::tie(request.tool, request.input, request.output, request.include, request.exclude),
                          std::tuple(request.only.size()));
}

InputCounter::Result look(const BatchRequest& request, Work& work) try {
    if (std::error_code error; !std::filesystem::exists(request.input, error)) return {.is_missing = true};
    return {.count = count_inputs(request, work)};
} catch (const UsageError& error) {
    return {.error = error.what()};
} catch (const FileError& error) {
    return {.error = error.what()};
}

}  // namespace

void InputCounter::follow(const BatchRequest& request) {
    if (std::exchange(jobs_ended_, jobs_.list().ended_count()) != jobs_.list().ended_count()) refresh();
    if (files_of(request) != files_of(counted_)) {
        const bool is_typed = counted_.tool != nullptr;
        counted_ = request;
        result_.reset();
        start(is_typed ? typing_pause : 0s);
    } else if (job_.is_finished() && (is_stale_ || is_missing(request.input))) {
        // A missing input may yet be made, by a batch or in a file manager.
        start(is_stale_ ? 0s : 1s);
    }
}

void InputCounter::stop() {
    job_.cancel();
    counted_ = {};
    result_.reset();
}

void InputCounter::start(Duration pause) {
    job_.cancel();
    is_stale_ = false;
    if (counted_.input.empty()) return;
    job_ = jobs_.chore("Count the form's files", "Can't count the files",
                       [this, pause] { return count(counted_, pause); });
}

Task<> InputCounter::count(BatchRequest request, Duration pause) {
    co_await delay(pause);
    result_ = co_await with_work([&](Work& work) { return look(request, work); });
    missing_ = result_->is_missing ? request.input : "";
}

}  // namespace tw::ui
