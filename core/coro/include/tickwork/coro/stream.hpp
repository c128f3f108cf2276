#pragma once

#include <utility>

#include <tickwork/coro/detail/stream_promise.hpp>

namespace tw {

/// A coroutine that gives values with `co_yield`, and may await whatever a task can. It runs only inside `next`, as
/// part of the job that reads it. Dropping it half-way destroys its locals. A `finally` inside it has always ended
/// by the next `co_yield`, so a clean-up that spans several values goes around the reader.
///
/// A cancel of the reader during `next` destroys the producer like any other frame of that job.
template <class T>
class [[nodiscard]] Stream {
public:
    using promise_type = detail::StreamPromise<T>;

    /// An empty stream has ended.
    Stream() = default;
    explicit Stream(promise_type& promise) noexcept : producer_{.frame = detail::OwnedFrame(promise)} {}

    /// `co_await` gives a `std::optional<T>`, which is empty once the producer has returned. The producer's exception
    /// comes out here, once, and ends the stream. It throws `std::logic_error` while another `next` is under way, or
    /// after one was cancelled. The stream must stay in place until the await is over.
    [[nodiscard]] detail::Next<T> next() noexcept { return {producer_}; }

private:
    detail::Producer<T> producer_;
};

}  // namespace tw
