#pragma once

#include <array>
#include <cstddef>

#include "scene/vectors.hpp"

namespace tw::scene {

/// Points of surfaces, with a list for each property, so that several are lit at once.
/// Directions are as the camera sees them and of any length. Colours are in linear light.
struct SurfacePoints {
    static constexpr std::size_t capacity = 128;
    using List = std::array<float, capacity>;
    struct VectorList {
        List x{};
        List y{};
        List z{};

        void set(std::size_t index, Vec3 value) {
            x[index] = value.x;
            y[index] = value.y;
            z[index] = value.z;
        }
        [[nodiscard]] Vec3 at(std::size_t index) const { return {x[index], y[index], z[index]}; }
    };

    std::size_t count = 0;
    bool has_coat = false;  ///< Whether any has.
    VectorList normal;
    VectorList to_camera;
    VectorList color;
    VectorList reflectance;  ///< Head on, of what isn't metal.
    VectorList emissive;
    List specular{};  ///< The same at a grazing angle.
    List metallic{};
    List roughness{};
    List diffuse{};  ///< The share of the light that enters which comes back out.
    List occlusion{};
    List coat{};
    List coat_roughness{};
};

/// Replaces each colour by what the camera sees there, from 0 to 1 in linear light. `up` points at the sky.
void light(SurfacePoints& points, Vec3 up);

}  // namespace tw::scene
