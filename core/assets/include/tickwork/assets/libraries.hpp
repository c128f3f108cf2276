#pragma once

// The versions of the libraries that decide an output's bytes, for `ToolInfo::libraries`.

#include <string>

namespace tw {

[[nodiscard]] std::string image_libraries();
[[nodiscard]] std::string model_libraries();
[[nodiscard]] std::string sound_libraries();

}  // namespace tw
