#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scene.hpp"

namespace tw::obj {

/// Places in the file's lists, counted from 1. 0 means that the corner has none.
struct Corner {
    std::uint32_t point = 0;
    std::uint32_t uv = 0;
    std::uint32_t normal = 0;
};

/// The faces, lines and points of one object, or of one group in it.
struct Part {
    std::string name;
    /// Their surfaces are places in `File::materials`.
    std::vector<Face> faces;
    /// For each face, its smoothing group, or 0.
    std::vector<std::uint32_t> smoothing;
    std::vector<Corner> corners;
};

struct File {
    std::vector<Vec3> points;
    /// One for each point, or empty.
    std::vector<Float4> colors;
    /// ZBrush's polypaint. One for each point, or empty.
    std::vector<std::optional<Float4>> paint;
    std::vector<Float2> uvs;
    std::vector<Float3> normals;
    /// The first is empty, for faces that name no material.
    std::vector<std::string> materials{""};
    std::vector<Part> parts;
    bool has_free_forms = false;
};

/// Every corner of the result is within its lists. Throws `std::runtime_error` with the line and the cause.
[[nodiscard]] File parse(std::string_view text);

}  // namespace tw::obj
