#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <tickwork/coro/task.hpp>

namespace tw {
namespace detail {

struct EventSignal;

struct EventState {
    /// Wakes the waiters. The value must be in place.
    void publish();

    std::atomic<bool> claimed = false;
    std::atomic<bool> is_set = false;
    std::mutex mutex;  ///< Held only to link or unlink waiters.
    std::list<EventSignal*> waiters;
};

class EventWait : public Wait {
public:
    explicit EventWait(std::shared_ptr<EventState> state, const char* worker = nullptr)
        : state_(std::move(state)), worker_(worker) {}
    bool suspend(Node& job);
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override { return worker_ != nullptr ? worker_ : "an event"; }
    [[nodiscard]] bool is_busy() const override { return worker_ != nullptr; }

protected:
    ~EventWait() = default;
    std::shared_ptr<EventState> state_;

private:
    const char* worker_;
    EventSignal* signal_ = nullptr;
    std::list<EventSignal*>::iterator place_;
};

}  // namespace detail

/// A value that arrives once, from any thread. `co_await event` gives it, at once if it is already set, and costs
/// nothing while it waits. Copies are the same event, so give one to the thread or callback that will set it.
template <class T = void>
class Event {
    struct Shared : detail::EventState {
        std::optional<detail::ValueOrNothing<T>> value;
    };

    template <class Result>
    struct Awaiter final : detail::EventWait {
        using EventWait::EventWait;
        Result resume() const {
            if constexpr (!std::is_void_v<Result>) return *static_cast<const Shared&>(*state_).value;
        }
    };

public:
    /// The waiters continue in their runner's next update. Only the first call counts, and only it returns true.
    bool set(detail::ValueOrNothing<T> value = {}) const {
        // A waiter may destroy this handle as soon as it sees the value.
        const std::shared_ptr<Shared> shared = shared_;
        if (shared->claimed.exchange(true)) return false;
        shared->value.emplace(std::move(value));
        shared->publish();
        return true;
    }

    [[nodiscard]] bool is_set() const { return shared_->is_set; }

    /// Awaits it as the end of work that is done for the job elsewhere, so the job shows as running meanwhile.
    /// `worker` is a literal that says by whom: "a program".
    [[nodiscard]] auto as_work(const char* worker) const { return Awaiter<void>(shared_, worker); }

    [[nodiscard]] auto awaiter() const& {
        return Awaiter<std::remove_const_t<std::add_lvalue_reference_t<const T>>>(shared_);
    }
    /// A temporary may be the last copy, so its waiter gets a copy of the value.
    [[nodiscard]] auto awaiter() const&&
        requires detail::Detachable<T>
    {
        return Awaiter<T>(shared_);
    }
    void awaiter() const&& = delete;  // The value can't be copied, so keep the event in a variable and await that.

private:
    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace tw
