#pragma once

#include <tickwork/assets/image.hpp>

#include "surfaces.hpp"

namespace tw::sample {

struct Maps {
    Image color;
    Image normal;  ///< In OpenGL's convention: green is up.
    Image occlusion;
    Image roughness;
    Image metallic;
};

/// `side` is a power of two.
[[nodiscard]] Maps bake(Surface (*surface_at)(float u, float v), int side, Work& work);

}  // namespace tw::sample
