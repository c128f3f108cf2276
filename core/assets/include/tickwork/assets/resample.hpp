#pragma once

#include <optional>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/work.hpp>

// Colour is filtered in linear light, weighted by alpha. Data is filtered channel by channel. Normals are filtered
// as vectors and brought back to unit length. The result has the source's channels and sample type, and is the same on
// every processor and with any number of workers.
//
// Floats keep their mean, and each channel stays within the range that it had, so nothing rings around a sun.

namespace tw {

enum class Filter {
    /// For floats, a filter as sharp that has no negative lobes.
    lanczos,
    /// Copies pixels, for pixel art and masks of ids.
    nearest,
    /// Averages the area that a pixel covers. It is the fastest that filters, and it never rings.
    box,
};

struct ResizeOptions {
    Role role = Role::color;
    Filter filter = Filter::lanczos;
    /// Whether the texture tiles, so that each edge is filtered with the opposite one.
    bool wrap = false;
    /// If not, a colour texture's alpha is filtered as data, and doesn't weigh its colour.
    bool alpha_is_opacity = true;
};

/// `size` is 1 to `max_image_side` a side.
[[nodiscard]] Image resize(const Image& image, ImageSize size, const ResizeOptions& options, Work& work);

/// Shrinks a size, keeping its proportions, until neither side is over `max_side`. A side stays at least 1.
[[nodiscard]] ImageSize fit_within(ImageSize size, int max_side);

/// What an alpha test leaves of a texture.
struct Cutout {
    /// A pixel shows if its alpha, from 0 to 1, is at least this.
    double cutoff = 0.5;
    /// The share of pixels that show.
    double coverage = 1;
};

[[nodiscard]] Cutout measure_cutout(const Image& image, double cutoff, Work& work);

/// Scales alpha so that the image covers as nearly as it can what `cutout` does.
void restore_cutout(Image& image, const Cutout& cutout, Work& work);

struct MipOptions {
    /// These two are as in `ResizeOptions`.
    bool wrap = false;
    bool alpha_is_opacity = true;
    /// The top level's cutout, if every level is to keep its coverage.
    std::optional<Cutout> cutout;
};

/// Returns the next smaller mip level: each side halved and rounded down. A side of 1 stays 1.
[[nodiscard]] Image next_mip(const Image& level, Role role, const MipOptions& options, Work& work);

}  // namespace tw
