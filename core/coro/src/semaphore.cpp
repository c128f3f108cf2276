#include <tickwork/coro/semaphore.hpp>

#include <algorithm>
#include <stdexcept>

#include "tree.hpp"

namespace tw {

Semaphore::Semaphore(std::uint64_t permits, SemaphoreOptions options)
    : line_(std::make_shared<detail::WaitLine>(permits, std::move(options.name), options.paused_holders)) {
    if (permits == 0) throw std::invalid_argument("a semaphore needs at least one permit");
}

detail::Acquire Semaphore::acquire(std::uint64_t count) const { return {line_, std::min(count, total())}; }

detail::Acquire::~Acquire() {
    const Node* job = check_.job_at_await();
    if (job == nullptr || std::ranges::count(job->extras->claims, given_) > 0) return;
    check_.warn("keep the permit, or it goes back at once: auto permit = co_await slots.acquire();");
}

bool detail::Acquire::suspend(Node& job) {
    if (count_ == 0) return false;
    check_.begin(job);
    claim_ = std::make_unique<OwnedClaim>(line_, count_);
    given_ = &claim_->claim;
    return claim_->claim.join(job);
}

Permit detail::Acquire::resume() {
    if (claim_) claim_->claim.accept();
    return Permit(std::move(claim_));
}

}  // namespace tw
