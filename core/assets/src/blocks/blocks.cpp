#include <tickwork/assets/blocks.hpp>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>
#include <cstring>
#include <functional>
#include <vector>

#include <tickwork/platform/machine.hpp>

#include "blocks/codecs.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

struct CodecFacts {
    std::string_view name;
    std::size_t block_size;  ///< Or a pixel's, if it has no blocks and so no `decode`.
    int color_channels;
    bool has_alpha;
    blocks::Tile (*decode)(const std::uint8_t*);
};

const CodecFacts& facts_of(Codec codec) {
    static constexpr std::array<CodecFacts, 8> facts{{
        {"BC1", 8, 3, true, blocks::decode_bc1},
        {"BC3", 16, 3, true, blocks::decode_bc3},
        {"BC4", 8, 1, false, blocks::decode_bc4},
        {"BC5", 16, 2, false, blocks::decode_bc5},
        {"BC7", 16, 3, true, blocks::decode_bc7},
        {"RGBA8", 4, 3, true, nullptr},
        {"R16", 2, 1, false, nullptr},
        {"RGBA16", 8, 3, true, nullptr},
    }};
    return facts[static_cast<std::size_t>(codec)];
}

/// The channels of a codec with 16 bits in each, or else 0.
int wide_channels(Codec codec) {
    if (codec == Codec::r16) return 1;
    return codec == Codec::rgba16 ? 4 : 0;
}

int blocks_in(int pixels) { return (pixels + 3) / 4; }

/// Rows of pixels. `top` is a multiple of 4.
struct Band {
    int top;
    int height;
};

/// Splits an image into bands that each take under a few milliseconds.
void for_bands(ImageSize size, Work& work, const std::function<void(Band)>& body) {
    constexpr int band_blocks = 2048;
    const int height = 4 * std::max(band_blocks / blocks_in(size.width), 1);
    const int count = (size.height + height - 1) / height;
    work.for_range(count, [&](std::size_t index) {
        const int top = static_cast<int>(index) * height;
        body({top, std::min(height, size.height - top)});
        work.progress(static_cast<double>(index + 1) / count);
    });
}

/// Where a band starts in an encoded image.
std::size_t offset_of(Band band, const EncodedImage& encoded) {
    return encoded_size(encoded.codec(), {encoded.size().width, band.top});
}

Image cut_band(const Image& image, Band band) {
    Image part(image.width(), band.height, image.channels(), image.depth());
    std::memcpy(part.row(0), image.row(band.top), part.bytes().size());
    return part;
}

/// Gives the rows of one band as 8-bit RGBA.
class BandReader {
public:
    BandReader(const Image& image, Band band) : image_(&image), top_(band.top) {
        if (image.depth() == 8 && image.channels() >= 3) return;
        Work serial;
        converted_ = to_rgba8(cut_band(image, band), serial);
        image_ = &converted_;
        top_ = 0;
    }

    /// `y` counts from the band's top.
    void read(int y, std::uint32_t* pixels) const {
        const std::uint8_t* row = image_->row(top_ + y);
        if (image_->channels() == 3) return blocks::rgb_to_rgba(row, pixels, image_->width());
        std::memcpy(pixels, row, image_->row_size());
    }

private:
    const Image* image_;
    int top_;
    Image converted_;
};

void encode_row(Codec codec, const CompressOptions& options, const blocks::BlockRow& row) {
    switch (codec) {
        case Codec::bc1:
            return blocks::encode_bc1(row, static_cast<int>(std::ceil(options.alpha_cutoff * 255)));
        case Codec::bc3:
            return blocks::encode_bc3(row);
        case Codec::bc4:
            return blocks::encode_bc4(row);
        case Codec::bc5:
            return blocks::encode_bc5(row);
        default:
            return blocks::encode_bc7(row, options.alpha_is_opacity);
    }
}

/// Lays the band's rows of blocks end to end, so that a narrow image fills the encoders' lanes too.
/// A block that reaches past the image repeats its last column and row.
void compress_band(const Image& image, Band band, const CompressOptions& options, EncodedImage& encoded) {
    const int padded_width = 4 * blocks_in(image.width());
    const int count = blocks_in(image.width()) * blocks_in(band.height);
    const std::size_t room = (count + blocks::group_blocks - 1) / blocks::group_blocks * blocks::group_blocks;
    const std::size_t stride = 4 * room;
    const auto pixels = std::make_unique_for_overwrite<std::uint32_t[]>(4 * stride);
    const auto output = std::make_unique_for_overwrite<std::uint32_t[]>(4 * room);

    const BandReader reader(image, band);
    for (int y = 0; y < 4 * blocks_in(band.height); ++y) {
        std::uint32_t* row = &pixels[y % 4 * stride + y / 4 * padded_width];
        reader.read(std::min(y, band.height - 1), row);
        std::fill(row + image.width(), row + padded_width, row[image.width() - 1]);
    }
    for (int y = 0; y < 4; ++y) std::fill_n(pixels.get() + y * stride + 4 * count, 4 * (room - count), 0);

    encode_row(encoded.codec(), options, {pixels.get(), stride, count, output.get()});
    std::memcpy(&encoded.bytes()[offset_of(band, encoded)], output.get(), count * facts_of(encoded.codec()).block_size);
}

void copy_band(const Image& image, Band band, EncodedImage& encoded) {
    const BandReader reader(image, band);
    auto* pixels = reinterpret_cast<std::uint32_t*>(&encoded.bytes()[offset_of(band, encoded)]);
    for (int y = 0; y < band.height; ++y) reader.read(y, pixels + y * image.width());
}

void copy_wide_band(const Image& image, Band band, EncodedImage& encoded) {
    Work serial;
    const Image wide = convert_pixels(cut_band(image, band), wide_channels(encoded.codec()), 16, serial);
    std::ranges::copy(wide.bytes(), &encoded.bytes()[offset_of(band, encoded)]);
}

/// Gives a band of a 16-bit codec as RGBA of this depth.
void read_wide_band(const EncodedImage& encoded, Band band, int depth, std::uint8_t* rgba) {
    Image wide(encoded.size().width, band.height, wide_channels(encoded.codec()), 16);
    std::memcpy(wide.row(0), &encoded.bytes()[offset_of(band, encoded)], wide.bytes().size());
    Work serial;
    const Image converted = convert_pixels(wide, 4, depth, serial);
    std::ranges::copy(converted.bytes(), rgba);
}

void decompress_band(const EncodedImage& encoded, Band band, std::uint8_t* rgba) {
    if (wide_channels(encoded.codec()) > 0) return read_wide_band(encoded, band, 8, rgba);
    const CodecFacts& facts = facts_of(encoded.codec());
    const int width = encoded.size().width;
    const std::uint8_t* block = &encoded.bytes()[offset_of(band, encoded)];
    if (encoded.codec() == Codec::rgba8) {
        std::copy_n(block, 4 * width * band.height, rgba);
        return;
    }
    for (int top = 0; top < band.height; top += 4) {
        for (int left = 0; left < width; left += 4, block += facts.block_size) {
            const blocks::Tile tile = facts.decode(block);
            for (int y = 0; y < std::min(4, band.height - top); ++y) {
                std::memcpy(rgba + 4 * ((top + y) * width + left), &tile[4 * y], 4 * std::min(4, width - left));
            }
        }
    }
}

}  // namespace

std::string_view codec_name(Codec codec) { return facts_of(codec).name; }

bool has_blocks(Codec codec) { return facts_of(codec).decode != nullptr; }

std::size_t encoded_size(Codec codec, ImageSize size) {
    if (!has_blocks(codec)) return facts_of(codec).block_size * size.width * size.height;
    return facts_of(codec).block_size * blocks_in(size.width) * blocks_in(size.height);
}

EncodedImage::EncodedImage(Codec codec, ImageSize size)
    : codec_(codec), size_(size), bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(encoded_size(codec, size))) {
    prefer_huge_pages(bytes());
}

EncodedImage compress(const Image& image, Codec codec, const CompressOptions& options, Work& work) {
    EncodedImage encoded(codec, image.size());
    for_bands(image.size(), work, [&](Band band) {
        if (wide_channels(codec) > 0) return copy_wide_band(image, band, encoded);
        if (codec == Codec::rgba8) return copy_band(image, band, encoded);
        compress_band(image, band, options, encoded);
    });
    return encoded;
}

Image decompress(const EncodedImage& encoded, Work& work) {
    Image image(encoded.size().width, encoded.size().height, 4, wide_channels(encoded.codec()) > 0 ? 16 : 8);
    for_bands(image.size(), work, [&](Band band) {
        if (image.depth() == 16) return read_wide_band(encoded, band, 16, image.row(band.top));
        decompress_band(encoded, band, image.row(band.top));
    });
    return image;
}

void rebuild_normal_z(Image& normals, Work& work) {
    assert(normals.channels() == 4 && normals.depth() == 8 && "pass what decompress returned");
    for_pixels(normals, work, [](auto* pixel) {
        const float x = pixel[0] / 127.5F - 1;
        const float y = pixel[1] / 127.5F - 1;
        pixel[2] = static_cast<std::uint8_t>(128 + 127.5F * std::sqrt(std::max(1 - x * x - y * y, 0.0F)));
    });
}

double measure_psnr(const Image& source, const EncodedImage& encoded, Work& work) {
    assert(source.size() == encoded.size() && "compare an image with its own encoding");
    const CodecFacts& facts = facts_of(encoded.codec());
    const int channels = facts.has_alpha && !is_opaque(source, work) ? 4 : facts.color_channels;
    const int width = source.width();
    std::atomic<std::uint64_t> total = 0;
    for_bands(source.size(), work, [&](Band band) {
        std::vector<std::uint8_t> decoded(4 * width * band.height);
        decompress_band(encoded, band, decoded.data());
        const BandReader reader(source, band);
        std::vector<std::uint32_t> row(width);
        std::uint64_t squares = 0;
        for (int y = 0; y < band.height; ++y) {
            reader.read(y, row.data());
            for (int x = 0; x < width; ++x) {
                for (int c = 0; c < channels; ++c) {
                    const int miss = decoded[4 * (y * width + x) + c] - static_cast<int>(row[x] >> 8 * c & 255);
                    squares += miss * miss;
                }
            }
        }
        total += squares;
    });
    if (total == 0) return INFINITY;
    return 10 * std::log10(255.0 * 255 * channels * width * source.height() / static_cast<double>(total));
}

}  // namespace tw
