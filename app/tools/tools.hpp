#pragma once

#include <tickwork/tool/tool.hpp>

namespace tw {

// The built-in tools. Each is the file of its name in this folder.
[[nodiscard]] Tool convert_images_tool();
[[nodiscard]] Tool cook_textures_tool();
[[nodiscard]] Tool pack_atlas_tool();
[[nodiscard]] Tool pack_channels_tool();
[[nodiscard]] Tool optimize_models_tool();
[[nodiscard]] Tool convert_audio_tool();
[[nodiscard]] Tool audit_tool();
[[nodiscard]] Tool run_command_tool();

}  // namespace tw
