#include "materials.hpp"

#include <array>
#include <utility>

#include <tickwork/assets/image_write.hpp>

#include "parts.hpp"

namespace tw::sample {
namespace {

/// Heights in pixels, on a square that tiles.
class Relief {
public:
    explicit Relief(int side) : side_(side), heights_(static_cast<std::size_t>(side) * side) {}

    float& at(int x, int y) { return heights_[(y & (side_ - 1)) * side_ + (x & (side_ - 1))]; }

    void store_normal(int x, int y, std::uint8_t* pixel) {
        const float right = (at(x - 1, y) - at(x + 1, y)) / 2;
        const float up = (at(x, y + 1) - at(x, y - 1)) / 2;
        const float scale = 0.5F / std::sqrt(right * right + up * up + 1);
        pixel[0] = to_byte(0.5F + right * scale);
        pixel[1] = to_byte(0.5F + up * scale);
        pixel[2] = to_byte(0.5F + scale);
    }

    /// How much of the sky the surroundings leave open.
    float openness(int x, int y) {
        float shade = 0;
        for (const int reach : {side_ / 256, side_ / 96, side_ / 40}) {
            const float around = at(x - reach, y) + at(x + reach, y) + at(x, y - reach) + at(x, y + reach);
            shade += std::max(0.F, around / 4 - at(x, y)) / reach;
        }
        return 1 / (1 + 1.6F * shade);
    }

private:
    int side_;
    std::vector<float> heights_;
};

}  // namespace

Maps bake(Surface (*surface_at)(float u, float v), int side, Work& work) {
    Maps maps{{side, side, 3}, {side, side, 3}, {side, side, 1}, {side, side, 1}, {side, side, 1}};
    Relief relief(side);
    for (int y = 0; y < side; ++y) {
        work.check();
        for (int x = 0; x < side; ++x) {
            const Surface surface = surface_at((x + 0.5F) / side, (y + 0.5F) / side);
            std::uint8_t* color = maps.color.row(y) + x * 3;
            color[0] = to_byte(surface.color.red);
            color[1] = to_byte(surface.color.green);
            color[2] = to_byte(surface.color.blue);
            maps.roughness.row(y)[x] = to_byte(surface.roughness);
            maps.metallic.row(y)[x] = to_byte(surface.metallic);
            relief.at(x, y) = surface.height * side / 100;
        }
    }
    for (int y = 0; y < side; ++y) {
        work.check();
        for (int x = 0; x < side; ++x) {
            relief.store_normal(x, y, maps.normal.row(y) + x * 3);
            maps.occlusion.row(y)[x] = to_byte(relief.openness(x, y));
        }
    }
    return maps;
}

void add_materials(Parts& parts) {
    const std::array materials = {
        std::pair{"bricks", &bricks},         std::pair{"cobbles", &cobbles}, std::pair{"copper", &hammered_copper},
        std::pair{"panels", &painted_panels}, std::pair{"planks", &planks},   std::pair{"tiles", &glazed_tiles},
    };
    for (const auto& [name, surface_at] : materials) {
        Part& part = parts.emplace_back();
        for (const char* map : {"color", "normal", "ao", "roughness", "metallic"}) {
            part.files.push_back(std::string("textures/") + name + "_" + map + ".png");
        }
        part.make = [surface_at](std::vector<MemorySink>& sinks, Work& work) {
            const Maps maps = bake(surface_at, 1024, work);
            auto sink = sinks.begin();
            for (const Image* map : {&maps.color, &maps.normal, &maps.occlusion, &maps.roughness, &maps.metallic}) {
                write_png(*map, *sink++, work);
            }
        };
    }
}

}  // namespace tw::sample
