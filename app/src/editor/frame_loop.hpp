#pragma once

#include <functional>
#include <optional>

#include <tickwork/coro/observer.hpp>
#include <tickwork/coro/runner.hpp>
#include <tickwork/ui/shell.hpp>

#include "editor/update_list.hpp"
#include "editor/window.hpp"

namespace tw {

/// Polls, updates and draws. Updating is separate from drawing, so the jobs' pace doesn't follow the frame rate.
///
/// It draws at the display's rate while the user interacts, 30 times a second while only jobs are at work, and never
/// while minimised. Between draws it updates when the runner asks for that, and otherwise it sleeps.
class FrameLoop {
public:
    /// `after_frame` comes after each frame is built, with its span if it was also drawn.
    FrameLoop(Window& window, Runner& runner, ui::Shell& shell,
              std::function<void(std::optional<TimeSpan>)> after_frame)
        : window_(window), runner_(runner), shell_(shell), after_frame_(std::move(after_frame)) {}

    /// Adds a callback to every update. While there is one, even an idle editor updates ten times a second.
    void subscribe(std::function<bool()> callback);

    /// Sleeps until there is something to do, and does it once.
    void turn();

private:
    void take(const Window::Events& events, TimePoint now);
    void update(TimePoint now);
    void draw(TimePoint start);
    [[nodiscard]] std::optional<TimePoint> next_update() const;
    [[nodiscard]] std::optional<TimePoint> next_draw() const;

    Window& window_;
    Runner& runner_;
    ui::Shell& shell_;
    std::function<void(std::optional<TimeSpan>)> after_frame_;

    UpdateList updates_;
    bool runner_subscribed_ = false;
    int other_subscribers_ = 0;
    UpdateResult last_result_{.next = NextUpdate::now};
    TimePoint last_update_;

    TimePoint last_draw_;
    TimePoint interacting_until_;
    int frames_owed_ = 1;
    std::optional<TimePoint> requested_draw_;
};

}  // namespace tw
