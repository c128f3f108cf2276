#include "surfaces.hpp"

namespace tw::sample {
namespace {

/// A point's place in a wall of rectangles. Lengths are in sides of the texture.
struct Block {
    float x;  ///< From the block's centre.
    float y;
    float inset;  ///< From its nearest edge.
    float luck;   ///< From 0 to 1, the same all over the block.
};

Block block_at(float u, float v, int columns, int rows, float shift_per_row) {
    const int row = floor_of(v * rows);
    const float across = u * columns + shift_per_row * row;
    const float x = (fraction_of(across) - 0.5F) / columns;
    const float y = (fraction_of(v * rows) - 0.5F) / rows;
    return {x, y, std::min(0.5F / columns - std::abs(x), 0.5F / rows - std::abs(y)),
            random_at(floor_of(across) % columns, row, 7)};
}

/// A point's place among scattered cells. Lengths are in cells.
struct Cell {
    float from_centre = 9;
    float inset = 0;
    float luck = 0;
};

/// `cells` is a power of two.
Cell cell_at(float u, float v, int cells) {
    const float x = u * cells;
    const float y = v * cells;
    Cell nearest;
    float second = 9;
    for (int row = floor_of(y) - 1; row <= floor_of(y) + 1; ++row) {
        for (int column = floor_of(x) - 1; column <= floor_of(x) + 1; ++column) {
            const auto luck = [&](int seed) { return random_at(column & (cells - 1), row & (cells - 1), seed); };
            const float distance = length(column + 0.15F + 0.7F * luck(1) - x, row + 0.15F + 0.7F * luck(2) - y);
            second = std::min(second, std::max(distance, nearest.from_centre));
            if (distance < nearest.from_centre) nearest = {.from_centre = distance, .luck = luck(3)};
        }
    }
    nearest.inset = second - nearest.from_centre;
    return nearest;
}

}  // namespace

Surface bricks(float u, float v) {
    const Block brick = block_at(u, v, 4, 10, 0.5F);
    const float stains = noise(u, v, 8, 8, 4, 1);
    const float grit = noise(u, v, 64, 64, 4, 2);
    const float inset = brick.inset + (grit - 0.5F) * 0.008F + (stains - 0.5F) * 0.006F;
    const Rgb clay = mix(mix(rgb(0x7A3424), rgb(0xC2683F), brick.luck), rgb(0x4D3530), ramp(0.52F, 0.8F, stains));
    const Surface face{clay * (0.7F + 0.6F * grit), ramp(0.003F, 0.014F, inset) * 0.6F + grit * 0.25F,
                       0.6F + 0.3F * grit};
    const Surface mortar{rgb(0xB8AE9C) * (0.6F + 0.35F * grit + 0.3F * stains), grit * 0.15F, 0.95F};
    return mix(mortar, face, ramp(0.004F, 0.007F, inset));
}

Surface cobbles(float u, float v) {
    const float patches = noise(u, v, 4, 4, 4, 3);
    const float grit = noise(u, v, 32, 32, 5, 4);
    const Cell stone = cell_at(u + patches * 0.03F, v - patches * 0.02F, 8);
    const float inset = stone.inset + (grit - 0.5F) * 0.1F - stone.from_centre * stone.from_centre * 0.22F;
    const Rgb tint = mix(rgb(0x6F7780), rgb(0xB5A893), stone.luck);
    const Surface top{tint * (0.55F + 0.6F * grit + 0.2F * ramp(0, 0.4F, inset)),
                      ramp(-0.15F, 0.4F, inset) * 1.6F + grit * 0.35F, 0.35F + 0.5F * grit};
    const Rgb earth = mix(rgb(0x3A3026), rgb(0x5A7A2C), ramp(0.42F, 0.6F, patches));
    return mix(Surface{earth * (0.5F + grit), grit * 0.5F, 0.97F}, top, ramp(0, 0.05F, inset));
}

Surface planks(float u, float v) {
    const Block plank = block_at(u, v, 1, 6, 0.382F);
    const float bend = noise(u + plank.luck, v + plank.luck * 5, 2, 8, 3, 5);
    const float fibres = noise(u + plank.luck, v, 8, 256, 3, 6);
    const float rings = fraction_of(bend * 14 + plank.y * 22 + fibres * 0.5F);
    const float latewood = ramp(0.35F, 0.9F, rings) * ramp(1, 0.9F, rings);
    const Rgb wood = mix(mix(rgb(0xA8733F), rgb(0xD2A36A), plank.luck), rgb(0x69401F), latewood * 0.6F);
    const Surface board{wood * (0.75F + 0.5F * fibres),
                        ramp(0, 0.007F, plank.inset) * 0.5F + fibres * 0.08F - latewood * 0.04F,
                        0.42F + 0.25F * latewood + 0.2F * fibres};
    const float from_nail = length(std::abs(plank.x) - 0.47F, std::abs(plank.y) - 0.045F);
    const Surface nailed = mix(board, Surface{rgb(0x77797D), 0.65F, 0.4F, 1}, ramp(0.007F, 0.005F, from_nail));
    return mix(Surface{rgb(0x24160B), 0, 1}, nailed, ramp(0.001F, 0.003F, plank.inset));
}

Surface glazed_tiles(float u, float v) {
    const Block tile = block_at(u, v, 4, 4, 0);
    const float glaze = noise(u + tile.luck, v, 16, 16, 3, 7);
    const float grit = noise(u, v, 128, 128, 2, 8);
    const float x = std::abs(tile.x) * 8;
    const float y = std::abs(tile.y) * 8;
    const float star = std::min(std::max(x, y), (x + y) * 0.7071F);
    const float from_corner = length(1 - x, 1 - y);

    Rgb paint = mix(rgb(0xEDE6D3), rgb(0x1C4E8C), ramp(0.56F, 0.54F, star));
    paint = mix(paint, rgb(0xEDE6D3), ramp(0.04F, 0.025F, std::abs(star - 0.4F)));
    paint = mix(paint, rgb(0x1E8C8A), ramp(0.45F, 0.43F, from_corner));
    const float gilt = std::max(ramp(0.2F, 0.18F, length(x, y)), ramp(0.2F, 0.18F, from_corner));
    const Surface fired{mix(paint, rgb(0xE3B04B), gilt) * (0.78F + 0.3F * glaze + 0.12F * tile.luck),
                        ramp(0.002F, 0.012F, tile.inset) * 0.5F + glaze * 0.2F + ramp(0.58F, 0.52F, star) * 0.12F,
                        0.08F + 0.2F * glaze + 0.15F * gilt, gilt};
    return mix(Surface{rgb(0x8F897C) * (0.8F + 0.4F * grit), grit * 0.1F, 0.9F}, fired,
               ramp(0.003F, 0.005F, tile.inset));
}

Surface painted_panels(float u, float v) {
    const Block panel = block_at(u, v, 2, 2, 0);
    const float wear = noise(u, v, 8, 8, 6, 9);
    const float streaks = noise(u, v, 64, 4, 3, 10);
    const float along = std::min(std::abs(panel.x), std::abs(panel.y));
    const float from_rivet = length(panel.inset - 0.025F, (fraction_of(along / 0.075F + 0.5F) - 0.5F) * 0.075F);
    const float rivet = ramp(0.012F, 0.002F, from_rivet);
    const float height = ramp(0, 0.008F, panel.inset) * 0.6F + rivet * 0.5F + ramp(0.055F, 0.065F, panel.inset) * 0.3F;

    const float stripes = ramp(0.24F, 0.26F, std::abs(fraction_of((u + v) * 10) - 0.5F));
    const float band = v < 0.5F ? ramp(0.062F, 0.06F, std::abs(panel.y)) : 0;
    const Rgb coat = mix(rgb(0x3F6B78), mix(rgb(0x26282B), rgb(0xE5B322), stripes), band);
    const Surface paint{coat * (0.78F + 0.4F * streaks), height + 0.05F, 0.35F + 0.25F * streaks};
    const Surface rust{mix(rgb(0x4A2816), rgb(0xA3572A), streaks), height + wear * 0.2F - 0.1F, 0.9F};
    const Surface steel{rgb(0xB4B8BD) * (0.8F + 0.3F * streaks), height, 0.3F, 1};
    const float damage = wear + ramp(0.03F, 0, panel.inset) * 0.13F + rivet * 0.25F;
    Surface surface = mix(mix(paint, rust, ramp(0.6F, 0.63F, damage)), steel, ramp(0.68F, 0.7F, damage));
    surface.color = surface.color * mix(0.25F, 1, ramp(0.001F, 0.004F, panel.inset));
    return surface;
}

Surface hammered_copper(float u, float v) {
    const Cell dent = cell_at(u, v, 16);
    const float weather = noise(u, v, 4, 4, 7, 11);
    const float depth = dent.from_centre * dent.from_centre;
    const Rgb copper = mix(rgb(0xB5623A), rgb(0xF0A578), 0.25F * dent.luck + depth * 0.9F + 0.15F);
    const Surface metal{copper * (1.35F - 0.8F * weather), depth * 0.9F, 0.1F + 0.5F * weather, 1};
    const Surface patina{mix(rgb(0x2F7566), rgb(0x8CCBB4), ramp(0.5F, 0.8F, weather)), depth * 0.9F + weather * 0.1F,
                         0.85F};
    return mix(metal, patina, ramp(0.52F, 0.62F, weather - depth * 0.12F));
}

}  // namespace tw::sample
