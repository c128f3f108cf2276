#pragma once

#include <utility>

#include <tickwork/coro/detail/clean_up.hpp>

namespace tw {

/// `co_await finally(edit_scene(), unlock())` runs `body`, then `clean_up`, and gives the body's value or exception.
/// Each is a task, a callable that returns one, or anything awaitable. The result is a task too.
///
/// Once the `co_await` is reached, the clean-up runs exactly once: after a return, a throw or a cancel. The body's
/// frames are gone by then, and the caller's locals are still there. A job that is cancelled before its first step
/// reaches nothing.
///
/// The clean-up is a child of the job, with a stop token of its own, and may await anything. No cancel stops it: the
/// job shows as `cancelling` until it ends, and a cancel also lifts a pause. Only `Runner::shut_down` cuts it off.
/// Its exception goes to the caller or, if the body threw or the job was cancelled, to `RunnerOptions::warn`.
template <class Body, class CleanUp>
detail::Finally<detail::ResultOf<Body>> finally(Body body, CleanUp clean_up) {
    return {detail::run_then_clean_up(detail::as_task(std::move(body)),
                                      detail::drop_value(detail::as_task(std::move(clean_up))))};
}

}  // namespace tw
