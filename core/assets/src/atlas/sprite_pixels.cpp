#include <tickwork/assets/atlas.hpp>

#include <algorithm>
#include <cstring>

#include <tickwork/assets/hidden_color.hpp>

#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr std::ptrdiff_t pixel_size = 4;

PixelRect visible_part(const Image& rgba, Work& work) {
    int left = rgba.width();
    int right = 0;
    int top = rgba.height();
    int bottom = 0;
    for (int y = 0; y < rgba.height(); ++y) {
        work.check();
        const std::uint8_t* alpha = rgba.row(y) + 3;
        int first = 0;
        while (first < rgba.width() && alpha[first * pixel_size] == 0) ++first;
        if (first == rgba.width()) continue;
        int end = rgba.width();
        while (alpha[(end - 1) * pixel_size] == 0) --end;
        left = std::min(left, first);
        right = std::max(right, end);
        top = std::min(top, y);
        bottom = y + 1;
    }
    return bottom == 0 ? PixelRect{0, 0, 1, 1} : PixelRect{left, top, right - left, bottom - top};
}

void draw_frame(const AtlasFrame& frame, const Image& sprite, int extrude, Image& page, Work& work) {
    const PixelRect& rect = frame.rect;
    for (int y = -extrude; y < rect.height + extrude; ++y) {
        work.check();
        const int line = std::clamp(y, 0, rect.height - 1);
        std::uint8_t* first = page.row(rect.y + y) + rect.x * pixel_size;
        std::uint8_t* last = first + (rect.width - 1) * pixel_size;
        if (frame.rotated) {
            // Turned clockwise, a row of the page is a column of the sprite, read upwards.
            copy_strided(sprite.row(sprite.height() - 1) + line * pixel_size, -sprite.width() * pixel_size, first,
                         pixel_size, rect.width, pixel_size);
        } else {
            std::memcpy(first, sprite.row(line), sprite.row_size());
        }
        copy_strided(first, 0, first - extrude * pixel_size, pixel_size, extrude, pixel_size);
        copy_strided(last, 0, last + pixel_size, pixel_size, extrude, pixel_size);
    }
}

/// Gives the `reach` clear pixels around a frame's border the colour of its edge.
void color_padding(const PixelRect& rect, int extrude, int reach, Image& page) {
    const int margin = extrude + reach;
    for (int y = -margin; y < rect.height + margin; ++y) {
        const std::uint8_t* edge = page.row(rect.y + std::clamp(y, 0, rect.height - 1)) + rect.x * pixel_size;
        std::uint8_t* row = page.row(rect.y + y) + rect.x * pixel_size;
        const bool beside = y >= -extrude && y < rect.height + extrude;
        for (int x = -margin; x < rect.width + margin; ++x) {
            if (beside && x == -extrude) x = rect.width + extrude;
            std::memcpy(row + x * pixel_size, edge + std::clamp(x, 0, rect.width - 1) * pixel_size, 3);
        }
    }
}

}  // namespace

Sprite make_sprite(std::string name, Image image, Role role, bool trim, Work& work) {
    const ImageSize size = image.size();
    Image rgba = to_rgba8(std::move(image), work);
    // Judged with the margins, but filled without them, so that sprites that differ only there stay the same.
    const bool fill = role == Role::color && has_flat_hidden_color(rgba, work);
    const PixelRect whole{0, 0, size.width, size.height};
    const PixelRect part = trim ? visible_part(rgba, work) : whole;
    if (part != whole) rgba = crop(rgba, part, work);
    if (fill) spread_visible_color(rgba, work);
    return {std::move(name), std::move(rgba), part, size};
}

Image draw_atlas_page(const AtlasPage& page, std::span<const Sprite> sprites, const AtlasOptions& options, Work& work) {
    Image image(page.size.width, page.size.height, 4);
    for_strips(image, work, [&](int top, int bottom) { std::fill(image.row(top), image.row(bottom), 0); });
    work.for_range(page.frames.size(), [&](std::size_t index) {
        const AtlasFrame& frame = page.frames[index];
        if (!frame.repeat) draw_frame(frame, sprites[frame.sprite].pixels, options.extrude, image, work);
    });
    // Neighbours share their padding. The second round gives each the half that is nearer to it.
    for (const int reach : {options.padding, options.padding / 2}) {
        for (const AtlasFrame& frame : page.frames) {
            work.check();
            if (!frame.repeat && reach > 0) color_padding(frame.rect, options.extrude, reach, image);
        }
    }
    return image;
}

}  // namespace tw
