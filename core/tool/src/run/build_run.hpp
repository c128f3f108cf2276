#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "plan/plan.hpp"
#include "run/engine_shared.hpp"

namespace tw {

/// One pass of a build. A watch makes many.
struct Round {
    std::shared_ptr<const BuildRequest> build;
    BuildSteps steps;
    RunOptions run;
    std::vector<StepChoice> chosen;
    bool with_readers = false;

    // For a watch.
    std::size_t revision = 0;
    ReadListener* listener = nullptr;
    /// Called on a worker once every step has ended.
    std::function<void(Plan&)> inspect;

    /// For a dry run. If it is set, it gets the batches in place of the host, and the round takes no folder.
    std::function<void(const std::shared_ptr<Batch>&)> onlooker;
};

struct RoundResult {
    std::vector<std::shared_ptr<Batch>> batches;  ///< Of the steps that ran.
    std::vector<std::exception_ptr> errors;       ///< Of those that failed as a whole.
};

/// The request's steps, from its recipe if it has one, validated and with distinct titles. Throws `UsageError`.
Task<BuildSteps> load_steps(const Engine::Shared& engine, const BuildRequest& request);

/// Plans all the steps and runs the chosen ones, each as a child of the awaiting job; or in that job, if it is the
/// only one and there is no listener. Throws `UsageError` for an unknown choice, and for steps in a circle.
Task<RoundResult> run_round(Engine::Shared& engine, Round round);

/// The tool of this name, with its script loaded if it has one. Throws `UsageError`.
Task<ToolRef> current_tool(const Engine::Shared& engine, std::string name);

}  // namespace tw
