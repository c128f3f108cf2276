#include "tree.hpp"

#include "scheduler.hpp"

namespace tw::detail {

Node::~Node() { delete extras; }

Extras& Node::more() {
    if (extras == nullptr) extras = new Extras;
    return *extras;
}

std::vector<AnyJob> handles_of(const Siblings& jobs, std::size_t most) {
    std::vector<AnyJob> handles;
    for (Node* job = jobs.first; job != nullptr && handles.size() < most; job = job->next) handles.emplace_back(*job);
    return handles;
}

TimePoint unpaused_now(const Node& job) { return job.extras->unpaused.read(job.scheduler->now()); }

TimePoint working_now(const Node& job) { return job.extras->working.read(job.scheduler->now()); }

}  // namespace tw::detail
