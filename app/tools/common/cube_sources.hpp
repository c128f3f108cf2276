#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/texture.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {

/// Makes one item of each set of six faces, and one of every other file.
[[nodiscard]] std::vector<PlannedItem> plan_cubes(std::span<const std::string> inputs, std::string_view extension);

/// The output of such an item, relative to OUT and without its extension.
[[nodiscard]] std::string cube_name(const Item& item);

/// Reads the six files of such an item, in the order of a cube's faces. They are square, but may differ in size.
[[nodiscard]] std::vector<Texture> read_cube_faces(Item& item, Role role, Work& work);

}  // namespace tw
