#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tickwork/tool/build_status.hpp>

#include "model/recipe_control.hpp"

namespace tw::ui {

/// What went wrong when this editor last built a step.
struct Failures {
    struct Item {
        std::string cause;
        std::int64_t time = 0;  ///< As stamps count it.
    };

    BatchRequest request;
    std::string error;  ///< Why it couldn't run as a whole.
    std::map<Name, Item> items;
};

/// What of the recipe is fresh, stale or failed. It looks at the disk only while a panel shows that.
class RecipeStatus {
public:
    struct Step {
        const StepStatus* status = nullptr;  ///< Of the step's present settings.
        bool is_outdated = false;            ///< It has been built since.
        const Failures* failures = nullptr;
        const Batch* running = nullptr;
        std::vector<std::size_t> sources;  ///< The places of the steps whose outputs it read at the last look.
    };

    RecipeStatus(JobControl& jobs, const RecipeControl& recipe);

    /// Call it in each frame that shows any of this.
    void want() { is_wanted_ = true; }
    /// Call it once in each frame, after drawing.
    void end_frame();
    /// Call it after each update.
    void update();

    /// One for each of the recipe's steps.
    [[nodiscard]] std::span<const Step> steps();
    /// Null if the step of this title has none.
    [[nodiscard]] const StepStatus* status_of(const std::string& title);
    /// Why no step has a status, or else empty.
    [[nodiscard]] std::string error() const { return status_ ? status_->error : ""; }
    /// By real name, sorted.
    [[nodiscard]] std::span<const Name> stale_outputs() const;

private:
    Task<> note_failures(std::shared_ptr<const Batch> batch);
    Task<> publish(std::shared_ptr<const BuildStatus> status);
    void stop();
    void gather();

    JobControl& jobs_;
    const RecipeControl& recipe_;
    std::size_t revision_ = 0;
    bool is_wanted_ = false;
    bool is_look_due_ = true;
    std::shared_ptr<const BuildStatus> status_;
    std::size_t status_revision_ = 0;
    std::vector<std::string> built_since_;
    std::vector<std::shared_ptr<const Failures>> failures_;  ///< In any profile.
    std::vector<std::shared_ptr<const Batch>> running_;
    std::vector<Step> steps_;
    std::optional<std::size_t> gathered_revision_;  ///< None once anything that `steps_` points to has changed.
    Semaphore turn_{1, {.name = "its turn to note results"}};
    AnyJob follower_;
    AnyJob publisher_;
};

}  // namespace tw::ui
