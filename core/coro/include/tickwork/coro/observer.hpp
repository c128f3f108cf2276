#pragma once

#include <cstddef>

#include <tickwork/coro/job.hpp>

namespace tw {

struct TimeSpan {
    TimePoint start;
    TimePoint end;
};

/// Hears what a runner does, for a job list, a timeline or a trace. Every call comes on the runner's thread,
/// for children too. An observer may start and control jobs, but must not throw, or add or remove observers.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void on_start(const AnyJob& /*job*/) {}
    /// Its frames are gone and its state is final.
    virtual void on_finish(const AnyJob& /*job*/) {}
    virtual void on_step(const AnyJob& /*job*/, TimeSpan /*span*/) {}
    /// Comes each time; `JobView::overrun` keeps only the worst.
    virtual void on_overrun(const AnyJob& /*job*/, const Overrun& /*overrun*/) {}
    /// Comes once the worker call has returned, with real times even if the runner's clock is injected.
    /// `worker` counts from 0, and the reserved worker is number `Workers::size()`.
    virtual void on_work(const AnyJob& /*job*/, std::size_t /*worker*/, TimeSpan /*span*/) {}
    virtual void on_update(TimeSpan /*span*/) {}
};

}  // namespace tw
