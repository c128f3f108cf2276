#include <tickwork/assets/resample.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "image/pixels.hpp"
#include "image/resample_band.hpp"
#include "image/resample_floats.hpp"

namespace tw {
namespace {

/// The source pixel under the centre of an output pixel.
int nearest(int output, int output_size, int source_size) {
    return static_cast<int>((2 * std::int64_t{output} + 1) * source_size / (2 * output_size));
}

void copy_nearest(const Image& source, Image& output, Work& work) {
    const std::size_t size = source.pixel_size();
    std::vector<std::size_t> offsets(output.width());
    for (int x = 0; x < output.width(); ++x) offsets[x] = nearest(x, output.width(), source.width()) * size;
    for_strips(output, work, [&](int top, int bottom) {
        std::uint8_t* to = output.row(top);
        for (int y = top; y < bottom; ++y) {
            const std::uint8_t* row = source.row(nearest(y, output.height(), source.height()));
            for (const std::size_t offset : offsets) to = std::copy_n(row + offset, size, to);
        }
    });
}

/// For each alpha value, and one more, the pixels that have at least that much.
std::vector<std::int64_t> count_alpha_at_least(const Image& image, Work& work) {
    std::vector<std::int64_t> counts(max_sample(image) + 2);
    for (int y = 0; y < image.height(); ++y) {
        work.check();
        for (int x = 0; x < image.width(); ++x) ++counts[sample(image, x, y, image.channels() - 1)];
    }
    for (std::size_t alpha = counts.size() - 1; alpha > 0; --alpha) counts[alpha - 1] += counts[alpha];
    return counts;
}

unsigned least_alpha_shown(const Image& image, double cutoff) {
    return static_cast<unsigned>(std::ceil(std::clamp(cutoff, 0.0, 1.0) * max_sample(image) - 1e-6));
}

}  // namespace

Image resize(const Image& image, ImageSize size, const ResizeOptions& options, Work& work) {
    Image output(size.width, size.height, image.channels(), image.sample_type());
    if (options.filter == Filter::nearest || size == image.size()) {
        copy_nearest(image, output, work);
        return output;
    }
    if (image.is_float()) {
        resample_floats(image, output, options, work);
        return output;
    }
    const Resampling job{image,
                         output,
                         options.role,
                         options.alpha_is_opacity,
                         Axis(image.width(), size.width, options.filter, options.wrap),
                         Axis(image.height(), size.height, options.filter, options.wrap)};
    work.for_range((size.height + band_height - 1) / band_height, [&](std::size_t band) {
        const int top = static_cast<int>(band) * band_height;
        work.progress(static_cast<double>(top) / size.height);
        resample_band(job, top, work);
    });
    return output;
}

ImageSize fit_within(ImageSize size, int max_side) {
    const int longest = std::max(size.width, size.height);
    if (longest <= max_side) return size;
    const auto shrink = [&](std::int64_t side) {
        return std::max(1, static_cast<int>((side * max_side + longest / 2) / longest));
    };
    return {shrink(size.width), shrink(size.height)};
}

Cutout measure_cutout(const Image& image, double cutoff, Work& work) {
    if (!image.has_alpha()) return {.cutoff = cutoff};
    const std::vector<std::int64_t> counts = count_alpha_at_least(image, work);
    return {cutoff, static_cast<double>(counts[least_alpha_shown(image, cutoff)]) / static_cast<double>(counts[0])};
}

void restore_cutout(Image& image, const Cutout& cutout, Work& work) {
    const unsigned cutoff = least_alpha_shown(image, cutout.cutoff);
    if (!image.has_alpha() || cutoff == 0) return;
    const std::vector<std::int64_t> counts = count_alpha_at_least(image, work);
    const auto miss = [&](unsigned edge) {
        const double wanted = cutout.coverage * static_cast<double>(counts[0]);
        return std::pair(std::abs(static_cast<double>(counts[edge]) - wanted),
                         std::max(edge, cutoff) - std::min(edge, cutoff));
    };
    unsigned edge = cutoff;
    for (unsigned candidate = 1; candidate < counts.size(); ++candidate) {
        if (miss(candidate) < miss(edge)) edge = candidate;
    }

    // Moves the best edge to the cutoff, while clear stays clear and solid stays solid.
    const unsigned solid = max_sample(image);
    std::vector<std::uint16_t> moved(solid + 1, solid);
    for (unsigned alpha = 0; alpha < std::max(edge, solid); ++alpha) {
        moved[alpha] =
            alpha < edge ? alpha * cutoff / edge : cutoff + (alpha - edge) * (solid - cutoff) / (solid - edge);
    }
    for_pixels(image, work, [&, last = image.channels() - 1]<class T>(T* pixel) {
        using Whole = WholeSample<T>;
        pixel[last] = convert_sample<T>(static_cast<Whole>(moved[convert_sample<Whole>(pixel[last])]));
    });
}

Image next_mip(const Image& level, Role role, const MipOptions& options, Work& work) {
    const ImageSize size{std::max(level.width() / 2, 1), std::max(level.height() / 2, 1)};
    Image mip =
        resize(level, size, {.role = role, .wrap = options.wrap, .alpha_is_opacity = options.alpha_is_opacity}, work);
    if (options.cutout) restore_cutout(mip, *options.cutout, work);
    return mip;
}

}  // namespace tw
