#pragma once

#include <utility>

#include <tickwork/coro/detail/worker_call.hpp>

namespace tw {

/// `co_await on_worker(fn)` runs `fn()` or `fn(std::stop_token)` on the pool, and gives its value or its exception.
///
/// `fn` may use the coroutine's locals: on a cancel they live until it returns. A cancel signals the token, drops
/// a call that hasn't begun, and has a worker free a result that nobody claimed. A cancel can fall between any two
/// calls, so what must not be cut in two goes in one.
template <class F>
[[nodiscard]] auto on_worker(F function) {
    if constexpr (detail::CoroutineOrItsFunction<F>) {
        static_assert(!detail::CoroutineOrItsFunction<F>,
                      "a worker can't run a coroutine: co_await the task itself, and give on_worker a plain function");
        return detail::Refused{};
    } else {
        return detail::OnWorker<F>(std::move(function));
    }
}

}  // namespace tw
