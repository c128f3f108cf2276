#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <tickwork/assets/atlas_frames.hpp>
#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

struct Sprite {
    std::string name;
    /// The part of the source that is stored, as 8-bit RGBA.
    Image pixels;
    /// Where that part is in the source.
    PixelRect part;
    ImageSize source_size;
};

/// Trimming drops outer rows and columns whose alpha is all zero. An image with nothing else keeps one pixel.
/// In colour, flat hidden colour is filled from the visible edge.
[[nodiscard]] Sprite make_sprite(std::string name, Image image, Role role, bool trim, Work& work);

struct AtlasOptions {
    /// The longest side of a page.
    int max_size = 2048;
    /// Transparent pixels between any two sprites' extruded borders, and between those and the page's edge.
    int padding = 1;
    /// How many times each sprite's outermost pixels are repeated around it.
    int extrude = 1;
    /// Whether a sprite may be turned a quarter clockwise.
    bool rotate = false;
    /// Without it, a page's sides are multiples of 4, as block compression needs, or else `max_size`.
    bool power_of_two = false;
};

/// The longest side of a sprite that fits a page. It is under 1 if the margins leave no room.
[[nodiscard]] int max_sprite_side(const AtlasOptions& options);

struct AtlasFrame {
    /// An index into the sprites that were packed.
    std::size_t sprite = 0;
    /// The pixels that it covers on the page, without its border.
    PixelRect rect;
    bool rotated = false;
    /// Whether an earlier frame has the same pixels, and so the same place.
    bool repeat = false;
};

struct AtlasPage {
    ImageSize size;
    /// In the order of the sprites.
    std::vector<AtlasFrame> frames;
};

/// Places every sprite, on as few and as small pages as it finds. None may be over `max_sprite_side`.
/// The layout depends on the sprites and the options alone.
[[nodiscard]] std::vector<AtlasPage> pack_atlas(std::span<const Sprite> sprites, const AtlasOptions& options,
                                                Work& work);

/// The share of the pages' area that sprites cover, from 0 to 1. Borders and padding don't count.
[[nodiscard]] double atlas_fill(std::span<const AtlasPage> pages);

/// Returns the page as 8-bit RGBA. Padding is clear, with the colour of the edge beside it.
[[nodiscard]] Image draw_atlas_page(const AtlasPage& page, std::span<const Sprite> sprites, const AtlasOptions& options,
                                    Work& work);

/// "atlas-0", without an extension.
[[nodiscard]] std::string atlas_page_name(std::string_view atlas, std::size_t number);

/// A sprite's key in the JSON, in quotes. Names that differ only in bytes that aren't UTF-8 have the same key.
[[nodiscard]] std::string atlas_key(const std::string& name);

/// Describes one page in TexturePacker's JSON hash format. The first page lists the others, for PixiJS to load.
[[nodiscard]] std::string atlas_page_json(std::string_view atlas, std::span<const AtlasPage> pages, std::size_t number,
                                          std::span<const Sprite> sprites);

}  // namespace tw
