#include <tickwork/coro/detail/wait_line.hpp>

#include <algorithm>
#include <iterator>

#include "scheduler.hpp"

namespace tw::detail {

bool WaitLine::fits(std::uint64_t amount) const {
    if (paused_holders_ == PausedHolders::let_one_pass && taken_ == taken_by_paused_) return true;
    const std::uint64_t counted = paused_holders_ == PausedHolders::lend ? taken_ - taken_by_paused_ : taken_;
    return counted <= total_ && amount <= total_ - counted;
}

void WaitLine::serve() {
    for (Claim* next = waiting_.first; next != nullptr;) {
        Claim& claim = *std::exchange(next, next->next);
        Node& job = *claim.job_;
        if (job.paused) continue;
        if (!fits(claim.amount_)) return;
        waiting_.remove(claim);
        granted_.append(claim);
        taken_ += claim.amount_;
        claim.stage_ = Claim::Stage::offered;
        if (job.wait == &claim) job.scheduler->wake_now(job);
    }
}

void WaitLine::dismiss_all() {
    while (Claim* claim = waiting_.first != nullptr ? waiting_.first : granted_.first) {
        Node& job = *claim->job_;
        job.scheduler->check_thread("Channel::close()");
        claim->leave();
        if (job.wait == claim) job.scheduler->wake_now(job);
    }
}

bool Claim::join(Node& job) {
    job.more().claims.push_back(this);
    job_ = &job;
    stage_ = Stage::waiting;
    line_.waiting_.append(*this);
    line_.serve();
    if (stage_ == Stage::offered) return false;
    job.wait = this;
    return true;
}

void Claim::unlink() noexcept {
    if (stage_ == Stage::waiting) return line_.waiting_.remove(*this);
    count_as_paused(false);
    line_.taken_ -= amount_;
    line_.granted_.remove(*this);
}

void Claim::leave() noexcept {
    if (job_ != nullptr) {
        if (stage_ == Stage::held) job_->scheduler->check_thread("Permit::release()");
        std::vector<Claim*>& claims = job_->extras->claims;
        claims.erase(std::next(std::find(claims.rbegin(), claims.rend(), this)).base());
    }
    unlink();
    stage_ = Stage::idle;
}

bool Claim::abandon(Node& /*job*/) noexcept {
    give_back();
    return true;
}

bool Claim::decline_offer() {
    if (stage_ != Stage::offered) return false;
    unlink();
    stage_ = Stage::waiting;
    line_.waiting_.prepend(*this);
    job_->wait = this;
    line_.serve();
    return true;
}

void Claim::count_as_paused(bool paused) {
    if (std::exchange(counts_as_paused_, paused) == paused) return;
    line_.taken_by_paused_ = paused ? line_.taken_by_paused_ + amount_ : line_.taken_by_paused_ - amount_;
}

void Claim::follow_pause() {
    if (stage_ != Stage::waiting) count_as_paused(job_ != nullptr && job_->paused);
    line_.serve();
}

void Claim::pass_to(Node* heir) {
    job_ = heir;
    if (heir != nullptr) heir->extras->claims.push_back(this);
    follow_pause();
}

std::string Claim::describe() const {
    constexpr std::size_t most_named = 3;
    std::string text = line_.name_;
    std::size_t named = 0;
    for (const Claim* holder = line_.granted_.first; holder != nullptr && named < most_named; holder = holder->next) {
        if (holder->stage_ != Stage::held) continue;
        text += named++ == 0 ? ", held by " : ", ";
        text += holder->job_ != nullptr ? '"' + holder->job_->name + '"' : "a job that has finished";
        if (holder->counts_as_paused_) text += " (paused)";
    }
    const std::size_t others = line_.granted_.size - named;
    return named == most_named && others > 0 ? text + " and " + std::to_string(others) + " more" : text;
}

}  // namespace tw::detail
