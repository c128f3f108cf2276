#pragma once

#include <memory>

#include <tickwork/ui/previews.hpp>

namespace tw {

class Runner;

/// Previews that are decoded on the runner's workers and uploaded to the current GL context.
/// Destroy the result while that context is still current. Its images and its cancelled jobs may outlive it.
[[nodiscard]] std::unique_ptr<Previews> make_gl_previews(Runner& runner);

}  // namespace tw
