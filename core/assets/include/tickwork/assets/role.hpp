#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// What a material takes a texture for.
enum class MapKind : std::uint8_t {
    color,
    clear_color,  ///< Its alpha is opacity, as the material is cut out or blended by it.
    solid_color,  ///< It shows whatever its alpha is, which is unused or holds data such as glossiness.
    normal,
    bump,  ///< A slot that programs fill with either heights or normals.
    height,
    data,
    opacity,   ///< Often the alpha of a colour texture.
    strength,  ///< Of specular light. People put colour maps there too, so it speaks only for a grey image.
};

/// What the images beside a texture are, of those whose names start as its own does.
enum class Siblings : std::uint8_t {
    none,
    maps,    ///< `wall_albedo` beside `wall_mask`.
    states,  ///< `play_pressed` beside `play_normal`.
    limbs,   ///< `knight_leg` beside `knight_arm`.
};

/// What other files say about a texture. `RoleSearch` finds it.
struct RoleEvidence {
    struct Use {
        MapKind kind = MapKind::color;
        std::string material;  ///< The name of the first file that uses it so, without its folder.

        /// No material uses it, and this is what the tool that made it took its source for.
        [[nodiscard]] bool is_passed_on() const { return material.empty(); }
        bool operator==(const Use&) const = default;
    };

    std::vector<Use> uses;  ///< One for each kind, in the order of `MapKind`.
    Siblings siblings = Siblings::none;
    /// The folders around it were too large to search for materials.
    bool is_cut_short = false;
    /// Where no material uses it: a file of materials nearby that can't be read, without its folder.
    std::string unreadable;

    bool operator==(const RoleEvidence&) const = default;
};

struct RoleChoice {
    Role role = Role::color;
    /// For reports, such as `the name has "ao" and the pixels are grey`.
    std::string reason;
    /// Some of the evidence points to another role, so the user should hear the reason.
    bool is_disputed = false;
    /// It is data that holds the x and y of normals.
    bool is_xy_normals = false;
};

/// Whether some material shows the colour whatever its alpha is, and none takes that alpha for opacity.
[[nodiscard]] bool is_solid(const RoleEvidence& evidence);

/// Whether the word that decides in this name is one for colour or for normals.
[[nodiscard]] bool names_color_or_normals(std::string_view name);

/// Goes by the materials that use the file, then its siblings, then its name and its pixels.
[[nodiscard]] RoleChoice detect_role(const std::filesystem::path& name, const Image& image,
                                     const RoleEvidence& evidence = {});

/// Whether data is a height or displacement map, or else of no known kind.
[[nodiscard]] bool may_be_height(const std::filesystem::path& name, const RoleEvidence& evidence);

}  // namespace tw
