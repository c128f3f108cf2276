#include "scene/facet.hpp"

namespace tw::scene {
namespace {

float largest_part(Vec3 v) { return std::max(std::abs(v.x), std::max(std::abs(v.y), std::abs(v.z))); }

/// One component of an attribute, at each of the three corners.
Vec3 at_corners(const Values& values, const std::array<std::uint32_t, 3>& vertices, std::size_t component) {
    return {values.at(vertices[0])[component], values.at(vertices[1])[component], values.at(vertices[2])[component]};
}

constexpr std::array<Vec3 Affine<float>::*, 3> axes{&Affine<float>::x, &Affine<float>::y, &Affine<float>::z};

}  // namespace

Facet::Facet(const Element& element, const Shape& shape)
    : primitive_(&element.primitive()), vertices_(element.vertices), shares_(shape.shares) {
    if (!is_lit()) return;
    const SeenPart& seen = *element.seen;
    const Geometry& geometry = seen.part->geometry;
    const auto side_to = [&](int corner) {
        return seen.to_view.direction(geometry.positions.vector(vertices_[corner]) -
                                      geometry.positions.vector(vertices_[0]));
    };
    for (int corner = 0; corner < 3; ++corner) {
        Vec3& normal = normals_.*axes[corner];
        normal = geometry.normals.empty()
                     ? Vec3{}
                     : unit(seen.normals_to_view.direction(geometry.normals.vector(vertices_[corner])));
        if (dot(normal, normal) > 0) continue;
        normal = unit(cross(unit(side_to(1)), unit(side_to(2)))) * (seen.part->is_mirrored ? -1.0F : 1.0F);
    }
    if (material().map(Slot::normal).exists()) find_tangents(element, side_to(1), side_to(2));
    if (shape.is_anticlockwise != seen.part->is_mirrored) return;
    for (Affine<float>* directions : {&normals_, &tangents_, &bitangents_}) *directions = *directions * -1;
}

void Facet::find_tangents(const Element& element, Vec3 first_side, Vec3 second_side) {
    const SeenPart& seen = *element.seen;
    const Values& given = seen.part->geometry.tangents;
    if (!given.empty() && !seen.part->geometry.normals.empty()) {
        for (int corner = 0; corner < 3; ++corner) {
            const float hand = (given.at(vertices_[corner])[3] < 0) != seen.part->is_mirrored ? -1 : 1;
            tangents_.*axes[corner] = unit(seen.to_view.direction(given.vector(vertices_[corner])));
            bitangents_.*axes[corner] = cross(normals_.*axes[corner], tangents_.*axes[corner]) * hand;
        }
        return;
    }
    // The tangent is the way in which u grows. Green points up the image, which is the way in which v falls.
    const TextureMap& map = material().map(Slot::normal);
    const Values& uvs = primitive_->uvs[map.uv_set];
    const Vec3 u = uvs.empty() ? Vec3{} : at_corners(uvs, vertices_, 0);
    const Vec3 v = uvs.empty() ? Vec3{} : at_corners(uvs, vertices_, 1);
    const Uv first = map.turn({u.y - u.x, v.y - v.x});
    const Uv second = map.turn({u.z - u.x, v.z - v.x});
    const float sign = first.u * second.v < first.v * second.u ? -1 : 1;
    const Vec3 along_u = (first_side * second.v - second_side * first.v) * sign;
    const Vec3 along_v = (second_side * first.u - first_side * second.u) * sign;
    for (const auto axis : axes) {
        const Vec3 normal = normals_.*axis;
        tangents_.*axis = unit(along_u - normal * dot(normal, along_u));
        const Vec3 bitangent = cross(normal, tangents_.*axis);
        bitangents_.*axis = bitangent * (dot(bitangent, along_v) > 0 ? -1.0F : 1.0F);
    }
}

Shares Facet::shares_at(double x, double y) const {
    const Vec3 scaled = Vec3d{shares_[0].at(x, y), shares_[1].at(x, y), shares_[2].at(x, y)}.as<float>();
    const float depth = 1 / (scaled.x + scaled.y + scaled.z);
    const Vec3 centre = scaled * depth;
    const auto change = [&](double Plane::* slope) {
        const Vec3 step = Vec3d{shares_[0].*slope, shares_[1].*slope, shares_[2].*slope}.as<float>();
        return (step - centre * (step.x + step.y + step.z)) * depth;
    };
    return {centre, change(&Plane::across), change(&Plane::down)};
}

Texel Facet::sample(const TextureMap& map, const Shares& shares) const {
    const Values& uvs = primitive_->uvs[map.uv_set];
    if (uvs.empty()) return map.sample({});
    // Measured from the first corner, so that a face whose corners all name one texel is all of that texel.
    const float* const origin = uvs.at(vertices_[0]);
    const Vec3 u = at_corners(uvs, vertices_, 0) - Vec3{origin[0], origin[0], origin[0]};
    const Vec3 v = at_corners(uvs, vertices_, 1) - Vec3{origin[1], origin[1], origin[1]};
    return map.sample({{origin[0] + dot(u, shares.centre), origin[1] + dot(v, shares.centre)},
                       {dot(u, shares.across), dot(v, shares.across)},
                       {dot(u, shares.down), dot(v, shares.down)}});
}

Texel Facet::base_color(const Shares& shares) const {
    const Texel texel = sample(Slot::color, shares);
    Texel base{material().color * texel.color, material().alpha * texel.alpha};
    if (const Values& colors = primitive_->colors; !colors.empty()) {
        const auto component = [&](std::size_t index) {
            return dot(at_corners(colors, vertices_, index), shares.centre);
        };
        base.color = base.color * Vec3{component(0), component(1), component(2)};
        if (colors.width == 4) base.alpha *= component(3);
    }
    return {{saturate(base.color.x), saturate(base.color.y), saturate(base.color.z)}, saturate(base.alpha)};
}

float Facet::transmission(const Shares& shares) const {
    // Perfectly clear glass would show only where a lamp glints on it.
    constexpr float clearest = 0.9F;
    if (material().transmission == 0 || !is_lit()) return 0;
    const float metallic = saturate(material().metallic * sample(Slot::metal_rough, shares).color.z);
    return clearest * (1 - metallic) * saturate(material().transmission * sample(Slot::transmission, shares).color.x);
}

Vec3 Facet::bend(Vec3 normal, const Shares& shares) const {
    const Vec3 bent = sample(Slot::normal, shares).color * 2 - Vec3{1, 1, 1};
    return (tangents_.direction(shares.centre) * bent.x + bitangents_.direction(shares.centre) * bent.y) *
               material().normal_scale +
           normal * bent.z;
}

void Facet::describe(const Shares& shares, Vec3 color, SurfacePoints& points) const {
    const Material& own = material();
    const std::size_t at = points.count;
    const Vec3 normal = normals_.direction(shares.centre);
    points.normal.set(at, own.map(Slot::normal).exists() ? bend(normal, shares) : normal);
    points.color.set(at, color);
    points.emissive.set(at, own.emissive * sample(Slot::emissive, shares).color);
    points.occlusion[at] = 1 + own.occlusion_strength * (sample(Slot::occlusion, shares).color.x - 1);

    const Texel specular = sample(Slot::specular_color, shares);
    points.reflectance.set(at, own.reflectance * specular.color);
    points.specular[at] = saturate(own.specular * sample(Slot::specular, shares).alpha);
    const Vec3 packed = sample(Slot::metal_rough, shares).color;
    points.metallic[at] = saturate(own.metallic * packed.z);
    points.diffuse[at] = 1 - points.metallic[at] - transmission(shares);

    // Where the normal turns within a pixel, a sharp highlight would sparkle.
    const float curve =
        std::max(largest_part(normals_.direction(shares.across)), largest_part(normals_.direction(shares.down)));
    points.roughness[at] =
        curve + (own.has_glossiness ? 1 - (1 - own.roughness) * specular.alpha : own.roughness * packed.y);
    points.coat[at] = saturate(own.coat * sample(Slot::coat, shares).color.x);
    points.coat_roughness[at] = curve + own.coat_roughness;
    points.has_coat = points.has_coat || own.coat > 0;
}

float Facet::edge_distance(const Shares& shares) const {
    const Vec3 slopes = shares.across * shares.across + shares.down * shares.down;
    const Vec3 squares = shares.centre * shares.centre;
    return std::sqrt(std::min({squares.x / slopes.x, squares.y / slopes.y, squares.z / slopes.z}));
}

}  // namespace tw::scene
