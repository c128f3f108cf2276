#include "pool.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace tw::detail {

/// A `for_range` under way. It lives on its caller's stack, who waits for the helpers to leave.
struct Pool::Loop {
    const std::function<void(std::size_t)>& body;
    std::size_t count;
    JobId root;
    std::atomic<std::size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr error{};

    // Under the pool's lock.
    std::size_t helpers = 0;
    std::vector<WorkSpan> spans{};

    /// Returns false when no index is left.
    bool run_one() noexcept {
        const std::size_t index = next++;
        if (index >= count) return false;
        try {
            body(index);
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) error = std::current_exception();
        }
        return true;
    }
};

void Pool::Bell::ring_one() {
    ++rings;
    if (sleepers > 0 && !waking.exchange(true)) {
        ++rings;  // A thread that has just cleared the flag must not sleep through this one.
        rings.notify_one();
    }
}

void Pool::Bell::ring_all() {
    ++rings;
    if (sleepers > 0) rings.notify_all();
}

void Pool::Bell::sleep(std::uint32_t rings_heard) {
    waking = false;
    ++sleepers;
    rings.wait(rings_heard);
    --sleepers;
    waking = false;
}

Pool::Pool(std::size_t size, std::function<void(std::size_t)> prepare_worker)
    : size_(size > 0 ? size : std::max(1U, std::thread::hardware_concurrency())),
      prepare_worker_(std::move(prepare_worker)) {}

Pool::~Pool() { run_leftovers(); }

void Pool::post(Chain<Chore> chores, bool any_express) {
    posted_.push(chores);
    std::call_once(started_, [this] {
        for (std::size_t worker = 0; worker <= size_; ++worker) threads_.emplace_back(&Pool::serve, this, worker);
    });
    if (stopping_) return run_leftovers();
    pool_bell_.ring_one();
    if (any_express) reserved_bell_.ring_one();
}

void Pool::stop() {
    std::call_once(started_, [] {});
    stopping_ = true;
    pool_bell_.ring_all();
    reserved_bell_.ring_all();
    for (std::thread& thread : threads_) thread.join();
    run_leftovers();
}

void Pool::run_leftovers() {
    while (Chore* chore = take(false)) chore->run(0);
}

void Pool::serve(std::size_t worker) {
    own_pool = this;
    if (prepare_worker_) prepare_worker_(worker);
    const bool reserved = worker == size_;
    Bell& bell = reserved ? reserved_bell_ : pool_bell_;
    for (;;) {
        const std::uint32_t rings_heard = bell.rings;
        if (Chore* chore = take(reserved)) {
            chore->run(worker);
        } else if (stopping_) {
            return;
        } else if (reserved || !help_a_loop(worker)) {
            bell.sleep(rings_heard);
        }
    }
}

Chore* Pool::take(bool express_only) {
    std::unique_lock lock(mutex_);
    Chain<Chore> posted = posted_.take();
    while (Chore* chore = posted.pop()) lanes_[static_cast<std::size_t>(chore->lane)].push(*chore);

    Chore* chore = lanes_[0].pop();
    for (std::size_t lane = 1; lane < lanes_.size() && chore == nullptr && !express_only; ++lane) {
        chore = lanes_[lane].pop();
    }
    const bool backlog = !std::ranges::all_of(lanes_, &Chain<Chore>::empty);
    backlog_.store(backlog, std::memory_order_relaxed);
    lock.unlock();

    // A post wakes one worker, and each worker that leaves something behind wakes the next.
    if (backlog && pool_bell_.needs_ring()) pool_bell_.ring_one();
    return chore;
}

bool Pool::help_a_loop(std::size_t worker) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        loops_, [this](const Loop* loop) { return loop->next < loop->count && loop->helpers + 1 < size_; });
    if (found == loops_.end()) return false;
    Loop& loop = **found;
    ++loop.helpers;
    lock.unlock();

    const TimePoint start = std::chrono::steady_clock::now();
    current_errand = {.root = loop.root};
    // A chore has nobody else to do it, whereas the loop has its caller.
    while (loop.run_one() && posted_.empty() && !backlog_.load(std::memory_order_relaxed)) continue;
    current_errand = {};
    const TimePoint end = std::chrono::steady_clock::now();

    lock.lock();
    loop.spans.push_back({worker, {start, end}});
    --loop.helpers;
    helper_left_.notify_all();
    return true;
}

void Pool::for_range(std::size_t count, const std::function<void(std::size_t)>& body) {
    if (count < 2 || size_ < 2) {
        for (std::size_t index = 0; index < count; ++index) body(index);
        return;
    }
    Loop loop{.body = body, .count = count, .root = current_errand.root};
    std::unique_lock lock(mutex_);
    loops_.push_back(&loop);
    lock.unlock();
    pool_bell_.ring_all();

    while (loop.run_one()) continue;

    lock.lock();
    std::erase(loops_, &loop);
    helper_left_.wait(lock, [&] { return loop.helpers == 0; });
    lock.unlock();
    if (auto* spans = current_errand.spans) spans->insert(spans->end(), loop.spans.begin(), loop.spans.end());
    if (loop.error) std::rethrow_exception(loop.error);
}

}  // namespace tw::detail
