#include <tickwork/assets/codec_choice.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <set>
#include <string_view>

#include <tickwork/assets/light.hpp>

#include "image/pixels.hpp"

namespace tw {
namespace {

/// Up to this many pixels, an image is stored whole rather than resampled to whole blocks.
constexpr int small_image = 256 * 256;
/// The same for pixel art, which resampling ruins at any size.
constexpr int pixel_art_sheet = 1024 * 1024;
/// Up to this many pixels, pixel art is stored whole if compression would change it.
constexpr int small_pixel_art = 128 * 128;
constexpr std::size_t pixel_art_colors = 64;

/// Lossy formats tint a grey map a little, so this is more lenient than `is_grey`.
bool holds_one_map(const Image& image, Work& work) {
    if (image.channels() < 3) return true;
    const std::uint64_t step = max_sample(image) / 255;
    std::uint64_t total = 0;
    int widest = 0;
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for_row_pixels(image, y, y + 1, [&]<class T>(const T* pixel) {
            const T spread = std::max({pixel[0], pixel[1], pixel[2]}) - std::min({pixel[0], pixel[1], pixel[2]});
            const int gap = convert_sample<WholeSample<T>>(spread);
            total += gap;
            widest = std::max(widest, gap);
        });
        if (widest > static_cast<int>(16 * step)) return false;
    }
    return total <= 3 * step * image.width() * image.height();
}

bool is_pixel_art(const Texture& texture, Work& work) {
    if (texture.role != Role::color) return false;
    const Image& image = texture.image;
    std::set<std::string_view> colors;
    for (int y = 0; y < image.height() && colors.size() <= pixel_art_colors; ++y) {
        work.check();
        for_row_pixels(image, y, y + 1, [&](const auto* pixel) {
            if (image.has_alpha() && pixel[image.channels() - 1] == 0) return;
            colors.emplace(reinterpret_cast<const char*>(pixel), image.pixel_size());
        });
    }
    return colors.size() <= pixel_art_colors;
}

bool must_be_resampled(const Image& image, Sizing sizing) {
    return sizing == Sizing::kept && (image.width() % 4 != 0 || image.height() % 4 != 0);
}

/// Why the image should stay uncompressed, or empty.
std::string why_kept_whole(const Texture& texture, Sizing sizing, Work& work) {
    if (sizing == Sizing::resampled || texture.image.is_float()) return {};
    const Image& image = texture.image;
    const int pixels = image.width() * image.height();
    if (must_be_resampled(image, sizing)) {
        if (pixels > small_image && (pixels > pixel_art_sheet || !is_pixel_art(texture, work))) return {};
        return "Its sides aren't multiples of 4, so it is RGBA8, which keeps its size and pixels.";
    }
    if (pixels > small_pixel_art || !is_pixel_art(texture, work)) return {};
    if (std::isinf(measure_psnr(image, compress(image, Codec::bc7, {}, work), work))) return {};
    return "It is small and has few colours, so it is RGBA8, which keeps its pixels.";
}

/// For colour, where a value below 0 is only an artefact, and for data that goes beyond 0 to 1.
CodecChoice choose_for_floats(const Texture& texture, Sizing sizing, Work& work) {
    const Image& image = texture.image;
    const bool opaque = is_opaque(image, work);
    if (texture.role != Role::color) {
        const std::string note = "Its values go beyond 0 to 1, so they stay floats.";
        if (opaque && is_grey(image, work)) return {Codec::r32f, note};
        const auto [least, most] = color_range(image, work);
        const bool needs_more = texture.may_be_height || std::max(-least, most) > largest_half;
        return {needs_more ? Codec::rgba32f : Codec::rgba16f, note};
    }
    if (!opaque) return {Codec::rgba16f, "It has transparency, which BC6H can't hold, so it is RGBA16F."};
    if (must_be_resampled(image, sizing) && image.width() * image.height() <= small_image) {
        return {Codec::rgba16f, "Its sides aren't multiples of 4, so it is RGBA16F, which keeps its size."};
    }
    return {Codec::bc6h};
}

struct Normal {
    std::array<float, 3> xyz{};
    float square = 0;

    template <class T>
    explicit Normal(const T* pixel) {
        for (int c = 0; c < 3; ++c) {
            xyz[c] = static_cast<float>(pixel[c]) * (2.0F / full_scale<T>)-1;
            square += xyz[c] * xyz[c];
        }
    }

    /// Padding is mid grey, which is too short, or black or white, which are too long.
    [[nodiscard]] bool is_padding() const { return square < 0.2F * 0.2F || square > 1.3F * 1.3F; }
};

}  // namespace

NormalFlaws measure_normals(const Image& normals, Work& work) {
    if (normals.channels() < 3) return {};
    std::atomic<std::int64_t> vectors = 0;
    std::atomic<std::int64_t> backward = 0;
    std::atomic<std::int64_t> too_short = 0;
    for_strips(normals, work, [&](int top, int bottom) {
        std::array<int, 3> counts{};
        for_row_pixels(normals, top, bottom, [&](const auto* pixel) {
            const Normal normal(pixel);
            if (normal.is_padding()) return;
            ++counts[0];
            // An edge that fades to black padding passes through vectors whose x, y and z are all below 0.
            const bool is_fading = normal.xyz[0] < 0 && std::abs(normal.xyz[0] - normal.xyz[1]) < 0.1F;
            counts[1] += normal.xyz[2] < -0.05F && !is_fading ? 1 : 0;
            counts[2] += normal.square < 0.85F * 0.85F ? 1 : 0;
        });
        vectors += counts[0];
        backward += counts[1];
        too_short += counts[2];
    });
    const auto count = static_cast<double>(std::max<std::int64_t>(vectors, 1));
    return {static_cast<double>(backward) / count, static_cast<double>(too_short) / count};
}

void normalize_normals(Image& normals, Work& work) {
    for_pixels(normals, work, []<class T>(T* pixel) {
        const Normal normal(pixel);
        if (normal.is_padding()) return;
        const float scale = 0.5F / std::sqrt(normal.square);
        for (int c = 0; c < 3; ++c) pixel[c] = convert_sample<T>(normal.xyz[c] * scale + 0.5F);
    });
}

CodecChoice for_old_header(CodecChoice choice, Role role, bool has_alpha) {
    if (choice.codec == Codec::rgba8) return choice;
    if (!has_blocks(choice.codec) && role != Role::color) return {Codec::rgba8};
    return {has_alpha ? Codec::bc3 : Codec::bc1};
}

CodecChoice choose_codec(const Texture& texture, Sizing sizing, Work& work) {
    const Image& image = texture.image;
    if (image.is_float() && (texture.role == Role::color || exceeds_unit_range(image, work))) {
        return choose_for_floats(texture, sizing, work);
    }
    if (texture.may_be_height && image.sample_type() != ImageSample::uint8) {
        const Codec codec = holds_one_map(image, work) && is_opaque(image, work) ? Codec::r16 : Codec::rgba16;
        return {codec, "It is uncompressed, to keep its 16 bits."};
    }
    if (std::string note = why_kept_whole(texture, sizing, work); !note.empty()) {
        return {Codec::rgba8, std::move(note)};
    }
    if (texture.role == Role::data && texture.has_normal_y && is_opaque(image, work)) return {Codec::bc5};
    if (texture.role == Role::color || (texture.role == Role::data && !holds_one_map(image, work))) return {Codec::bc7};
    if (!is_opaque(image, work)) return {Codec::bc7, "Its alpha holds values, so it is BC7, which keeps them."};
    if (texture.role == Role::data) return {Codec::bc4};
    // A few stray pixels aren't worth the precision that BC5 has over BC7.
    constexpr double stray = 0.001;
    if (measure_normals(image, work).backward <= stray) return {Codec::bc5};
    return {Codec::bc7, "Some of its normals face backwards, so it is BC7, which keeps their z."};
}

}  // namespace tw
