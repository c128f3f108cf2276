#pragma once

#include <tickwork/host/host.hpp>

namespace tw {

/// Materials, sprites, a model, sounds and a recipe that uses every built-in tool. All of it is computed.
[[nodiscard]] Sample sample_project();

}  // namespace tw
