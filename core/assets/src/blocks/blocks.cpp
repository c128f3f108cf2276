#include <tickwork/assets/blocks.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include <tickwork/platform/machine.hpp>

#include "blocks/codec_table.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

using blocks::Band;
using blocks::facts_of;

/// A band takes under a few milliseconds.
int band_height(ImageSize size) {
    constexpr int band_blocks = 2048;
    return 4 * std::max(band_blocks / ((size.width + 3) / 4), 1);
}

void for_bands(ImageSize size, Work& work, const std::function<void(Band)>& body) {
    const int height = band_height(size);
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

/// The mean of `miss(source value, decoded value)`, over the channels that the codec stores. Both are of type `T`.
template <class T, class F>
double mean_miss(const Image& source, const EncodedImage& encoded, ImageSample type, Work& work, F miss) {
    assert(source.size() == encoded.size() && "compare an image with its own encoding");
    const blocks::CodecFacts& facts = facts_of(encoded.codec());
    const int channels = facts.channels == 4 && is_opaque(source, work) ? 3 : facts.channels;
    const int width = source.width();
    std::vector<double> totals(source.height() / band_height(source.size()) + 1);
    for_bands(source.size(), work, [&](Band band) {
        Work serial;
        Image decoded(width, band.height, 4, facts.sample_type);
        facts.decode(&encoded.bytes()[offset_of(band, encoded)], decoded, {0, band.height});
        const Image after = convert_pixels(decoded, 4, type, serial);
        const Image before = convert_pixels(crop(source, {0, band.top, width, band.height}, serial), 4, type, serial);
        double total = 0;
        for (int i = 0; i < 4 * width * band.height; i += 4) {
            for (int c = 0; c < channels; ++c) total += miss(before.values<T>(0)[i + c], after.values<T>(0)[i + c]);
        }
        totals[band.top / band_height(source.size())] = total;
    });
    return std::accumulate(totals.begin(), totals.end(), 0.0) / channels / width / source.height();
}

}  // namespace

std::string_view codec_name(Codec codec) { return facts_of(codec).name; }

bool has_blocks(Codec codec) { return facts_of(codec).block_side > 1; }

int channels_of(Codec codec) { return facts_of(codec).channels; }

ImageSample sample_type_of(Codec codec) { return facts_of(codec).sample_type; }

bool can_be_srgb(Codec codec) { return channels_of(codec) == 4 && sample_type_of(codec) == ImageSample::uint8; }

bool can_compress(Codec codec) { return facts_of(codec).encode != nullptr; }

std::size_t encoded_size(Codec codec, ImageSize size) {
    const auto blocks_in = [side = facts_of(codec).block_side](int pixels) { return (pixels + side - 1) / side; };
    return facts_of(codec).block_size * blocks_in(size.width) * blocks_in(size.height);
}

EncodedImage::EncodedImage(Codec codec, ImageSize size)
    : codec_(codec), size_(size), bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(encoded_size(codec, size))) {
    prefer_huge_pages(bytes());
}

EncodedImage compress(const Image& image, Codec codec, const CompressOptions& options, Work& work) {
    assert(can_compress(codec) && "this codec is only read");
    EncodedImage encoded(codec, image.size());
    for_bands(image.size(), work, [&](Band band) {
        facts_of(codec).encode(image, band, options, &encoded.bytes()[offset_of(band, encoded)]);
    });
    return encoded;
}

Image decompress(const EncodedImage& encoded, Work& work) {
    const blocks::CodecFacts& facts = facts_of(encoded.codec());
    Image image(encoded.size().width, encoded.size().height, 4, facts.sample_type);
    for_bands(image.size(), work,
              [&](Band band) { facts.decode(&encoded.bytes()[offset_of(band, encoded)], image, band); });
    return image;
}

void rebuild_normal_z(Image& normals, Work& work) {
    assert(normals.channels() >= 3 && "pass what decompress returned");
    for_pixels(normals, work, []<class T>(T* pixel) {
        const float x = 2 * convert_sample<float>(pixel[0]) - 1;
        const float y = 2 * convert_sample<float>(pixel[1]) - 1;
        pixel[2] = convert_sample<T>(0.5F + 0.5F * std::sqrt(std::max(1 - x * x - y * y, 0.0F)));
    });
}

double measure_psnr(const Image& source, const EncodedImage& encoded, Work& work) {
    const double mean_square = mean_miss<std::uint8_t>(source, encoded, ImageSample::uint8, work,
                                                       [](int a, int b) { return (a - b) * (a - b); });
    return mean_square == 0 ? INFINITY : 10 * std::log10(255.0 * 255 / mean_square);
}

double measure_log_error(const Image& source, const EncodedImage& encoded, Work& work) {
    const auto lifted = [](float value) { return std::clamp(value, 0.0F, largest_half) + 0.01F; };
    return mean_miss<float>(source, encoded, ImageSample::float32, work,
                            [&](float a, float b) { return std::abs(std::log2(lifted(a) / lifted(b))); });
}

}  // namespace tw
