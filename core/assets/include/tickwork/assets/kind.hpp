#pragma once

#include <cstdint>
#include <filesystem>

namespace tw {

/// Which of our readers a file is for.
enum class ContentKind : std::uint8_t { other, image, gpu_texture, sound, model };

/// Goes by the extension alone.
[[nodiscard]] ContentKind kind_by_name(const std::filesystem::path& file);

}  // namespace tw
