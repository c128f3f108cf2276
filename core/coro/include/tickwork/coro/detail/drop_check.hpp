#pragma once

#include <source_location>

#include <tickwork/coro/job_view.hpp>

namespace tw::detail {

/// Notices a `co_await` whose result is dropped at once, which GCC doesn't warn of even for a `[[nodiscard]]` type.
/// It lives in the awaitable, and only a dropped result dies before that.
class DropCheck {
public:
    void begin(Node& job) {
        job_ = JobView(job);
        node_ = &job;
        where_ = job.top->where;
    }
    /// The job, if it is still at the await that called `begin`; otherwise null.
    [[nodiscard]] Node* job_at_await() const;
    void warn(const char* fix) const;

private:
    JobView job_;
    Node* node_ = nullptr;
    std::source_location where_;
};

}  // namespace tw::detail
