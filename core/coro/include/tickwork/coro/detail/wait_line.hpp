#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <tickwork/coro/detail/list.hpp>
#include <tickwork/coro/detail/node.hpp>

namespace tw::detail {

class Claim;

/// An amount that jobs wait for in turn: a semaphore's permits, or a channel's values or its room.
class WaitLine {
public:
    WaitLine(std::uint64_t total, std::string name, PausedHolders paused_holders = PausedHolders::keep)
        : total_(total), name_(std::move(name)), paused_holders_(paused_holders) {}
    WaitLine(const WaitLine&) = delete;
    WaitLine& operator=(const WaitLine&) = delete;

    [[nodiscard]] std::uint64_t total() const { return total_; }
    /// Whether a newcomer could use one unit at once, without a claim.
    [[nodiscard]] bool has_spare() const { return waiting_.size == 0 && taken_ < total_; }
    void set_total(std::uint64_t total) {
        total_ = total;
        if (waiting_.size > 0) serve();
    }
    /// Wakes every waiter and forgets every claim.
    void dismiss_all();

private:
    friend class Claim;

    /// Makes offers to the waiters that aren't paused, in order, until one doesn't fit.
    void serve();
    [[nodiscard]] bool fits(std::uint64_t amount) const;

    std::uint64_t total_;
    std::uint64_t taken_ = 0;
    std::uint64_t taken_by_paused_ = 0;
    List<Claim> waiting_;
    List<Claim> granted_;
    std::string name_;
    PausedHolders paused_holders_;
};

/// A job's place in a line, and then its share. A share is only offered until the job takes its next step, so a
/// cancel or a pause before that step passes it on. The line must outlive the claim.
class Claim final : public Wait {
public:
    Claim(WaitLine& line, std::uint64_t amount) : line_(line), amount_(amount) {}
    /// Only before `join`.
    Claim(Claim&& other) noexcept : Claim(other.line_, other.amount_) {}
    ~Claim() { give_back(); }

    /// Returns whether the job has to wait.
    bool join(Node& job);
    void accept() { stage_ = Stage::held; }
    /// Ends the claim, and passes its share to nobody: the caller is about to lower the line's total.
    void use_up() noexcept {
        if (stage_ != Stage::idle) leave();
    }

    // For the runner.
    bool abandon(Node& job) noexcept override;
    [[nodiscard]] std::string describe() const override;
    /// Goes back to waiting, if it is an offer. Returns whether it was.
    bool decline_offer();
    /// The job was paused or resumed.
    void follow_pause();
    /// The job has finished, and `heir`, which may be null, counts as the holder from now on.
    void pass_to(Node* heir);

    Claim* previous = nullptr;
    Claim* next = nullptr;

private:
    friend class WaitLine;
    enum class Stage : std::uint8_t { idle, waiting, offered, held };

    void give_back() noexcept {
        if (stage_ == Stage::idle) return;
        leave();
        line_.serve();
    }
    void leave() noexcept;
    void unlink() noexcept;
    void count_as_paused(bool paused);

    WaitLine& line_;
    std::uint64_t amount_;
    Node* job_ = nullptr;
    Stage stage_ = Stage::idle;
    bool counts_as_paused_ = false;
};

/// A claim that keeps its line alive.
struct OwnedClaim : Pooled {
    OwnedClaim(std::shared_ptr<WaitLine> owned, std::uint64_t amount) : line(std::move(owned)), claim(*line, amount) {}

    std::shared_ptr<WaitLine> line;
    Claim claim;
};

}  // namespace tw::detail
