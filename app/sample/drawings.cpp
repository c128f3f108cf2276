// Sprites and cut-outs. A shape is a signed distance, negative inside, on a canvas from -1 to 1 with y downward.

#include <array>
#include <format>
#include <numbers>
#include <utility>

#include <tickwork/assets/image_write.hpp>

#include "parts.hpp"
#include "procedural.hpp"

namespace tw::sample {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr Rgb white = rgb(0xFFFFFF);
constexpr Rgb ink = rgb(0x2B1D33);
constexpr Rgb gold = rgb(0xFFCF40);
constexpr Rgb dark_gold = rgb(0xC77A14);

/// One pixel, as shapes are painted over it.
struct Pixel {
    float x;
    float y;
    float size;
    Rgb color;
    float alpha = 0;

    void fill(float distance, Rgb paint, float opacity = 1) {
        const float cover = std::clamp(0.5F - distance / size, 0.F, 1.F) * opacity;
        if (cover == 0) return;
        alpha = mix(alpha, 1, cover);
        color = mix(color, paint, cover / alpha);
    }
    void fill_outlined(float distance, Rgb paint) {
        fill(distance - 0.06F, ink);
        fill(distance, paint);
    }

    [[nodiscard]] float oval(float centre_x, float centre_y, float across, float down) const {
        const float u = (x - centre_x) / across;
        const float v = (y - centre_y) / down;
        const float radius = length(u, v);
        return radius < 0.01F ? -std::min(across, down) : radius * (radius - 1) / length(u / across, v / down);
    }
    [[nodiscard]] float box(float centre_x, float centre_y, float across, float down) const {
        return std::max(std::abs(x - centre_x) - across, std::abs(y - centre_y) - down);
    }
};

void coin(Pixel& pixel, float turn) {
    const float width = 0.1F + 0.6F * std::abs(std::cos(turn));
    const float rim = 0.07F * std::sin(2 * turn);
    const float face = pixel.oval(rim, 0, width, 0.7F);
    pixel.fill_outlined(std::min(face, pixel.oval(-rim, 0, width, 0.7F)), dark_gold);
    pixel.fill(face, mix(gold, white, ramp(0.2F, -1.4F, pixel.x + pixel.y) * 0.6F));
    pixel.fill(std::abs(pixel.oval(rim, 0, width * 0.72F, 0.52F)) - 0.02F, dark_gold);
    pixel.fill(pixel.box(rim, 0, width * 0.14F, 0.28F), dark_gold);
}

void gem(Pixel& pixel, Rgb color) {
    const float side = std::abs(pixel.x);
    const float outline =
        std::max({-0.55F - pixel.y, (side - pixel.y - 0.95F) * 0.707F, side * 0.768F + pixel.y * 0.64F - 0.45F});
    const bool crown = pixel.y < -0.2F;
    const float table = crown ? 0.3F + (pixel.y + 0.2F) * 0.35F : (0.7F - pixel.y) / 3;
    const float facet = side < table ? 0 : std::copysign(1.F, pixel.x);
    pixel.fill_outlined(outline, mix(color * (0.85F - 0.2F * facet), white, crown ? 0.35F - 0.2F * facet : 0));
    pixel.fill(pixel.oval(-0.3F, -0.38F, 0.07F, 0.07F), white);
}

void potion(Pixel& pixel, Rgb color) {
    const float glass = std::min(
        {pixel.oval(0, 0.28F, 0.56F, 0.56F), pixel.box(0, -0.38F, 0.17F, 0.2F), pixel.box(0, -0.54F, 0.25F, 0.05F)});
    pixel.fill_outlined(pixel.box(0, -0.7F, 0.14F, 0.12F), rgb(0xB07A45));
    pixel.fill_outlined(glass, rgb(0xD3EAF5));
    pixel.fill(std::max(pixel.oval(0, 0.28F, 0.48F, 0.48F), 0.08F + 0.03F * std::sin(pixel.x * 9) - pixel.y),
               color * (1.05F - 0.5F * pixel.y));
    pixel.fill(pixel.oval(-0.27F, 0.2F, 0.06F, 0.15F), white, 0.7F);
}

void heart(Pixel& pixel) {
    const float side = std::abs(pixel.x);
    const float lobe = length(side - 0.33F, pixel.y + 0.25F) - 0.4F;
    const float point = std::max((side + pixel.y - 0.646F) * 0.707F, (side - pixel.y - 0.58F) * 0.707F);
    pixel.fill_outlined(std::min(lobe, std::max(point, -0.25F - pixel.y)), rgb(0xF0385A) * (0.9F - 0.3F * pixel.y));
    pixel.fill(pixel.oval(-0.42F, -0.36F, 0.13F, 0.1F), white, 0.7F);
}

void star(Pixel& pixel) {
    const float angle = (fraction_of(std::atan2(pixel.x, -pixel.y) * 5 / (2 * pi) + 0.5F) - 0.5F) * 2 * pi / 5;
    const float radius = length(pixel.x, pixel.y);
    pixel.fill_outlined(radius * std::sin(std::abs(angle) + 0.46F) - 0.35F, mix(gold, dark_gold, angle > 0 ? 0.4F : 0));
}

void leaf(Pixel& pixel) {
    const float x = pixel.x - 0.1F * std::sin(pixel.y * 2);
    const float side = std::abs(x);
    const float along = std::clamp((0.66F - pixel.y) / 1.6F, 0.F, 1.F);
    const float teeth = fraction_of((pixel.y + side * 0.6F) * 14) * 0.035F;
    const float width = std::sin(pi * std::pow(along, 0.68F)) * (0.54F - teeth);
    const float blade = std::max((side - width) * 0.8F, std::abs(pixel.y + 0.14F) - 0.8F);
    const float from_vein = std::abs(fraction_of((pixel.y + side * 0.9F) * 4.5F + (x > 0 ? 0.4F : 0)) - 0.5F);
    const float mottle = noise(pixel.x / 2, pixel.y / 2, 8, 8, 5, 12);
    const Rgb green = mix(rgb(0x2A6420), rgb(0x86B63A), mottle * 0.7F + from_vein * 0.4F + side * 0.3F - 0.1F);
    pixel.fill(blade, mix(green, rgb(0xC3D977), ramp(0.04F, 0, from_vein) * 0.7F));
    pixel.fill(std::max(side - 0.011F * (pixel.y + 1), std::abs(pixel.y - 0.05F) - 0.9F), rgb(0xB4C468));
}

void lantern(Pixel& pixel) {
    const float strands = 0.8F + 0.2F * std::sin(pixel.x * 220);
    pixel.fill(pixel.box(0, -0.1F, 0.012F, 0.85F), dark_gold);
    pixel.fill(pixel.box(0, 0.8F, 0.06F + (pixel.y - 0.64F) * 0.12F, 0.16F), rgb(0xD42A20) * strands);
    pixel.fill(pixel.oval(0, 0.62F, 0.05F, 0.05F), gold);
    pixel.fill(pixel.box(0, -0.12F, 0.27F, 0.62F), mix(gold, dark_gold, std::abs(pixel.x + 0.08F) * 3));

    const float body = std::max(pixel.oval(0, -0.12F, 0.74F, 0.57F), std::abs(pixel.y + 0.12F) - 0.53F);
    const float height = std::clamp((pixel.y + 0.12F) / 0.57F, -0.99F, 0.99F);
    const float around = std::asin(std::clamp(pixel.x / 0.74F / std::sqrt(1 - height * height), -1.F, 1.F));
    const float rib = ramp(0.07F, 0.02F, std::abs(fraction_of(around * 2.6F) - 0.5F));
    const Rgb glow = mix(rgb(0xFF8A3C), rgb(0xA3120F), ramp(0, 0.78F, length(pixel.x, (pixel.y + 0.12F) * 1.3F)));
    pixel.fill(body, mix(glow, gold, rib * 0.7F));
}

void add_drawing(Parts& parts, std::string name, int side, std::function<void(Pixel&)> paint) {
    const auto make = [side, paint = std::move(paint)](std::vector<MemorySink>& sinks, Work& work) {
        Image image(side, side, 4);
        const float size = 2.F / side;
        for (int y = 0; y < side; ++y) {
            work.check();
            for (int x = 0; x < side; ++x) {
                Pixel pixel{(x + 0.5F) * size - 1, (y + 0.5F) * size - 1, size};
                paint(pixel);
                const std::array values = {pixel.color.red, pixel.color.green, pixel.color.blue, pixel.alpha};
                std::ranges::transform(values, image.row(y) + x * 4, to_byte);
            }
        }
        write_png(image, sinks.front(), work);
    };
    parts.push_back({{std::move(name)}, make});
}

}  // namespace

void add_drawings(Parts& parts) {
    add_drawing(parts, "foliage/leaf.png", 512, leaf);
    add_drawing(parts, "sprites/灯笼.png", 256, lantern);
    add_drawing(parts, "sprites/heart.png", 96, heart);
    add_drawing(parts, "sprites/star.png", 96, star);
    for (int frame = 0; frame < 8; ++frame) {
        add_drawing(parts, std::format("sprites/coin_{}.png", frame), 96,
                    [frame](Pixel& pixel) { coin(pixel, frame * pi / 8); });
    }
    for (const auto& [name, color] : {std::pair{"red", rgb(0xF5404F)}, std::pair{"green", rgb(0x3FD673)},
                                      std::pair{"blue", rgb(0x3F9BFF)}, std::pair{"violet", rgb(0xB566FF)}}) {
        add_drawing(parts, std::format("sprites/gem_{}.png", name), 96, [color](Pixel& pixel) { gem(pixel, color); });
        add_drawing(parts, std::format("sprites/potion_{}.png", name), 128,
                    [color](Pixel& pixel) { potion(pixel, color); });
    }
}

}  // namespace tw::sample
