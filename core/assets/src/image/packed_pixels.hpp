#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <tickwork/assets/image.hpp>

#include "image/source.hpp"

// The ways of packing pixels that several formats share.

namespace tw {

/// Up to 256 RGBA entries.
using Palette = std::vector<std::array<std::uint8_t, 4>>;

/// The fewest channels that hold every entry and, if the indices come with an alpha channel, that too.
[[nodiscard]] int channels_of(const Palette& palette, bool alpha_channel = false);

/// Looks up the first channel's values, and fails if one is past the palette's end. A second channel becomes alpha.
[[nodiscard]] Image expand_palette(const Image& indices, const Palette& palette, const Source& source);

/// Gives each value of 1, 2, 4 or 8 bits a byte of its own. The first is in the highest bits.
void unpack_bits(const std::uint8_t* from, int bits, std::uint8_t* to, int count);

/// A little-endian pixel of up to four bytes, and the bits of it that hold red, green, blue and alpha.
struct BitFields {
    int size = 4;
    std::array<std::uint32_t, 4> masks{};

    /// 5 bits a colour in two bytes, else blue, green and red bytes. Alpha has the bits that are left.
    [[nodiscard]] static BitFields usual(int size, bool alpha);

    [[nodiscard]] int channels() const { return masks[3] == 0 ? 3 : 4; }
    void unpack(const std::uint8_t* from, std::uint8_t* to, int count) const;
};

/// Makes an image opaque if its alpha is zero throughout, for files in which that means unused. Returns whether it did.
bool fill_unused_alpha(Image& image, Work& work);

}  // namespace tw
