#include <tickwork/coro/on_worker.hpp>

#include "scheduler.hpp"

namespace tw::detail {

/// Carries a call to a worker and back. It is apart from the call, which lives in a frame, so that a cancelled job
/// can go at once while its ticket is still in the queue behind long work.
struct Ticket final : Chore, Signal, Pooled {
    enum class Stage : std::uint8_t { queued, taken, withdrawn };

    Ticket(WorkerCall& worker_call, Node& owner)
        : call(worker_call),
          job(owner),
          inbox(*owner.scheduler->inbox()),
          root(root_id_of(owner)),
          timed(owner.scheduler->is_observed()) {
        job.retain();
        if (job.priority == Priority::high) lane = job.express ? Lane::express : Lane::high;
        if (job.priority == Priority::low) lane = Lane::low;
    }

    bool move_to(Stage next_stage) {
        Stage expected = Stage::queued;
        return stage.compare_exchange_strong(expected, next_stage);
    }

    void run(std::size_t worker) override {
        if (move_to(Stage::taken)) {
            current_errand = {.root = root, .spans = timed ? &spans : nullptr};
            const TimePoint start = timed ? std::chrono::steady_clock::now() : TimePoint();
            call.run();
            if (timed) spans.push_back({worker, {start, std::chrono::steady_clock::now()}});
            current_errand = {};
        }
        inbox.post(*this);
    }

    void deliver() override {
        if (stage.load(std::memory_order_relaxed) == Stage::taken) {
            Scheduler& scheduler = *job.scheduler;
            scheduler.wake_next_update(job);
            for (const WorkSpan& work : spans) scheduler.tell(&Observer::on_work, job, work.worker, work.span);
        }
        job.release();
        delete this;
    }

    WorkerCall& call;
    Node& job;
    Inbox& inbox;
    JobId root;
    bool timed;
    std::atomic<Stage> stage = Stage::queued;
    std::vector<WorkSpan> spans;
};

const Workers& workers_of(const Node& job) { return job.scheduler->workers(); }

std::stop_token stop_token_of(Node& job) {
    std::stop_source& source = job.more().stop;
    if (!source.stop_possible()) {
        source = std::stop_source();
        if (job.is_cancelling() || job.stage == State::cancelled) source.request_stop();
    }
    return source.get_token();
}

void WorkerCall::submit(Node& job) {
    job_ = &job;
    ticket_ = new Ticket(*this, job);
    job.wait = this;
    job.scheduler->send_to_worker(*ticket_);
}

bool WorkerCall::abandon(Node& /*job*/) noexcept { return ticket_->move_to(Ticket::Stage::withdrawn); }

bool WorkerCall::is_busy() const { return ticket_->stage == Ticket::Stage::taken; }

std::string WorkerCall::describe() const { return is_busy() ? "a worker" : "a free worker"; }

}  // namespace tw::detail
