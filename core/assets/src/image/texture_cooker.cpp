#include <tickwork/assets/texture_cooker.hpp>

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

#include <tickwork/assets/hidden_color.hpp>
#include <tickwork/assets/premultiply.hpp>

#include "image/pixels.hpp"

namespace tw {
namespace {

/// Zeroes the last `cleared_channels` of each pixel that it adds.
Image pad(const Image& image, ImageSize size, int cleared_channels, Work& work) {
    Image padded(size.width, size.height, image.channels(), image.sample_type());
    const std::size_t pixel_size = image.pixel_size();
    const std::size_t cleared = cleared_channels * sample_size(image.sample_type());
    for_strips(padded, work, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) {
            const std::uint8_t* const row = image.row(std::min(y, image.height() - 1));
            std::memcpy(padded.row(y), row, image.row_size());
            for (int x = y < image.height() ? image.width() : 0; x < size.width; ++x) {
                std::uint8_t* const pixel = padded.row(y) + x * pixel_size;
                std::memcpy(pixel, row + std::min(x, image.width() - 1) * pixel_size, pixel_size);
                std::memset(pixel + pixel_size - cleared, 0, cleared);
            }
        }
    });
    return padded;
}

}  // namespace

MipOptions prepare_top_level(Image& face, ImageSize size, const CookSettings& settings, Work& work) {
    MipOptions mips{.wrap = settings.wrap, .alpha_is_opacity = settings.alpha_is_opacity};
    const bool has_opacity = settings.alpha_is_opacity && !is_opaque(face, work);
    const auto measure = [&] {
        if (has_opacity && settings.alpha_cutoff) mips.cutout = measure_cutout(face, *settings.alpha_cutoff, work);
    };
    if (has_opacity) fill_hidden_color(face, work);
    measure();
    if (face.size() != size) {
        const ResizeOptions how{.role = settings.role, .wrap = mips.wrap, .alpha_is_opacity = mips.alpha_is_opacity};
        face = resize(face, size, how, work);
        if (mips.cutout) restore_cutout(face, *mips.cutout, work);
    }
    if (settings.padded_size.value_or(size) != size) {
        int cleared_channels = has_opacity ? 1 : 0;
        if (settings.is_premultiplied && !is_opaque(face, work)) cleared_channels = face.channels();
        face = pad(face, settings.padded_size.value_or(size), cleared_channels, work);
        measure();
    }
    return mips;
}

TextureCooker::TextureCooker(std::vector<Image> faces, ImageSize top_size, const CookSettings& settings, Work& work)
    : settings_(settings), faces_(std::move(faces)) {
    assert((faces_.size() == 1 || faces_.size() == 6) && "pass one image, or a cube's faces");
    settings_.alpha_is_opacity = settings.alpha_is_opacity && settings.role == Role::color;
    texture_.is_cube = faces_.size() == 6;
    texture_.srgb = settings.tag_srgb && settings.role == Role::color && can_be_srgb(settings.codec);
    settings_.wrap = settings.wrap && !texture_.is_cube;
    for (Image& face : faces_) mips_.push_back(prepare_top_level(face, top_size, settings_, work));
    // BC1 blackens what it cuts out, which only colour can bear.
    const bool keeps_alpha =
        settings.codec == Codec::bc1 ? settings_.alpha_is_opacity : channels_of(settings.codec) == 4;
    texture_.has_alpha = keeps_alpha && std::ranges::any_of(faces_, [&](auto& face) { return !is_opaque(face, work); });
    texture_.is_premultiplied =
        keeps_alpha && (settings.is_premultiplied || (settings.premultiply && settings_.alpha_is_opacity));
}

void TextureCooker::add_level(Work& work) {
    assert(!has_all_levels() && "there is no level below 1×1");
    const CompressOptions how{.alpha_cutoff = settings_.alpha_is_opacity ? settings_.alpha_cutoff.value_or(0.5) : 0,
                              .alpha_is_opacity = settings_.alpha_is_opacity};
    GpuTexture::Level level;
    for (std::size_t index = 0; index < faces_.size(); ++index) {
        Image& face = faces_[index];
        if (!texture_.levels.empty()) face = next_mip(face, settings_.role, mips_[index], work);
        level.push_back(multiplies() ? compress(premultiplied(face, texture_.srgb, work), settings_.codec, how, work)
                                     : compress(face, settings_.codec, how, work));
    }
    texture_.levels.push_back(std::move(level));
}

bool TextureCooker::has_all_levels() const {
    return !texture_.levels.empty() && faces_.front().size() == ImageSize{1, 1};
}

double TextureCooker::measure_last_level(Measure measure, Work& work) const {
    double total = 0;
    for (std::size_t index = 0; index < faces_.size(); ++index) {
        const EncodedImage& encoded = texture_.levels.back()[index];
        total += multiplies() ? measure(premultiplied(faces_[index], texture_.srgb, work), encoded, work)
                              : measure(faces_[index], encoded, work);
    }
    return total / static_cast<double>(faces_.size());
}

bool TextureCooker::multiplies() const {
    // BC1's alpha is 0 or 1, and its transparent pixels are black, so it is premultiplied as it is.
    return texture_.is_premultiplied && !settings_.is_premultiplied && texture_.has_alpha &&
           settings_.codec != Codec::bc1;
}

}  // namespace tw
