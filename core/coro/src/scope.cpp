#include <tickwork/coro/scope.hpp>

namespace tw {

void Scope::cancel() {
    for (const AnyJob& job : std::exchange(jobs_, {})) job.cancel();
}

void Scope::adopt(const AnyJob& job) {
    if (jobs_.size() >= prune_at_) {
        std::erase_if(jobs_, [](const AnyJob& held) { return held.is_finished(); });
        prune_at_ = 2 * jobs_.size();
    }
    jobs_.push_back(job);
}

}  // namespace tw
