#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <memory>
#include <string>

#include <tickwork/tool/batch.hpp>

#include "terminal/screen.hpp"

namespace tw {

/// Tells a terminal, or a pipe, how batches are going.
class Narrator {
public:
    explicit Narrator(Screen& screen) : screen_(screen) {}

    /// With `drops_untold`, it lets go of the batches that this one replaces even if it has not told all of them.
    void follow(AnyJob job, std::shared_ptr<Batch> batch, bool drops_untold);
    /// While no batch runs, the progress bar is this job's.
    void follow(AnyJob job) { other_job_ = std::move(job); }
    /// Whether a batch is still running, or its end is untold.
    [[nodiscard]] bool is_following() const;

    [[nodiscard]] std::size_t items_in_flight() const;

    /// Prints what has happened since the last call, and redraws the progress bar.
    void tell();

private:
    struct Followed {
        AnyJob job;
        std::shared_ptr<Batch> batch;
        std::array<std::size_t, 3> told{};  ///< How many of the done, skipped and failed items.
        bool is_end_told = false;           ///< An item may still fail after that, by a clash with another step.
    };

    void tell_item(const Batch& batch, const ItemResult& item, ItemStatus status);
    void tell_end(const Followed& followed);
    void tell_summary(const Summary& summary);
    [[nodiscard]] std::string status_line() const;

    Screen& screen_;
    std::list<Followed> followed_;
    AnyJob other_job_;
};

}  // namespace tw
