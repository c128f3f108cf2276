#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/authorship.hpp"
#include "plan/owners.hpp"
#include "plan/steps.hpp"
#include "records/output_folders.hpp"

namespace tw {

/// Hears of each file and folder that a build goes by, just before the build reads it. It is called on workers.
class ReadListener {
public:
    /// The linked files worth following. Each costs a watch, and in some projects every file is a link.
    static constexpr std::size_t most_file_links = 1'000;

    virtual ~ReadListener() = default;

    virtual void on_folder(const Name& real) = 0;
    virtual void on_link(std::size_t step, const Name& link, bool is_file) = 0;
    virtual void on_dependency(std::size_t step, const Name& file) = 0;
    virtual void on_surveyed(std::size_t step, const Name& folder) = 0;
};

/// All that a build has to know of its steps.
struct BuildSteps {
    std::vector<BatchRequest> enabled;
    std::vector<BatchRequest> disabled;
    /// The enabled steps of each of the recipe's other profiles, whose outputs it leaves alone.
    std::vector<std::vector<BatchRequest>> other_profiles;

    [[nodiscard]] bool operator==(const BuildSteps&) const = default;
};

struct PlanOptions {
    std::filesystem::path recipe;  ///< In full, or empty.
    RunOptions run;
    std::vector<bool> may_run;  ///< By step.
    ReadListener* listener = nullptr;
};

/// What every step of one build reads and makes, and who owns each output. Every member is for a worker.
///
/// A step is planned from its sources' expected outputs, before they run. Where one then makes other files, as an atlas
/// may make a page more, the steps that read it are planned again before they start.
class Plan {
public:
    Plan(BuildSteps steps, PlanOptions options);

    /// Takes the output folders, or else gives the one that another run is in the way of.
    [[nodiscard]] std::optional<Name> try_lock() { return folders_->try_lock(); }
    /// In place of `try_lock`, for a dry run that is to hold up no build. It reads copies of the records, or those in
    /// `held`.
    void look_on(std::span<const std::shared_ptr<OutputFolder>> held = {}) { folders_->look_on(held); }
    /// Reads the records, scans and plans. A step that can't run gets an `error`. Throws `UsageError` for a circle.
    void make(Work& work);

    /// From here on the step's items stay as they are, so its run may read them without the lock.
    void start(std::size_t step);
    void finish(std::size_t step, Work& work);

    /// Calls `use(Owners&)` while no other thread does, and no step is being planned.
    auto with_owners(const auto& use) {
        const std::scoped_lock lock(mutex_);
        return use(owners_);
    }

    /// Code that isn't ours may write anywhere, even among the inputs. A watch asks when the last of it ended.
    void note_foreign_code() { foreign_code_end_ = stamp_time(); }
    [[nodiscard]] std::int64_t foreign_code_end() const { return foreign_code_end_; }

    [[nodiscard]] std::span<PlanStep> steps() { return steps_; }
    [[nodiscard]] OutputFolders& folders() { return *folders_; }
    [[nodiscard]] const PlanOptions& options() const { return options_; }
    /// Whether `reader` reads what `writer` makes, also by way of other steps.
    [[nodiscard]] bool is_downstream(std::size_t reader, std::size_t writer) const;

    /// Whether another profile writes to that real folder.
    [[nodiscard]] bool is_of_other_profile(const Name& folder) const;
    /// Plans those that do, as dry runs. Throws `UsageError` for a circle.
    [[nodiscard]] std::vector<std::unique_ptr<Plan>> plan_other_profiles(const Name& folder, Work& work) const;

    [[nodiscard]] const Authorship& authorship() const { return *authorship_; }
    /// Visits each record, in any of the build's folders, that has this output.
    using WriterVisitor = std::function<void(OutputFolder&, const Record&, const OutputRecord&)>;
    void visit_writers(const Name& full_name, const WriterVisitor& visit) const;

private:
    struct OtherProfile {
        std::vector<BatchRequest> steps;
        std::set<Name> outputs;  ///< Real.
    };

    void check_inputs(std::span<const BatchRequest> disabled);
    void add_other_profile(std::vector<BatchRequest> steps, std::vector<OutputFolders::Wanted>& wanted);
    void scan(std::size_t index, Work& work);
    void drop_other_runs_outputs(PlanStep& step, Work& work) const;
    void set_up(PlanStep& step, Work& work);
    void plan_groups(const std::function<bool(std::uint32_t)>& is_wanted, Work& work);
    [[nodiscard]] std::vector<Name> gather_inputs(PlanStep& step, Work& work);
    void add_made_inputs(PlanStep& step, std::uint32_t source, Selection::Tally& tally, Work& work);
    [[nodiscard]] std::vector<Name> stale_inputs(const PlanStep& step, Work& work) const;

    PlanOptions options_;
    std::vector<PlanStep> steps_;
    std::vector<OtherProfile> other_profiles_;
    std::optional<OutputFolders> folders_;
    std::optional<Authorship> authorship_;
    std::vector<std::vector<std::uint32_t>> groups_;
    std::mutex mutex_;
    Owners owners_;
    std::atomic<std::int64_t> foreign_code_end_ = 0;
};

}  // namespace tw
