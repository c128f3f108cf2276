#pragma once

#include <cstddef>

namespace tw::detail {

/// A list through its elements' `previous` and `next`. It owns nothing and never allocates.
template <class T>
struct List {
    T* first = nullptr;
    T* last = nullptr;
    std::size_t size = 0;

    void append(T& element) { link(element, last, nullptr); }
    void prepend(T& element) { link(element, nullptr, first); }

    void remove(T& element) {
        (element.previous != nullptr ? element.previous->next : first) = element.next;
        (element.next != nullptr ? element.next->previous : last) = element.previous;
        --size;
    }

private:
    void link(T& element, T* before, T* after) {
        element.previous = before;
        element.next = after;
        (before != nullptr ? before->next : first) = &element;
        (after != nullptr ? after->previous : last) = &element;
        ++size;
    }
};

}  // namespace tw::detail
