#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <tickwork/coro/detail/channel_state.hpp>

namespace tw {

/// A bounded queue between any number of senders and receivers. Each value goes to one receiver, oldest first.
/// It belongs to the runner's thread. Copies are the same channel, and the last one closes it as it dies.
///
/// Waiters are served in the order in which they came, and continue in the same update while there is budget.
/// A value moves only as its `co_await` returns: a cancelled sender has sent nothing, and a cancelled receiver leaves
/// the value for the next. A paused waiter keeps its place, and lets others pass.
template <class T>
class Channel {
public:
    /// Throws `std::invalid_argument` for 0.
    explicit Channel(std::size_t capacity) : owner_(std::make_shared<Owner>(capacity)) {}

    /// `co_await` waits for room. It throws `ChannelClosed` if the channel is closed first.
    [[nodiscard]] detail::Send<T> send(T value) const { return {owner_->state, std::move(value)}; }
    /// `co_await` gives a `std::optional<T>`, which is empty once the channel is closed and drained.
    [[nodiscard]] detail::Receive<T> receive() const { return {owner_->state}; }
    /// What was sent can still be received. Closing twice is safe.
    void close() const { owner_->state->close(); }

private:
    struct Owner {
        explicit Owner(std::size_t capacity) : state(std::make_shared<detail::ChannelState<T>>(capacity)) {}
        ~Owner() { state->close(); }
        std::shared_ptr<detail::ChannelState<T>> state;
    };

    std::shared_ptr<Owner> owner_;
};

}  // namespace tw
