#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include <tickwork/coro/coro.hpp>

namespace tw {

/// An amount that all of an engine's items share, such as memory, first come first served. It belongs to the runner's
/// thread. A share that is larger than the whole runs alone, and a paused job holds nobody up.
class Allowance : public std::enable_shared_from_this<Allowance> {
public:
    struct Limits {
        std::uint64_t total = 0;
        /// Once there are this many shares, more would only wait for a worker. They get in while all fit in `queued`.
        std::size_t busy_shares = 0;
        std::uint64_t queued = 0;
        const char* waiting_status = "";
    };

    /// It waits in line from when it is made, and is given back when it dies.
    class Share {
    public:
        Share(Allowance& allowance, AnyJob job, std::uint64_t amount);
        Share(const Share&) = delete;
        Share& operator=(const Share&) = delete;
        ~Share();

        Task<> granted();

    private:
        friend class Allowance;

        Allowance& allowance_;
        AnyJob job_;
        std::uint64_t amount_;
        std::list<Share*>::iterator place_;
        std::optional<Event<>> on_grant_;
        bool is_granted_ = false;
        bool is_paused_ = false;  ///< As of the last look.
    };

    explicit Allowance(Limits limits) : limits_(limits) {}

    [[nodiscard]] std::uint64_t total() const { return limits_.total; }

private:
    [[nodiscard]] bool fits(std::uint64_t amount) const;
    void grant();
    void set_paused(Share& share, bool is_paused);
    static Task<> look_for_pauses(std::shared_ptr<Allowance> self);

    Limits limits_;
    std::list<Share*> waiting_;
    std::list<Share*> granted_;
    std::uint64_t taken_ = 0;
    std::uint64_t paused_amount_ = 0;
    std::size_t paused_count_ = 0;
    AnyJob looker_;
};

}  // namespace tw
