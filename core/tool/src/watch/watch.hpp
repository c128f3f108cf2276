#pragma once

#include <memory>

#include <tickwork/tool/engine.hpp>

namespace tw {

/// `Engine::watch`.
Task<> watch_build(std::shared_ptr<Engine::Shared> engine, BuildRequest request);
/// `Engine::follow`.
Task<> follow_status(std::shared_ptr<Engine::Shared> engine, BuildRequest request, StatusListener tell);

}  // namespace tw
