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

    void follow(AnyJob job, std::shared_ptr<Batch> batch);
    /// Lets go of a batch, leaving the rest of it untold.
    void forget(const Batch& batch);
    /// Whether a batch still has something to tell.
    [[nodiscard]] bool is_following() const { return !followed_.empty(); }

    [[nodiscard]] std::size_t items_in_flight() const;

    /// Prints what has happened since the last call, and redraws the progress bar.
    void tell();

private:
    struct Followed {
        AnyJob job;
        std::shared_ptr<Batch> batch;
        std::array<std::size_t, 3> told{};  ///< How many of the done, skipped and failed items.
    };

    void tell_item(const Batch& batch, const ItemResult& item, ItemStatus status);
    void tell_end(const Followed& followed);
    void tell_summary(const Summary& summary);
    [[nodiscard]] std::string status_line() const;

    Screen& screen_;
    std::list<Followed> followed_;
};

}  // namespace tw
