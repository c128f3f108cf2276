#pragma once

#include <optional>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// The writers store no profile, gamma or time, and give the same bytes with any number of workers.
// An image that the format can't hold is a `std::runtime_error` with the cause.

namespace tw {

/// Keeps the image's channels and sample type, which is an integer.
void write_png(const Image& image, Sink& sink, Work& work);

/// Writes 8 bits a channel, and at most 16,383 pixels a side. `quality` is 1 to 100. Without it the file is
/// lossless, also under zero alpha. With it, chroma is halved, which mixes the channels.
/// The encoder may go seconds without noticing a cancel.
void write_webp(const Image& image, std::optional<int> quality, Sink& sink, Work& work);

/// Writes 8 bits a channel. `quality` is 1 to 100. Alpha is dropped, so `flatten` colour first.
/// Colour below quality 90 has its chroma halved. Data and normals are stored as RGB, each channel by itself.
void write_jpeg(const Image& image, Role role, int quality, Sink& sink, Work& work);

struct ExrOptions {
    /// Floats of 16 bits, not 32. Values beyond their range are clamped.
    bool half = false;
    /// Multiplies colour by alpha, as the format expects of a picture.
    bool premultiply = false;
};

/// For a texture of floats. It chooses halves where they are exact, and within their range for colour, and for data
/// whose file was no finer.
[[nodiscard]] ExrOptions exr_options_for(const Texture& texture, Work& work);

/// Writes a float image as scan lines with ZIP compression. Grey is the channel Y.
void write_exr(const Image& image, const ExrOptions& options, Sink& sink, Work& work);

}  // namespace tw
