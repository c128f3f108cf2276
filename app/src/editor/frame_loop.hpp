#pragma once

#include <functional>
#include <optional>

#include <tickwork/coro/runner.hpp>
#include <tickwork/ui/shell.hpp>

#include "editor/update_list.hpp"
#include "editor/window.hpp"
#include "trace.hpp"

namespace tw {

/// Polls, updates and draws. Updating is separate from drawing, so the jobs' pace doesn't follow the frame rate.
///
/// It draws at the display's rate while the user interacts, 30 times a second while only jobs are at work, and never
/// while minimised. Between draws it updates when the runner asks for that, and otherwise it sleeps.
class FrameLoop final : private Observer {
public:
    /// `trace` gets a span for each drawn frame. `after_frame` comes after each that is laid out, drawn or not.
    FrameLoop(Window& window, Runner& runner, ui::Shell& shell, Trace& trace, std::function<void()> after_frame);
    FrameLoop(const FrameLoop&) = delete;
    FrameLoop& operator=(const FrameLoop&) = delete;
    ~FrameLoop() override;

    /// Adds a callback to every update. While there is one, even an idle editor updates ten times a second.
    void subscribe(std::function<bool()> callback);

    /// Sleeps until there is something to do, and does it once.
    void turn();

private:
    void on_work(const AnyJob& /*job*/, std::size_t /*worker*/, TimeSpan /*span*/) override { ++calls_returned_; }
    void let_calls_gather(std::optional<TimePoint> until);
    void take(const Window::Events& events, TimePoint now);
    void update(TimePoint now);
    void update_shell();
    void draw(TimePoint start);
    [[nodiscard]] std::optional<TimePoint> next_update() const;
    [[nodiscard]] std::optional<TimePoint> next_draw() const;

    Window& window_;
    Runner& runner_;
    ui::Shell& shell_;
    Trace& trace_;
    std::function<void()> after_frame_;

    UpdateList updates_;
    bool runner_subscribed_ = false;
    int other_subscribers_ = 0;
    UpdateResult last_result_{.next = NextUpdate::now};
    TimePoint last_update_;
    int calls_returned_ = 0;
    TimePoint next_count_;
    bool gathering_ = false;
    /// The shell follows the runner once a frame, however many updates there are in it.
    std::optional<TimePoint> shell_due_;

    TimePoint last_draw_;
    TimePoint interacting_until_;
    int frames_owed_ = 1;
    std::optional<TimePoint> requested_draw_;
};

}  // namespace tw
