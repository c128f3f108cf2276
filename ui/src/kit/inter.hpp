#pragma once

#include <span>

namespace tw::ui {

[[nodiscard]] std::span<const unsigned char> inter_regular();
[[nodiscard]] std::span<const unsigned char> inter_semibold();

}  // namespace tw::ui
