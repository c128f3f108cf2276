#include <tickwork/coro/detail/clean_up.hpp>

#include "scheduler.hpp"

namespace tw::detail {

bool CleanUp::Arm::suspend(Node& job) const {
    clean_up.frame_ = job.top;
    clean_up.outer_ = std::exchange(job.more().clean_up, &clean_up);
    return false;
}

CleanUp::~CleanUp() {
    if (!child_.error()) return;
    const Node& job = *frame_->job;
    job.scheduler->warn(root_id_of(job), "In \"" + job.name + "\": " + describe_failure(child_));
}

bool CleanUp::suspend(Node& job) {
    job.wait = this;
    start();
    return true;
}

void CleanUp::start() {
    Node& job = *frame_->job;
    job.extras->clean_up = outer_;
    Node& child = *new Node("Clean-up");
    child.top = task_.release();
    child.more().is_clean_up = true;
    child_ = JobView(child);
    job.scheduler->admit_child(child, job);
}

void CleanUp::rethrow_failure() {
    const JobView child = std::exchange(child_, {});
    if (!child.error()) return;
    // The job's await stack is reported as going on from the clean-up's.
    Extras& extras = *frame_->job->extras;
    extras.error = child.error();
    extras.error_stack = child.await_stack();
    std::rethrow_exception(extras.error);
}

}  // namespace tw::detail
