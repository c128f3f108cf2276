#pragma once

#include <tickwork/tool/engine.hpp>

namespace tw {

struct Engine::Shared {
    Runner& runner;
    Workers workers;
    EngineOptions options;
    Semaphore programs;  ///< One for each worker.
    /// In bytes. It admits one large item more than there are workers, or as many small ones as keep the workers busy.
    Semaphore queue;
    Semaphore memory;  ///< In bytes.
};

}  // namespace tw
