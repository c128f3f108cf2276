#pragma once

#include <memory>

#include <tickwork/tool/command.hpp>
#include <tickwork/tool/engine.hpp>

namespace tw {

/// As `Engine::command`.
Task<std::shared_ptr<const CommandResult>> perform_command(Engine engine, std::shared_ptr<Engine::Shared> shared,
                                                           CommandRequest request);

}  // namespace tw
