#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/resample.hpp>

// A cube's faces are in the order +X, -X, +Y, -Y, +Z, -Z, each the way up that Direct3D, OpenGL and Vulkan agree on.

namespace tw {

inline constexpr std::array<std::string_view, 6> cube_face_names{"+X", "-X", "+Y", "-Y", "+Z", "-Z"};

struct GridCell {
    int column = 0;
    int row = 0;
};

/// Where the faces lie in a cross of four columns and three rows.
inline constexpr std::array<GridCell, 6> cross_cells{{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}};

/// Whether it is about twice as wide as it is high.
[[nodiscard]] bool is_panorama(ImageSize size);

/// Returns faces of this side. The panorama's middle is the middle of -X.
[[nodiscard]] std::vector<Image> project_panorama(const Image& panorama, int side, ResizeOptions options, Work& work);

/// Whether it has the proportions of a cross (4:3 or 3:4) or of a strip (6:1 or 1:6).
[[nodiscard]] bool is_sheet_of_faces(ImageSize size);

/// Returns the faces of such an image. Throws `FileError` for a picture that only has the proportions of a cross.
[[nodiscard]] std::vector<Image> cut_out_faces(const Image& image, const std::filesystem::path& name, Work& work);

/// Whether the colours run on across the cube's edges about as smoothly as they do within its faces.
[[nodiscard]] bool do_edges_meet(std::span<const Image> faces);

/// What a file's name says of it, as one of six faces.
struct FaceName {
    std::size_t face = 0;
    /// The rest of the name, which the cube's other faces share: "sky" for "sky_px". It may be empty.
    std::string cube;
    /// It is "left" or "top" and not an axis. Programs disagree on what those mean.
    bool is_relative = false;
};

/// `stem` is a file's name without its extension.
[[nodiscard]] std::optional<FaceName> parse_face_name(std::string_view stem);

/// For square faces with relative names: swaps left and right, and turns the top and the bottom, where the edges then
/// clearly meet better. Returns a sentence on what it did, or nothing.
std::string make_edges_meet(std::vector<Image>& faces, Work& work);

}  // namespace tw
