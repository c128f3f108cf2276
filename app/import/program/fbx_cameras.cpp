#include "fbx_cameras.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tw::fbx {
namespace {

constexpr double half_degree = std::numbers::pi / 360;

double positive(double value, double otherwise) { return value > 1e-9 && value < 1e30 ? value : otherwise; }

/// The tangents of half the horizontal and vertical angles that the film takes in.
std::array<double, 2> read_view(const Properties& values, double film_aspect) {
    const auto tangent = [&](const char* name) { return std::tan(values.number(name, 40) * half_degree); };
    switch (values.integer("ApertureMode", 2)) {
        case 0:
            return {tangent("FieldOfViewX"), tangent("FieldOfViewY")};
        case 1:
            return {tangent("FieldOfView"), tangent("FieldOfView") / film_aspect};
        case 2:
            return {tangent("FieldOfView") * film_aspect, tangent("FieldOfView")};
        default:
            // The film is in inches, and the lens in millimetres.
            const double across = values.number("FilmWidth", 0.816) * 25.4 / 2 / values.number("FocalLength", 35);
            return {across, across / film_aspect};
    }
}

}  // namespace

Camera read_camera(const File& file, const Properties& values, double metres_per_unit) {
    const double film_aspect = positive(values.number("FilmWidth") / values.number("FilmHeight"), 4.0 / 3);
    Camera camera{.aspect = positive(values.number("AspectWidth") / values.number("AspectHeight"), film_aspect),
                  .near_plane = positive(values.number("NearPlane", 10) * metres_per_unit, 0.001)};
    camera.far_plane =
        std::max(positive(values.number("FarPlane", 4000) * metres_per_unit, 1000), 2 * camera.near_plane);

    // "GateFit" says which side of the film spans the picture: the height, the width, enough to fill it, or all.
    const std::int64_t fit = values.integer("GateFit");
    const bool is_wider = camera.aspect > film_aspect;
    const bool fits_width = fit == 2 || (fit == 3 && is_wider) || (fit == 4 && !is_wider);
    if (fit == 0) camera.aspect = film_aspect;
    if (values.integer("CameraProjectionType") == 1) {
        // A zoom of 1 spans 30 units, but Blender writes the width in metres.
        const double side = values.number("OrthoZoom", 1) * (file.is_from_blender() ? 1 : 30 * metres_per_unit);
        camera.half_height = positive(side / 2 / (fits_width ? camera.aspect : 1), 1);
    } else {
        const auto [across, up] = read_view(values, film_aspect);
        camera.vertical_angle = 2 * std::atan(positive(fits_width ? across / camera.aspect : up, 0.5));
    }
    return camera;
}

std::optional<Light> read_light(const File& file, const Properties& values) {
    constexpr std::array types{"point", "directional", "spot"};
    const auto type = static_cast<std::size_t>(values.integer("LightType"));
    if (type >= types.size()) return std::nullopt;
    Light light{.type = types[type], .color = values.triple("Color", {1, 1, 1})};
    for (double& part : light.color) part = std::min(positive(part, 0), 1.0);
    light.intensity =
        values.number("CastLightOnObject", 1) != 0 ? positive(values.number("Intensity", 100) / 100, 0) : 0;
    // Blender writes watts, at 683 lumens each, and for a sun watts on a square metre.
    if (file.is_from_blender()) light.intensity *= light.type == "directional" ? 683 : 683 / (4 * std::numbers::pi);
    light.outer_angle =
        std::min(positive(values.number("OuterAngle", values.number("Cone angle")), 45), 179.9) * half_degree;
    light.inner_angle = std::min(positive(values.number("InnerAngle"), 0) * half_degree, 0.999 * light.outer_angle);
    return light;
}

}  // namespace tw::fbx
