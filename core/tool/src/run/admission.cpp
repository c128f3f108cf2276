#include "run/admission.hpp"

#include <uv.h>

#include <algorithm>

namespace tw {
namespace {

using namespace std::chrono_literals;

/// An item is about six worker calls and has one queued at a time. So as many items as end in this span
/// have a sixth of it queued, which outlasts a frame.
constexpr Duration pace_span = 64ms;
constexpr std::size_t most_per_worker = 128;
/// Beyond one item for each worker and one to spare, more only fill the queue, and that is worth little memory.
constexpr std::uint64_t queue_bytes_per_worker = 32 << 20;

std::uint64_t machine_memory() {
    const std::uint64_t limit = uv_get_constrained_memory();
    return limit == 0 ? uv_get_total_memory() : std::min(limit, uv_get_total_memory());
}

}  // namespace

Allowance::Allowance(std::uint64_t bytes) : total(bytes != 0 ? bytes : machine_memory() / 4) {}

Admission::Lease::Lease(Admission& admission, std::uint64_t bytes)
    : admission_(admission), bytes_(std::min(bytes, admission.allowance_.total)) {
    ++admission_.leases_;
    admission_.leased_ += bytes_;
    admission_.allowance_.taken += bytes_;
}

Admission::Lease::~Lease() {
    --admission_.leases_;
    admission_.leased_ -= bytes_;
    admission_.allowance_.taken -= bytes_;
    if (const auto released = std::exchange(admission_.allowance_.released, std::nullopt)) released->set();
}

std::size_t Admission::limit(TimePoint now) {
    while (!finished_.empty() &&
           (finished_.front() < now - pace_span || finished_.size() > most_per_worker * workers_)) {
        finished_.pop_front();
    }
    return workers_ + 1 + finished_.size();
}

bool Admission::fits(std::uint64_t bytes) const {
    if (leases_ == 0 || bytes == 0) return true;
    if (bytes > allowance_.total || allowance_.taken + bytes > allowance_.total) return false;
    return leases_ <= workers_ || leased_ + bytes <= queue_bytes_per_worker * workers_;
}

Task<> Admission::wait_for_memory(std::uint64_t bytes) {
    while (!fits(bytes)) {
        const bool is_short = bytes > allowance_.total || allowance_.taken + bytes > allowance_.total;
        (co_await this_job()).set_status(is_short ? "Waiting for memory" : "Waiting for its turn");
        if (!allowance_.released) allowance_.released.emplace();
        const Event<> released = *allowance_.released;
        co_await released;
    }
}

}  // namespace tw
