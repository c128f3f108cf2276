#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <tickwork/tool/engine.hpp>

#include "run/admission.hpp"

namespace tw {

struct Engine::Shared {
    Runner& runner;
    Workers workers;
    EngineOptions options;
    Allowance allowance;
};

/// What a batch needs to know, and has to tell, as one step among others.
struct StepLink {
    std::vector<std::filesystem::path> ignored;  ///< Other steps' output folders to leave out of the scan.
    bool input_may_be_missing = false;           ///< In a dry run, an earlier step would have made it.
    /// Steps that might write the same files take their turns in the recipe's order, so the last one always wins.
    std::vector<Event<>> earlier_turns;
    Event<> has_turn;
    /// If not null, gets the full paths of the files that the items depend on, besides their inputs.
    std::vector<std::filesystem::path>* dependencies = nullptr;
};

/// Makes a batch that a worker will free, and tells the host that the awaiting job runs it.
Task<std::shared_ptr<Batch>> announce(Engine::Shared& engine, BatchRequest request);

/// Runs a valid request's batch to its end, in the awaiting job. It throws as `Engine::run` does.
Task<> run_batch(Engine::Shared& engine, Batch& batch, StepLink link = {});

}  // namespace tw
