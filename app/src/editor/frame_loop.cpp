#include "editor/frame_loop.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <imgui.h>

namespace tw {
namespace {

using namespace std::chrono_literals;

constexpr Duration working_period = 33'333us;
constexpr Duration idle_update_period = 100ms;
/// Long enough after the last input for a tooltip to appear.
constexpr Duration interaction_tail = 600ms;
/// Dear ImGui lays some things out by their sizes in the frame before, so a change takes this many to settle.
constexpr int frames_to_settle = 3;
constexpr Duration gathering_time = 2ms;
constexpr Duration counting_time = 10ms;
constexpr int calls_worth_gathering = 20;

std::optional<TimePoint> earliest(std::optional<TimePoint> a, std::optional<TimePoint> b) {
    return a && b ? std::min(a, b) : a ? a : b;
}

bool is_anything_held() { return std::ranges::any_of(ImGui::GetIO().KeysData, &ImGuiKeyData::Down); }

}  // namespace

FrameLoop::FrameLoop(Window& window, Runner& runner, ui::Shell& shell, Trace& trace, std::function<void()> after_frame)
    : window_(window), runner_(runner), shell_(shell), trace_(trace), after_frame_(std::move(after_frame)) {
    runner_.add_observer(*this);
}

FrameLoop::~FrameLoop() { runner_.remove_observer(*this); }

void FrameLoop::subscribe(std::function<bool()> callback) {
    ++other_subscribers_;
    updates_.subscribe([this, callback = std::move(callback)] {
        frames_owed_ = std::max(frames_owed_, last_update_ - last_draw_ > working_period ? 1 : 0);
        if (callback()) return true;
        --other_subscribers_;
        return false;
    });
}

void FrameLoop::turn() {
    const std::optional<TimePoint> due = earliest(earliest(next_update(), next_draw()), shell_due_);
    let_calls_gather(due);
    const bool woken = window_.wait(due);
    const TimePoint start = std::chrono::steady_clock::now();
    take(window_.poll(), start);
    const auto is_due = [&](std::optional<TimePoint> time) { return time && *time <= start; };
    const bool drawing = is_due(next_draw());
    if (woken || drawing || is_due(next_update())) update(start);
    if (drawing || is_due(shell_due_)) update_shell();
    if (drawing) draw(start);
}

/// This thread outranks the workers, so waking for each of thousands of short calls would interrupt them as often.
/// While calls return that fast, it sleeps through a few at a time. A lone chain of calls, which that would slow,
/// then falls below the rate and is woken for at once again.
void FrameLoop::let_calls_gather(std::optional<TimePoint> until) {
    if (last_update_ >= next_count_) {
        gathering_ = std::exchange(calls_returned_, 0) >= calls_worth_gathering;
        next_count_ = last_update_ + counting_time;
    }
    if (gathering_) std::this_thread::sleep_until(*earliest(until, last_update_ + gathering_time));
}

void FrameLoop::take(const Window::Events& events, TimePoint now) {
    if (events.input) interacting_until_ = now + interaction_tail;
    if (!events.dropped.empty()) shell_.drop(events.dropped.front());
    if (events.close) shell_.request_quit();
}

void FrameLoop::update(TimePoint now) {
    last_update_ = now;
    if (!runner_subscribed_ && runner_.has_work()) {
        runner_subscribed_ = true;
        updates_.subscribe([this] {
            last_result_ = runner_.update(shell_.budget());
            return runner_subscribed_ = last_result_.has_work;
        });
    }
    updates_.call();
    if (!shell_due_) shell_due_ = now + window_.display_period();
}

void FrameLoop::update_shell() {
    shell_due_.reset();
    if (shell_.update()) frames_owed_ = frames_to_settle;
    window_.set_title(shell_.title());
}

void FrameLoop::draw(TimePoint start) {
    last_draw_ = start;
    window_.begin_frame(shell_.settings().theme, shell_.settings().scale);
    shell_.draw();
    if (window_.end_frame()) {
        const TimePoint laid_out = std::chrono::steady_clock::now();
        window_.render();
        const TimePoint end = std::chrono::steady_clock::now();
        trace_.add(Trace::Kind::frame, {laid_out, end}, "render");
        trace_.frame({start, end});
    }
    after_frame_();

    frames_owed_ = std::max(frames_owed_ - 1, 0);
    if (is_anything_held()) interacting_until_ = start + interaction_tail;
    requested_draw_.reset();
    if (const std::optional<float> seconds = window_.context().redraw_after()) {
        requested_draw_ = start + std::chrono::round<Duration>(std::chrono::duration<float>(*seconds));
    }
}

std::optional<TimePoint> FrameLoop::next_update() const {
    std::optional<TimePoint> next;
    if (other_subscribers_ != 0) next = last_update_ + idle_update_period;
    if (!runner_subscribed_) return runner_.has_work() ? last_update_ : next;
    if (last_result_.next == NextUpdate::now) return last_update_;
    if (last_result_.next == NextUpdate::next_frame) next = last_update_ + window_.display_period();
    return earliest(next, last_result_.time);
}

std::optional<TimePoint> FrameLoop::next_draw() const {
    if (window_.is_minimised()) return std::nullopt;
    const TimePoint soonest = last_draw_ + window_.display_period();
    if (last_draw_ < interacting_until_) return soonest;
    const std::optional<TimePoint> owed = frames_owed_ != 0 ? std::optional(last_draw_ + working_period) : std::nullopt;
    const std::optional<TimePoint> next = earliest(owed, requested_draw_);
    return next ? std::optional(std::max(*next, soonest)) : std::nullopt;
}

}  // namespace tw
