#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <tickwork/coro/observer.hpp>

#include "chain.hpp"

namespace tw::detail {

/// Workers take from the first lane that isn't empty. The reserved worker takes from `express` alone.
enum class Lane : std::uint8_t { express, high, normal, low };

struct WorkSpan {
    std::size_t worker;
    TimeSpan span;
};

/// What a worker is doing, which those that help with its `for_range` do too.
struct Errand {
    JobId root = 0;
    std::vector<WorkSpan>* spans = nullptr;  ///< Null unless someone observes the runner.
};

/// On the runner's thread it gives the job being stepped.
inline thread_local constinit Errand current_errand;

class Pool;
/// The pool that this thread works for, if any.
inline thread_local constinit const Pool* own_pool = nullptr;

struct Chore {
    /// The chore must not be touched afterwards.
    virtual void run(std::size_t worker) = 0;

    Chore* next = nullptr;
    Lane lane = Lane::normal;

protected:
    ~Chore() = default;
};

/// The worker threads. Posting takes no lock; the workers sort what was posted into lanes under a lock of their own.
class Pool {
public:
    Pool(std::size_t size, std::function<void(std::size_t)> prepare_worker);
    ~Pool();

    [[nodiscard]] std::size_t size() const { return size_; }

    /// After `stop`, it runs the chores itself.
    void post(Chain<Chore> chores, bool any_express);
    void for_range(std::size_t count, const std::function<void(std::size_t)>& body);
    /// Finishes every chore and joins the threads.
    void stop();

private:
    struct Loop;

    /// Lets threads sleep until there may be something for them.
    struct Bell {
        std::atomic<std::uint32_t> rings = 0;
        std::atomic<int> sleepers = 0;
        std::atomic<bool> waking = false;  ///< One was woken and is yet to run, so there is no need for another.

        [[nodiscard]] bool needs_ring() const { return sleepers > 0 && !waking; }
        void ring_one();
        void ring_all();
        void sleep(std::uint32_t rings_heard);
    };

    void serve(std::size_t worker);
    Chore* take(bool express_only);
    bool help_a_loop(std::size_t worker);
    void run_leftovers();

    const std::size_t size_;
    const std::function<void(std::size_t)> prepare_worker_;
    std::once_flag started_;
    std::vector<std::thread> threads_;
    std::atomic<bool> stopping_ = false;
    Bell pool_bell_;
    Bell reserved_bell_;

    alignas(64) Handover<Chore> posted_;

    alignas(64) std::mutex mutex_;
    std::array<Chain<Chore>, 4> lanes_;
    std::atomic<bool> backlog_ = false;  ///< Some lane holds a chore.
    std::vector<Loop*> loops_;
    std::condition_variable helper_left_;
};

}  // namespace tw::detail
