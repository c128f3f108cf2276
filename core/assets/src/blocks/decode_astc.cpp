// A block has its settings and endpoints at the bottom, and its weights at the top, running downwards.

#include <optional>
#include <span>

#include "blocks/astc_format.hpp"
#include "blocks/bits.hpp"

namespace tw::blocks {
namespace {

using astc::field;

constexpr int most_endpoint_values = 18;

Tile filled(Rgba color) {
    Tile tile;
    tile.fill(color);
    return tile;
}

BitReader reader_at(const BlockBits& bits, int first) {
    BitReader reader(first < 64 ? bits : BlockBits{bits[1], 0});
    reader.skip(first % 64);
    return reader;
}

/// A "void extent" block. Its extent only tells a GPU how far the colour reaches.
Tile decode_solid(const BlockBits& bits) {
    BitReader reader = reader_at(bits, 9);
    const bool is_ldr = reader.take(3) == 0b110;
    std::array<int, 4> extent;
    for (int& bound : extent) bound = reader.take(13);
    const bool has_no_extent = std::ranges::count(extent, 0x1fff) == 4;
    if (!is_ldr || !(has_no_extent || (extent[0] < extent[1] && extent[2] < extent[3])))
        return filled(astc::error_color);
    Rgba color;
    for (std::uint8_t& value : color) value = reader.take(16) >> 8;
    return filled(color);
}

struct WeightGrid {
    int width;
    int height;
    int planes;
    int range;

    [[nodiscard]] int count() const { return width * height * planes; }
    [[nodiscard]] int bits() const { return astc::ranges[range].sequence_bits(count()); }
};

/// The layouts that are left out here are all larger than a 4x4 block.
std::optional<WeightGrid> weight_grid(int mode) {
    if (field(mode, 0, 2) == 0) return std::nullopt;
    WeightGrid grid{.width = 0,
                    .height = field(mode, 5, 2) + 2,
                    .planes = 1 + field(mode, 10),
                    .range = (field(mode, 0, 2) << 1 | field(mode, 4)) - 2 + 6 * field(mode, 9)};
    if (field(mode, 2, 2) == 0) grid.width = field(mode, 7, 2) + 4;
    if (field(mode, 2, 2) == 3 && field(mode, 8) == 1) grid.width = field(mode, 7) + 2;
    if (grid.width == 0 || grid.width > 4 || grid.height > 4 || grid.bits() < 24 || grid.bits() > 96)
        return std::nullopt;
    return grid;
}

/// Reads a sequence of numbers, and gives what `meanings` has for each.
void read_sequence(BitReader reader, astc::Range range, const std::uint8_t* meanings, std::span<int> values) {
    if (range.base == 1) {
        for (int& value : values) value = meanings[reader.take(range.bits)];
        return;
    }
    while (!values.empty()) {
        const int count = std::min<int>(range.group(), values.size());
        int code = 0;
        for (int i = 0; i < count; ++i) {
            values[i] = reader.take(range.bits);
            code |= reader.take(range.share(i)) << range.digit_bits(i);
        }
        const astc::Digits& digits = range.base == 3 ? astc::digits_of<3>[code] : astc::digits_of<5>[code];
        for (int i = 0; i < count; ++i) values[i] = meanings[digits[i] << range.bits | values[i]];
        values = values.subspan(count);
    }
}

/// By plane and pixel, from 0 to 64. A grid smaller than the block is stretched over it.
std::array<std::array<int, 16>, 2> read_weights(const BlockBits& bits, const WeightGrid& grid) {
    std::array<int, 48> stored{};  // With room for the neighbours of the last row, which count for nothing.
    read_sequence(BitReader(reversed(bits)), astc::ranges[grid.range], astc::weight_values[grid.range].data(),
                  std::span(stored).first(grid.count()));
    std::array<std::array<int, 16>, 2> weights{};
    for (int plane = 0; plane < grid.planes; ++plane) {
        if (grid.width * grid.height == 16) {
            for (int i = 0; i < 16; ++i) weights[plane][i] = stored[i * grid.planes + plane];
            continue;
        }
        for (int i = 0; i < 16; ++i) {
            // In sixteenths of a grid cell.
            const int x = (342 * (i % 4) * (grid.width - 1) + 32) >> 6;
            const int y = (342 * (i / 4) * (grid.height - 1) + 32) >> 6;
            const auto at = [&](int right, int down) {
                return stored[((y / 16 + down) * grid.width + x / 16 + right) * grid.planes + plane];
            };
            const int both = (x % 16 * (y % 16) + 8) >> 4;
            weights[plane][i] = (at(0, 0) * (16 - x % 16 - y % 16 + both) + at(1, 0) * (x % 16 - both) +
                                 at(0, 1) * (y % 16 - both) + at(1, 1) * both + 8) >>
                                4;
        }
    }
    return weights;
}

using Endpoint = std::array<int, 4>;
using Endpoints = std::array<Endpoint, 2>;

/// Turns pairs of a base and an offset into pairs of ends. The top bit of each offset belongs to its base.
void add_offsets(std::span<int> values) {
    for (std::size_t i = 0; i < values.size(); i += 2) {
        values[i] = values[i] >> 1 | (values[i + 1] & 128);
        values[i + 1] = values[i] + (field(values[i + 1], 1, 6) ^ 32) - 32;
    }
}

/// Ends that are stored with the brighter one first have twice the precision near grey ("blue contraction").
Endpoints in_color(const Endpoint& from, const Endpoint& to) {
    if (to[0] + to[1] + to[2] >= from[0] + from[1] + from[2]) return {from, to};
    const auto contract = [](const Endpoint& end) {
        return Endpoint{(end[0] + end[2]) >> 1, (end[1] + end[2]) >> 1, end[2], end[3]};
    };
    return {contract(to), contract(from)};
}

constexpr int value_count(int format) { return 2 * (format / 4 + 1); }

/// `format` is what the specification calls the colour endpoint mode. The results may lie outside 0 to 255.
Endpoints endpoints_of(int format, std::span<int> stored) {
    if (format == 5 || format == 9 || format == 13) add_offsets(stored);
    std::array<int, 8> v;
    v.fill(255);
    std::ranges::copy(stored, v.begin());
    if (format == 1) {
        v[0] = v[0] >> 2 | (v[1] & 0xc0);
        v[1] = v[0] + (v[1] & 0x3f);
    }
    switch (format) {
        case 0:
        case 1:
        case 4:
        case 5:
            return {{{v[0], v[0], v[0], v[2]}, {v[1], v[1], v[1], v[3]}}};
        case 6:
        case 10:
            return {{{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, v[4]}, {v[0], v[1], v[2], v[5]}}};
        case 8:
        case 9:
        case 12:
        case 13:
            return in_color({v[0], v[2], v[4], v[6]}, {v[1], v[3], v[5], v[7]});
        default: {
            Endpoints hdr;
            for (Endpoint& end : hdr) std::ranges::copy(astc::error_color, end.begin());
            return hdr;
        }
    }
}

/// What lies between the block's mode and its weights.
struct Colors {
    astc::Partition partition{};
    std::array<Endpoints, 4> endpoints{};
    int second_plane_channel = -1;
};

std::optional<Colors> read_colors(const BlockBits& bits, const WeightGrid& grid) {
    BitReader reader = reader_at(bits, 11);
    const int subsets = reader.take(2) + 1;
    if (subsets == 4 && grid.planes == 2) return std::nullopt;
    Colors colors;
    if (subsets > 1) colors.partition = astc::partition(subsets, reader.take(10));
    const int size_class = subsets > 1 ? reader.take(2) : 0;
    std::array<int, 4> formats;
    formats.fill(reader.take(4));
    int end = 128 - grid.bits();
    if (size_class != 0) {
        // The subsets' formats differ, and the rest of their bits lie just under the weights.
        end -= 3 * subsets - 4;
        const int code = formats[0] | reader_at(bits, end).take(3 * subsets - 4) << 4;
        for (int s = 0; s < subsets; ++s) {
            formats[s] = (size_class - 1 + field(code, s)) << 2 | field(code, subsets + 2 * s, 2);
        }
    }
    if (grid.planes == 2) {
        end -= 2;
        colors.second_plane_channel = reader_at(bits, end).take(2);
    }
    int count = 0;
    for (int s = 0; s < subsets; ++s) count += value_count(formats[s]);
    const int range = astc::finest_range(count, end - (subsets > 1 ? 29 : 17));
    if (count > most_endpoint_values || range < astc::least_endpoint_range) return std::nullopt;

    std::array<int, most_endpoint_values> values;
    std::span<int> rest = std::span(values).first(count);
    read_sequence(reader, astc::ranges[range], astc::endpoint_values[range].data(), rest);
    for (int s = 0; s < subsets; ++s) {
        colors.endpoints[s] = endpoints_of(formats[s], rest.first(value_count(formats[s])));
        rest = rest.subspan(value_count(formats[s]));
        for (Endpoint& endpoint : colors.endpoints[s]) {
            for (int& value : endpoint) value = std::clamp(value, 0, 255);
        }
    }
    return colors;
}

}  // namespace

Tile decode_astc(const std::uint8_t* block) {
    BlockBits bits;
    std::memcpy(bits.data(), block, sizeof bits);
    const int mode = BitReader(bits).take(11);
    if (field(mode, 0, 9) == 0x1fc) return decode_solid(bits);
    const auto grid = weight_grid(mode);
    const auto colors = grid ? read_colors(bits, *grid) : std::nullopt;
    if (!grid || !colors) return filled(astc::error_color);

    const auto weights = read_weights(bits, *grid);
    Tile tile;
    for (int i = 0; i < 16; ++i) {
        const auto& [from, to] = colors->endpoints[colors->partition[i]];
        for (int c = 0; c < 4; ++c) {
            // Exactly the sRGB decode mode. The linear mode gives more bits, and this is the nearest byte to those.
            const int weight = weights[c == colors->second_plane_channel ? 1 : 0][i];
            tile[i][c] = (from[c] * (64 - weight) + to[c] * weight + 32) >> 6;
        }
    }
    return tile;
}

}  // namespace tw::blocks
