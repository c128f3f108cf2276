#include "tree.hpp"

#include "scheduler.hpp"

namespace tw::detail {

Node::~Node() { delete extras; }

Extras& Node::more() {
    if (extras == nullptr) extras = new Extras;
    return *extras;
}

std::vector<AnyJob> Siblings::handles(std::size_t most) const {
    std::vector<AnyJob> jobs;
    for (Node* job = first; job != nullptr && jobs.size() < most; job = job->next) jobs.emplace_back(*job);
    return jobs;
}

TimePoint unpaused_now(const Node& job) {
    if (job.extras == nullptr) return job.scheduler->now();
    return (job.paused ? job.extras->paused_since : job.scheduler->now()) - job.extras->paused_for;
}

}  // namespace tw::detail
