#pragma once

#include <memory>

#include <tickwork/tool/engine.hpp>

#include "run/allowance.hpp"

namespace tw {

struct Engine::Shared {
    Runner& runner;
    Workers workers;
    EngineOptions options;
    std::shared_ptr<Allowance> memory;
    std::shared_ptr<Allowance> programs;  ///< One for each worker.
};

}  // namespace tw
