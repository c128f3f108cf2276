#pragma once

#include <string>

#include "model/manual.hpp"

namespace tw::ui {

/// Draws a block of the manual across the window. Returns the link that was clicked, if one was.
[[nodiscard]] std::string draw_manual_block(const ManualBlock& block);

}  // namespace tw::ui
