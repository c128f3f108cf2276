#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <memory>
#include <vector>

#include "run/batch_run.hpp"
#include "run/plan.hpp"

namespace tw {

/// One request among several, and how it last went.
struct Step {
    BatchRequest request;
    Places places;
    std::vector<std::size_t> sources;  ///< The steps whose output it reads.

    bool is_due = true;
    std::vector<std::string> only;  ///< If not empty, this round needs only these inputs, unless a source runs too.
    std::shared_ptr<Batch> batch;   ///< Null if it didn't get to run.
    std::exception_ptr error;
    std::vector<std::filesystem::path> dependencies;  ///< Of the items in `batch`.
};

/// Works out which step reads whose output. Throws `UsageError` for a wrong request, or for steps in a circle.
Task<Held<std::vector<Step>>> link_steps(Engine::Shared& engine, std::vector<BatchRequest> requests);

/// Runs the steps that are due, and those that read their output, each as a child of the awaiting job.
Task<> run_steps(Engine::Shared& engine, std::vector<Step>& steps);

}  // namespace tw
