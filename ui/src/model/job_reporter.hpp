#pragma once

#include <vector>

#include <tickwork/tool/engine.hpp>

#include "model/job_list.hpp"
#include "model/navigation.hpp"
#include "model/toasts.hpp"

namespace tw::ui {

/// Tells the user how jobs and batches went, in the log and in toasts. It must hear of each event after the list.
class JobReporter final : public Observer {
public:
    JobReporter(JobList& jobs, LogBook& log, Toasts& toasts, Navigation& navigation)
        : jobs_(jobs), log_(log), toasts_(toasts), navigation_(navigation) {}

    /// Reports the batches that have ended. Returns whether any job has done anything since the last call.
    bool update();

    void on_batch(const AnyJob& job, const std::shared_ptr<Batch>& batch);
    void on_notice(const AnyJob& job, const BuildNotice& notice);
    void on_start(const AnyJob& /*job*/) override { changed_ = true; }
    void on_step(const AnyJob& /*job*/, TimeSpan /*span*/) override { changed_ = true; }
    void on_finish(const AnyJob& job) override;
    void on_overrun(const AnyJob& job, const Overrun& overrun) override;

private:
    void report(const RunningBatch& ended);

    JobList& jobs_;
    LogBook& log_;
    Toasts& toasts_;
    Navigation& navigation_;
    std::vector<RunningBatch> unreported_;
    bool changed_ = true;
};

}  // namespace tw::ui
