#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "run/batch_writer.hpp"
#include "run/engine_shared.hpp"
#include "run/item_context.hpp"

namespace tw {

/// Ends a batch in which a program may be harming the inputs.
class InputChanged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Runs one planned step into its batch: checks what is fresh, and runs each other item as a child of the awaiting job.
class StepRun {
public:
    /// All the references must outlive this.
    StepRun(Engine::Shared& engine, Plan& plan, std::uint32_t step, const BatchWriter& writer);
    StepRun(const StepRun&) = delete;
    StepRun& operator=(const StepRun&) = delete;
    ~StepRun();

    /// Throws if the step can't run as a whole.
    Task<> run();

private:
    /// An item that is built, and waits for a yes to replace a file.
    struct Conflict {
        std::size_t row;
        ItemResult result;
        Delivery delivery;
        std::string objection;
    };
    /// All that is large or holds files, so that one worker call can free it.
    struct Parts {
        std::optional<StepFiles> files;
        std::vector<std::uint32_t> rows;  ///< The plan's item for each of the batch's.
        std::vector<ItemResult> chunk;
        std::deque<Conflict> conflicts;
    };
    struct Settler;

    void start();
    Task<> list_items();
    void assess(std::size_t first_row, std::span<ItemResult> results, Work& work);
    void assess_made_inputs(const PlanItem& item, ItemResult& result) const;
    Task<> build_items();
    [[nodiscard]] std::size_t items_at_once();
    Task<> build_item(std::size_t row, const Bar& bar);
    std::optional<std::string> finish_item(ItemId id, Item::Context& context, Work& work);
    std::optional<std::string> deliver_item(ItemId id, Delivery& delivery, ItemResult& result, bool overwrite,
                                            Work& work);
    void stop_for_input(ItemId id, const InputRecord& input, Item::Context& context, Work& work);
    Task<> resolve_conflicts();
    Task<> in_background(std::string status, std::function<void(Work&)> function);
    [[nodiscard]] std::string cause_of(const std::exception_ptr& error, const PlanItem& item) const;
    [[nodiscard]] const RunOptions& options() const { return plan_.options().run; }

    Engine::Shared& engine_;
    Plan& plan_;
    std::uint32_t index_;
    PlanStep& step_;
    const Tool& tool_;
    const BatchWriter& writer_;
    Batch& batch_;
    AnyJob job_;
    std::unique_ptr<Parts> parts_ = std::make_unique<Parts>();
    std::deque<TimePoint> finish_times_;

    std::mutex stop_mutex_;
    std::string stop_cause_;
    std::atomic<bool> is_stopping_ = false;
};

}  // namespace tw
