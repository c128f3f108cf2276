#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tickwork/tool/build_status.hpp>

#include "model/recipe_control.hpp"

namespace tw::ui {

/// What of the recipe is fresh, stale or failed. It looks at the disk only while a panel shows that.
class RecipeStatus {
public:
    /// What went wrong when this editor last built a step, with the settings that it still has.
    struct Failures {
        BatchRequest request;
        std::string error;                  ///< Why it couldn't run as a whole.
        std::map<Name, std::string> items;  ///< Each with its cause.
    };

    RecipeStatus(JobControl& jobs, const RecipeControl& recipe);

    /// Call it in each frame that shows any of this.
    void want() { is_wanted_ = true; }
    /// Call it once in each frame, after drawing.
    void end_frame();
    /// Call it after each update.
    void update();

    // These take the title of a step, and give null if there is nothing.
    /// It is of the step's present settings.
    [[nodiscard]] const StepStatus* status_of(const std::string& title) const;
    [[nodiscard]] const Failures* failures_of(const std::string& title) const;
    [[nodiscard]] const Batch* running_batch_of(const std::string& title) const;
    /// The steps whose outputs it read when it was last looked at.
    [[nodiscard]] std::span<const std::string> sources_of(const std::string& title) const;

    /// Why no step has a status, or else empty.
    [[nodiscard]] std::string error() const { return status_ ? status_->error : ""; }

private:
    Task<> note_failures(std::shared_ptr<const Batch> batch);
    Task<> publish(std::shared_ptr<const BuildStatus> status);
    void drop_other_settings();
    void stop();

    JobControl& jobs_;
    const RecipeControl& recipe_;
    std::size_t revision_ = 0;
    bool is_wanted_ = false;
    std::shared_ptr<const BuildStatus> status_;
    std::map<std::string, const StepStatus*> steps_;
    std::map<std::string, Failures> failures_;
    std::vector<std::shared_ptr<const Batch>> running_;
    Semaphore turn_{1, {.name = "its turn to note results"}};
    AnyJob follower_;
    AnyJob publisher_;
};

}  // namespace tw::ui
