#include "watchdog.hpp"

#include <utility>

#include "blame.hpp"
#include "tree.hpp"

namespace tw::detail {

Watchdog::Watchdog(Duration limit, Warn warn) : limit_(limit), warn_(std::move(warn)), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
    {
        const std::scoped_lock held(mutex_);
        is_stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Watchdog::enter(const Node& job) {
    const std::scoped_lock held(mutex_);
    job_ = &job;
    root_ = root_id_of(job);
    ++steps_;
    if (std::exchange(is_asleep_, false)) changed_.notify_one();
}

void Watchdog::leave() {
    const std::scoped_lock held(mutex_);
    job_ = nullptr;
}

void Watchdog::note(const Frame& top) {
    const Frame* frame = &top;
    for (auto& point : points_) {
        point.store(frame->where, std::memory_order_relaxed);
        if (frame->caller != nullptr) frame = frame->caller;
    }
}

std::string Watchdog::describe() const {
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(limit_).count();
    std::string text = '"' + job_->name + "\" has run for " + std::to_string(milliseconds) + " ms without giving way";
    for (const auto& point : points_) {
        const AwaitPoint last{point.load(std::memory_order_relaxed)};
        if (is_internal(last.location)) continue;
        text += ", last seen in " + last.function() + " at " + last.place();
        break;
    }
    return text + ". Put `co_await tw::slice()` in its loop, or move the work to `tw::on_worker`";
}

/// It counts looks and not time, so that a process which was stopped for a while raises no alarm.
void Watchdog::watch() {
    constexpr int looks_per_limit = 8;
    std::unique_lock held(mutex_);
    while (!is_stopping_) {
        const std::uint64_t step = steps_;
        const auto is_same_step = [&] { return steps_ == step && job_ != nullptr; };
        int looks = 0;
        do {
            if (changed_.wait_for(held, limit_ / looks_per_limit, [this] { return is_stopping_; })) return;
        } while (is_same_step() && ++looks < looks_per_limit);

        if (is_same_step()) {
            const JobId root = root_;
            const std::string message = describe();
            held.unlock();
            warn_(root, message);
            held.lock();
        }
        is_asleep_ = steps_ == step;
        changed_.wait(held, [this] { return !is_asleep_ || is_stopping_; });
    }
}

}  // namespace tw::detail
