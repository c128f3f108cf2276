#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace tw {
namespace detail {

class Pool;

/// A value on its way to be destroyed by a worker.
struct Garbage {
    virtual ~Garbage() = default;
};

template <class T>
struct Boxed final : Garbage {
    explicit Boxed(T&& content) : value(std::move(content)) {}
    T value;
};

}  // namespace detail

/// A runner's thread pool, as code on any thread sees it. Jobs reach it through `on_worker`.
/// Copies are the same pool. One that outlives the runner does its work on the calling thread.
class Workers {
public:
    explicit Workers(std::shared_ptr<detail::Pool> pool) : pool_(std::move(pool)) {}

    /// Not counting the worker reserved for high-priority jobs.
    [[nodiscard]] std::size_t size() const;

    /// Calls `body(0)` to `body(count - 1)` on this thread and on idle workers, at most `size()` at once, handing out
    /// indices in rising order. The first exception ends the loop and is rethrown. It blocks, so call it from a worker.
    void for_range(std::size_t count, const std::function<void(std::size_t)>& body) const;

    /// Destroys `value` on a worker. Freeing 256 MB takes 25 ms, which is more than a frame.
    template <class T>
    void dispose(T value) const {
        discard(std::make_unique<detail::Boxed<T>>(std::move(value)));
    }

private:
    template <class>
    friend class Held;
    void discard(std::unique_ptr<detail::Garbage> garbage) const;

    std::shared_ptr<detail::Pool> pool_;
};

/// Owns a large value for a coroutine, and has a worker free it, whether the job ends or is cancelled.
/// It converts to `T&`, so it can be passed as it is.
template <class T>
class Held {
public:
    Held(Workers workers, T value)
        : workers_(std::move(workers)), box_(std::make_unique<detail::Boxed<T>>(std::move(value))) {}
    Held(Held&&) noexcept = default;
    Held& operator=(Held other) noexcept {
        std::swap(workers_, other.workers_);
        std::swap(box_, other.box_);
        return *this;
    }
    ~Held() {
        if (box_) workers_.discard(std::move(box_));
    }

    [[nodiscard]] T& operator*() const { return box_->value; }
    T* operator->() const { return &box_->value; }
    operator T&() const { return box_->value; }

private:
    Workers workers_;
    std::unique_ptr<detail::Boxed<T>> box_;
};

}  // namespace tw
