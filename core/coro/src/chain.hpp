#pragma once

#include <atomic>
#include <utility>

namespace tw::detail {

/// A first-in, first-out list through its elements' `next`. It owns nothing and never allocates.
template <class T>
class Chain {
public:
    [[nodiscard]] bool empty() const { return first_ == nullptr; }

    void push(T& element) {
        element.next = nullptr;
        (empty() ? first_ : last_->next) = &element;
        last_ = &element;
    }

    T* pop() { return empty() ? nullptr : std::exchange(first_, first_->next); }

private:
    template <class>
    friend class Handover;

    T* first_ = nullptr;
    T* last_ = nullptr;
};

/// Passes elements between threads without a lock, so that the runner's thread never waits for a worker that the
/// system has set aside.
template <class T>
class Handover {
public:
    void push(T& element) { link(element, element); }

    /// Pushes them all with one atomic operation.
    void push(Chain<T> chain) {
        if (!chain.empty()) link(*reverse(chain.first_), *chain.first_);
    }

    /// Takes everything, oldest first.
    Chain<T> take() {
        Chain<T> chain;
        if (empty()) return chain;
        chain.last_ = newest_.exchange(nullptr);
        chain.first_ = reverse(chain.last_);
        return chain;
    }

    [[nodiscard]] bool empty() const { return newest_.load() == nullptr; }

private:
    static T* reverse(T* element) {
        T* reversed = nullptr;
        while (element != nullptr) {
            T* const rest = std::exchange(element->next, reversed);
            reversed = std::exchange(element, rest);
        }
        return reversed;
    }

    void link(T& newest, T& oldest) {
        T* before = newest_.load(std::memory_order_relaxed);
        do {
            oldest.next = before;
        } while (!newest_.compare_exchange_weak(before, &newest));
    }

    std::atomic<T*> newest_ = nullptr;
};

}  // namespace tw::detail
