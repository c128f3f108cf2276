#pragma once

#include <concepts>
#include <optional>
#include <source_location>
#include <stdexcept>
#include <utility>

#include <tickwork/coro/detail/promise.hpp>

namespace tw {

template <class T>
class Stream;

namespace detail {

template <class T>
struct StreamPromise : PromiseBase {
    std::optional<T> value;

    Stream<T> get_return_object() noexcept { return Stream<T>(*this); }
    template <std::convertible_to<T> U = T>
    Return yield_value(U&& next, std::source_location point = std::source_location::current()) {
        where = point;
        value.emplace(std::forward<U>(next));
        return {};
    }
    void return_void() noexcept {}
};

template <class T>
struct Producer {
    OwnedFrame<StreamPromise<T>> frame;
    bool is_lent = false;  ///< A reader's job has the frame, or has destroyed it.
};

/// Lends the producer's frame to the job, until it yields.
template <class T>
struct Next {
    Producer<T>& producer;
    StreamPromise<T>* callee = nullptr;

    bool suspend(Node& job) {
        if (producer.is_lent)
            throw std::logic_error("the stream is being read by another job, or one was cancelled in it");
        callee = producer.frame.release();
        producer.is_lent = callee != nullptr;
        return push_frame(job, callee);
    }

    std::optional<T> resume() {
        if (callee == nullptr) return std::nullopt;
        OwnedFrame returned(*callee);
        producer.is_lent = false;
        if (callee->job->throwing) rethrow_recorded(*callee->job);
        if (callee->value) producer.frame = std::move(returned);
        return std::exchange(callee->value, std::nullopt);
    }
};

}  // namespace detail
}  // namespace tw
