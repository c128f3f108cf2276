#include "run/allowance.hpp"

#include <algorithm>

namespace tw {

Allowance::Share::Share(Allowance& allowance, AnyJob job, std::uint64_t amount)
    : allowance_(allowance), job_(std::move(job)), amount_(std::min(amount, allowance.total())) {
    if (amount_ == 0) return;
    place_ = allowance_.waiting_.insert(allowance_.waiting_.end(), this);
    allowance_.grant();
}

Allowance::Share::~Share() {
    if (amount_ == 0) return;
    if (is_granted_) {
        allowance_.set_paused(*this, false);
        allowance_.taken_ -= amount_;
    }
    (is_granted_ ? allowance_.granted_ : allowance_.waiting_).erase(place_);
    allowance_.grant();
}

Task<> Allowance::Share::granted() {
    if (amount_ == 0 || is_granted_) co_return;
    const bool is_short = allowance_.taken_ + amount_ > allowance_.total();
    job_.set_status(is_short ? allowance_.limits_.waiting_status : "Waiting for its turn");
    if (allowance_.looker_.is_finished() || allowance_.looker_.state() == State::cancelling) {
        allowance_.looker_ = job_.runner().start({.name = "Let items pass paused ones", .kind = JobKind::internal},
                                                 look_for_pauses(allowance_.shared_from_this()));
    }
    co_await on_grant_.emplace();
}

bool Allowance::fits(std::uint64_t amount) const {
    const std::size_t active = granted_.size() - paused_count_;
    if (active == 0) return true;
    if (taken_ + amount > limits_.total) return false;
    return active < limits_.busy_shares || taken_ - paused_amount_ + amount <= limits_.queued;
}

void Allowance::grant() {
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        Share& share = **next++;
        if (share.on_grant_ && share.job_.state() == State::paused) continue;
        if (!fits(share.amount_)) return;
        granted_.splice(granted_.end(), waiting_, share.place_);
        taken_ += share.amount_;
        share.is_granted_ = true;
        if (share.on_grant_) share.on_grant_->set();
    }
}

void Allowance::set_paused(Share& share, bool is_paused) {
    if (std::exchange(share.is_paused_, is_paused) == is_paused) return;
    paused_count_ = is_paused ? paused_count_ + 1 : paused_count_ - 1;
    paused_amount_ = is_paused ? paused_amount_ + share.amount_ : paused_amount_ - share.amount_;
}

/// Nothing tells of a pause or of its end, so this looks now and then, for as long as either matters.
Task<> Allowance::look_for_pauses(std::shared_ptr<Allowance> self) {
    while (!self->waiting_.empty() || self->paused_count_ > 0) {
        co_await delay(std::chrono::milliseconds(250));
        for (Share* share : self->granted_) self->set_paused(*share, share->job_.state() == State::paused);
        self->grant();
    }
}

}  // namespace tw
