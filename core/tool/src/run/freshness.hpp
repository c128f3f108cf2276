#pragma once

#include <optional>
#include <vector>

#include "plan/plan.hpp"
#include "run/item_context.hpp"

namespace tw {

inline constexpr std::string_view was_skipped_last_time = "it was skipped last time";

/// Tells which of a step's items are fresh. It is for one worker, and blocks.
class FreshnessCheck {
public:
    FreshnessCheck(Plan& plan, std::uint32_t step, StepFiles& files, Work& work)
        : plan_(plan), index_(step), step_(plan.steps()[step]), files_(files), work_(work) {}

    /// Makes the result `fresh` with all that was recorded, or `failed` if another item wants one of its outputs.
    /// Otherwise it gives only the `reason` to build the item.
    void check(std::uint32_t index, ItemResult& result);
    /// Notes the new times of files that were touched but not changed, to spare the next run from reading them.
    void save();

private:
    [[nodiscard]] std::string why_unknown(const PlanItem& item) const;
    std::string why_stale(const PlanItem& item, Record& record);
    std::string why_output_stale(OutputRecord& output);
    bool still_holds(Fingerprint& recorded, const Fingerprint& now);

    Plan& plan_;
    std::uint32_t index_;
    PlanStep& step_;
    StepFiles& files_;
    Work& work_;
    Record record_;  ///< The last item's, whose memory serves the next.
    std::size_t next_row_ = 0;
    bool is_restamped_ = false;
    std::vector<Record> updates_;
    std::vector<const StoredSetup*> setups_;
};

}  // namespace tw
