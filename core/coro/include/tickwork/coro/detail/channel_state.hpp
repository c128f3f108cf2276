#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include <tickwork/coro/detail/wait_line.hpp>
#include <tickwork/coro/errors.hpp>

namespace tw::detail {

/// A value moves only in the step of its sender or its receiver, never while that job waits. So no cancel loses one.
template <class T>
struct ChannelState {
    explicit ChannelState(std::size_t most) : capacity(most), room(most, "room in a channel") {
        if (most == 0) throw std::invalid_argument("a channel needs room for at least one value");
    }

    void recount() {
        room.set_total(capacity - queue.size());
        values.set_total(queue.size());
    }

    void close() {
        room.dismiss_all();
        values.dismiss_all();
        is_closed = true;
    }

    std::deque<T> queue;
    std::size_t capacity;
    WaitLine room;
    WaitLine values{0, "a value from a channel"};
    bool is_closed = false;
};

template <class T>
struct Send {
    std::shared_ptr<ChannelState<T>> channel;
    T value;
    Claim claim{channel->room, 1};

    bool suspend(Node& job) { return !channel->is_closed && !channel->room.has_spare() && claim.join(job); }
    void resume() {
        if (channel->is_closed) throw ChannelClosed("the channel is closed, so the value was not sent");
        channel->queue.push_back(std::move(value));
        claim.use_up();
        channel->recount();
    }
};

template <class T>
struct Receive {
    std::shared_ptr<ChannelState<T>> channel;
    Claim claim{channel->values, 1};

    bool suspend(Node& job) { return !channel->is_closed && !channel->values.has_spare() && claim.join(job); }
    std::optional<T> resume() {
        std::optional<T> value;
        if (channel->queue.empty()) return value;
        value.emplace(std::move(channel->queue.front()));
        channel->queue.pop_front();
        claim.use_up();
        channel->recount();
        return value;
    }
};

}  // namespace tw::detail
