#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <tickwork/assets/image.hpp>

#include "scene/vectors.hpp"

namespace tw::scene {

/// How many sets of texture coordinates are read.
inline constexpr std::size_t uv_sets = 4;

struct MipChain {
    std::vector<Image> levels;  ///< 8-bit RGBA, or none if the image couldn't be had.
    bool is_srgb = false;
};

enum class Wrap { repeat, clamp, mirror };
enum class MipFilter { none, nearest, linear };

struct Uv {
    float u = 0;
    float v = 0;
};

/// Where a pixel falls on a texture, and how far the next pixel across and the next one down are from there.
struct Footprint {
    Uv centre;
    Uv across;
    Uv down;
};

/// In linear light, from 0 to 1.
struct Texel {
    Vec3 color{1, 1, 1};
    float alpha = 1;
};

/// An image as one material shows it.
struct TextureMap {
    const MipChain* image = nullptr;
    std::size_t uv_set = 0;
    Uv u_axis{1, 0};
    Uv v_axis{0, 1};
    Uv offset;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    bool smooth_enlarged = true;
    bool smooth_reduced = true;
    MipFilter mip_filter = MipFilter::linear;

    [[nodiscard]] bool exists() const { return image != nullptr && !image->levels.empty(); }
    /// The texture's transform, without its offset.
    [[nodiscard]] Uv turn(Uv uv) const {
        return {u_axis.u * uv.u + v_axis.u * uv.v, u_axis.v * uv.u + v_axis.v * uv.v};
    }
    /// Filters as OpenGL does. The map must exist.
    [[nodiscard]] Texel sample(const Footprint& footprint) const;
};

/// The linear light of an 8-bit sRGB value.
[[nodiscard]] float linear_light(std::uint8_t value);

}  // namespace tw::scene
