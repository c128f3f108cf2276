#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/coro/runner.hpp>

namespace tw {

/// Ties jobs to their owner, such as a panel: a dying scope cancels them, and never blocks.
/// No body resumes afterwards. Running workers, the frames' destructors and clean-ups may outlive the scope,
/// so they must use only what the frame owns or shares.
class Scope {
public:
    explicit Scope(Runner& runner) : runner_(runner) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { cancel(); }

    /// As `Runner::start`.
    template <class Body>
    auto start(const JobOptions& options, Body body) {
        auto job = runner_.start(options, std::move(body));
        adopt(job);
        return job;
    }
    template <class Body>
    auto start(std::string_view name, Body body) {
        return start({.name = std::string(name)}, std::move(body));
    }

    /// Cancels its jobs. The scope can be used again.
    void cancel();

private:
    void adopt(const AnyJob& job);

    Runner& runner_;
    std::vector<AnyJob> jobs_;
    std::size_t prune_at_ = 0;
};

}  // namespace tw
