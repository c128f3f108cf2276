#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/assets/texture.hpp>
#include <tickwork/tool/tool.hpp>

#include "src/role_survey.hpp"

// What the tools that read images have in common.

namespace tw {

/// For `ToolInfo::extensions`.
[[nodiscard]] std::vector<std::string> image_tool_extensions();

/// For `--role`, whose member is a `std::optional<Role>`.
[[nodiscard]] std::vector<std::pair<std::string, std::optional<Role>>> role_choices();
[[nodiscard]] About about_role();

/// For `--max-size`, whose member is a `std::optional<int>`.
[[nodiscard]] About about_max_size();

/// The peak memory of reading an image, with room for one changed copy of it.
[[nodiscard]] std::uint64_t image_memory(const ImageInfo& info);

/// Reads the item's input, and reports its role, the reason, the reader's notes and any change of colour space.
/// The tool must declare `role_survey`.
[[nodiscard]] Texture read_item_texture(Item& item, std::optional<Role> role, Work& work,
                                        Premultiplied premultiplied = Premultiplied::undo);

/// What the user should know of how a texture was read.
[[nodiscard]] std::vector<std::string> notes_on_reading(const Texture& texture);

}  // namespace tw
