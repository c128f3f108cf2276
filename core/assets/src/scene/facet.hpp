#pragma once

#include "scene/lighting.hpp"
#include "scene/projection.hpp"

namespace tw::scene {

/// Each corner's share in a point of an element, and how those change to the next pixel across and down.
struct Shares {
    Vec3 centre;
    Vec3 across;
    Vec3 down;
};

/// An element that is ready to say what its material is like at any point.
class Facet {
public:
    Facet() = default;
    Facet(const Element& element, const Shape& shape);

    [[nodiscard]] const Material& material() const { return *primitive_->material; }
    [[nodiscard]] bool is_triangle() const { return primitive_->corners == 3; }
    /// Points and lines are never lit.
    [[nodiscard]] bool is_lit() const { return is_triangle() && !material().unlit; }

    [[nodiscard]] Shares shares_at(double x, double y) const;
    [[nodiscard]] Texel base_color(const Shares& shares) const;
    /// The share of the light from behind that passes through the material itself.
    [[nodiscard]] float transmission(const Shares& shares) const;
    /// Fills in the point at `points.count`, but for the way to the camera.
    void describe(const Shares& shares, Vec3 color, SurfacePoints& points) const;
    /// In pixels, to the nearest edge of a triangle.
    [[nodiscard]] float edge_distance(const Shares& shares) const;

private:
    /// White where the material has no such texture.
    [[nodiscard]] Texel sample(Slot slot, const Shares& shares) const {
        return material().map(slot).exists() ? sample(material().map(slot), shares) : Texel{};
    }
    [[nodiscard]] Texel sample(const TextureMap& map, const Shares& shares) const;
    [[nodiscard]] Vec3 bend(Vec3 normal, const Shares& shares) const;
    void find_tangents(const Element& element, Vec3 first_side, Vec3 second_side);

    const Primitive* primitive_ = nullptr;
    std::array<std::uint32_t, 3> vertices_{};
    std::array<Plane, 3> shares_;
    /// These have a corner in each axis, so that they turn shares into a direction.
    Affine<float> normals_;
    Affine<float> tangents_;
    Affine<float> bitangents_;
};

}  // namespace tw::scene
