#include "inbox.hpp"

#include <thread>

namespace tw::detail {

void Inbox::post(Signal& signal) {
    signals_.push(signal);
    raise();
}

bool Inbox::try_post(Signal& signal) {
    ++posting_;
    const bool open = !closed_;
    if (open) post(signal);
    --posting_;
    return open;
}

void Inbox::raise_now() {
    if (raised_.exchange(true)) return;
    if (sleeping_) {
        // Passing through the lock ensures that the sleeper has either seen the flag or begun to wait.
        sleep_mutex_.lock();
        sleep_mutex_.unlock();
        sleep_ended_.notify_one();
    }
    if (wake_) wake_();
}

void Inbox::deliver_all() {
    lower();
    Chain<Signal> signals = signals_.take();
    while (Signal* signal = signals.pop()) signal->deliver();
}

void Inbox::wait_until_raised(Duration limit) {
    std::unique_lock lock(sleep_mutex_);
    sleeping_ = true;
    sleep_ended_.wait_for(lock, limit, [this] { return raised_.load(); });
    sleeping_ = false;
}

void Inbox::close() {
    closed_ = true;
    while (posting_ != 0) std::this_thread::yield();
    deliver_all();
}

}  // namespace tw::detail
