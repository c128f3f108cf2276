#include <format>
#include <numbers>

#include <tickwork/assets/image_write.hpp>

#include "materials.hpp"
#include "parts.hpp"

namespace tw::sample {
namespace {

constexpr int segments = 48;
constexpr int rings = 16;

/// A point of the outline that is turned about the y axis, with the outline's normal there.
struct OutlinePoint {
    float radius;
    float height;
    float outward;
    float upward;
};

std::vector<OutlinePoint> barrel_outline() {
    constexpr float end_radius = 0.3F;
    constexpr float bulge = 0.08F;
    std::vector<OutlinePoint> outline = {{0.01F, 0, 0, -1}, {end_radius, 0, 0, -1}};
    for (int ring = 0; ring <= rings; ++ring) {
        const float height = static_cast<float>(ring) / rings;
        const float slope = 4 * bulge * (1 - 2 * height);
        outline.push_back(
            {end_radius + 4 * bulge * height * (1 - height), height, 1 / length(1, slope), -slope / length(1, slope)});
    }
    outline.insert(outline.end(), {{end_radius, 1, 0, 1}, {0.01F, 1, 0, 1}});
    return outline;
}

void write_barrel(Sink& sink) {
    const std::vector<OutlinePoint> outline = barrel_outline();
    sink.write("mtllib barrel.mtl\no barrel\nusemtl staves\n");
    for (const OutlinePoint& point : outline) {
        for (int segment = 0; segment <= segments; ++segment) {
            const float turn = static_cast<float>(segment) / segments;
            const float x = std::sin(turn * 2 * std::numbers::pi_v<float>);
            const float z = std::cos(turn * 2 * std::numbers::pi_v<float>);
            sink.write(std::format("v {:.4f} {:.4f} {:.4f}\nvn {:.4f} {:.4f} {:.4f}\nvt {:.4f} {:.4f}\n",
                                   x * point.radius, point.height, z * point.radius, x * point.outward, point.upward,
                                   z * point.outward, point.height + point.radius * point.upward, turn * 3));
        }
    }
    for (std::size_t ring = 0; ring + 1 < outline.size(); ++ring) {
        const bool is_crease =
            outline[ring].height == outline[ring + 1].height && outline[ring].radius == outline[ring + 1].radius;
        for (int segment = 0; segment < segments && !is_crease; ++segment) {
            const std::size_t below = ring * (segments + 1) + segment + 1;
            const std::size_t above = below + segments + 1;
            sink.write(
                std::format("f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2} {3}/{3}/{3}\n", below, below + 1, above + 1, above));
        }
    }
}

}  // namespace

void add_model(Parts& parts) {
    parts.push_back({{"models/barrel.obj", "models/barrel.mtl", "models/staves.png"},
                     [](std::vector<MemorySink>& sinks, Work& work) {
                         write_barrel(sinks[0]);
                         sinks[1].write("newmtl staves\nKd 1 1 1\nmap_Kd staves.png\n");
                         write_png(bake(planks, 256, work).color, sinks[2], work);
                     }});
}

}  // namespace tw::sample
