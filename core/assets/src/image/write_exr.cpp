// The library's encoder writes its chunks one at a time. Here they are compressed on any idle worker.

#include <Imath/half.h>
#include <OpenEXR/openexr.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <new>
#include <string>
#include <vector>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/light.hpp>

namespace tw {
namespace {

constexpr int chunk_rows = 16;
constexpr int zip_level = 4;

void append_little(std::string& bytes, std::uint64_t number, int size = 4) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(number >> 8 * i);
}

std::string numbers(std::initializer_list<std::uint32_t> values) {
    std::string bytes;
    for (const std::uint32_t value : values) append_little(bytes, value);
    return bytes;
}

/// A file lists its channels by name, which is the reverse of their order in an image.
std::string make_header(const Image& image, bool half) {
    std::string channels;
    for (const char name : std::string_view(image.channels() < 3 ? "AY" : "ABGR").substr(image.has_alpha() ? 0 : 1)) {
        channels += std::string{name, '\0'} + numbers({half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT, 0, 1, 1});
    }
    const std::string window = numbers({0, 0, image.width() - 1U, image.height() - 1U});
    const std::string one = numbers({std::bit_cast<std::uint32_t>(1.0F)});
    std::string header = "v/1\x01" + numbers({2});
    const auto add = [&](const std::string& name, const char* type, const std::string& value) {
        header += name + '\0' + type + '\0' + numbers({static_cast<std::uint32_t>(value.size())}) + value;
    };
    add("channels", "chlist", channels + '\0');
    add("compression", "compression", {static_cast<char>(EXR_COMPRESSION_ZIP)});
    add("dataWindow", "box2i", window);
    add("displayWindow", "box2i", window);
    add("lineOrder", "lineOrder", {static_cast<char>(EXR_LINEORDER_INCREASING_Y)});
    add("pixelAspectRatio", "float", one);
    add("screenWindowCenter", "v2f", numbers({0, 0}));
    add("screenWindowWidth", "float", one);
    return header + '\0';
}

/// Each row holds one channel after the other.
std::vector<std::uint8_t> pack_rows(const Image& image, int top, int bottom, const ExrOptions& options) {
    const int size = options.half ? 2 : 4;
    const int last = image.channels() - 1;
    std::vector<std::uint8_t> bytes(image.row_size() / sizeof(float) * size * (bottom - top));
    std::uint8_t* to = bytes.data();
    for (int y = top; y < bottom; ++y) {
        for (int c = last; c >= 0; --c) {
            const bool multiplies = options.premultiply && image.has_alpha() && c != last;
            for (const auto* pixel = image.values<float>(y); pixel != image.values<float>(y + 1); pixel += last + 1) {
                const float value = multiplies ? pixel[c] * pixel[last] : pixel[c];
                const std::uint32_t bits = options.half
                                               ? imath_float_to_half(std::clamp<float>(value, -HALF_MAX, HALF_MAX))
                                               : std::bit_cast<std::uint32_t>(value);
                *to++ = static_cast<std::uint8_t>(bits);
                *to++ = static_cast<std::uint8_t>(bits >> 8);
                if (options.half) continue;
                *to++ = static_cast<std::uint8_t>(bits >> 16);
                *to++ = static_cast<std::uint8_t>(bits >> 24);
            }
        }
    }
    return bytes;
}

/// The even bytes and then the odd ones, each as its difference from the one before, deflated.
/// What that doesn't shrink is stored as it is.
std::vector<std::uint8_t> compress_rows(std::vector<std::uint8_t> bytes, const Work& work) {
    std::vector<std::uint8_t> differences(bytes.size());
    std::uint8_t* to = differences.data();
    std::uint8_t previous = 128;
    for (const std::size_t first : {0, 1}) {
        for (std::size_t i = first; i < bytes.size(); i += 2) {
            *to++ = static_cast<std::uint8_t>(bytes[i] - previous + 128);
            previous = bytes[i];
        }
    }
    work.check();
    std::vector<std::uint8_t> packed(exr_compress_max_buffer_size(bytes.size()));
    std::size_t size = 0;
    if (exr_compress_buffer(nullptr, zip_level, differences.data(), differences.size(), packed.data(), packed.size(),
                            &size) != EXR_ERR_SUCCESS) {
        throw std::bad_alloc();
    }
    packed.resize(size);
    return std::move(size < bytes.size() ? packed : bytes);
}

bool holds_only_halves(const Image& image, Work& work) {
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        const auto is_half = [](float value) { return imath_half_to_float(imath_float_to_half(value)) == value; };
        if (!std::all_of(image.values<float>(y), image.values<float>(y + 1), is_half)) return false;
    }
    return true;
}

}  // namespace

ExrOptions exr_options_for(const Texture& texture, Work& work) {
    const ValueRange range = color_range(texture.image, work);
    const float largest = std::max(range.most, -range.least);
    // Below this, the darker parts of a picture would fall where halves lose their precision.
    constexpr float dimmest = 1.0F / 64;
    const ImageInfo& source = texture.info;
    const bool is_coarse = source.is_half || source.sample_type == ImageSample::uint8 ||
                           (source.sample_type == ImageSample::uint16 && texture.role == Role::color);
    return {.half = (is_coarse && largest >= dimmest && largest <= HALF_MAX) || holds_only_halves(texture.image, work),
            .premultiply = texture.alpha_is_opacity};
}

void write_exr(const Image& image, const ExrOptions& options, Sink& sink, Work& work) {
    assert(image.is_float() && "make floats of it first, with to_light or convert_pixels");
    const std::size_t count = (image.height() + chunk_rows - 1) / chunk_rows;
    sink.write(make_header(image, options.half));
    const std::uint64_t table_start = sink.size();
    sink.write(std::string(8 * count, '\0'));
    std::string table;
    for (std::size_t done = 0; done < count;) {
        std::vector<std::vector<std::uint8_t>> chunks(std::min(count - done, 4 * work.threads()));
        work.for_range(chunks.size(), [&](std::size_t index) {
            const int top = static_cast<int>(done + index) * chunk_rows;
            chunks[index] =
                compress_rows(pack_rows(image, top, std::min(top + chunk_rows, image.height()), options), work);
        });
        for (const std::vector<std::uint8_t>& chunk : chunks) {
            work.check();
            append_little(table, sink.size(), 8);
            sink.write(
                numbers({static_cast<std::uint32_t>(done++ * chunk_rows), static_cast<std::uint32_t>(chunk.size())}));
            sink.write(chunk);
        }
        work.progress(static_cast<double>(done) / static_cast<double>(count));
    }
    sink.overwrite(table_start, to_bytes(table));
}

}  // namespace tw
