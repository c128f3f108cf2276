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

/// The output of an item of six files, relative to OUT and without its extension.
[[nodiscard]] std::string cube_name(const Item& item);

/// Throws `FileError` if no cube can be made from one file of this size.
void check_lone_cube_source(ImageSize size, const std::filesystem::path& file);

/// Reads an item's panorama, or else its six faces in their order. Those are square, but may differ in size.
[[nodiscard]] std::vector<Texture> read_cube(Item& item, Role role, Premultiplied premultiplied, Work& work);

}  // namespace tw
