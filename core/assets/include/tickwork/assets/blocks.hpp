#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// How a GPU stores a texture. The compressed ones work in blocks of 4×4 pixels.
enum class Codec : std::uint8_t {
    bc1,          ///< RGB, and an alpha that is on or off. 4 bits a pixel.
    bc2,          ///< RGBA with 16 levels of alpha. It is only read.
    bc3,          ///< RGBA. 8 bits a pixel.
    bc4,          ///< Red alone. 4 bits a pixel.
    bc5,          ///< Red and green. 8 bits a pixel.
    bc6h,         ///< RGB half floats from 0 up, for light. 8 bits a pixel.
    bc6h_signed,  ///< The same with a sign. It is only read.
    bc7,          ///< RGBA, much closer to the source than BC3. 8 bits a pixel.
    astc,         ///< RGBA for phones, in ASTC's smallest blocks. 8 bits a pixel.
    uastc,        ///< RGBA that a loader turns into the blocks of any GPU, with Basis Universal. 8 bits a pixel.
    rgba8,
    r16,  ///< Red alone, uncompressed.
    rgba16,
    rgba16f,  ///< Half floats.
    r32f,
    rgba32f,  ///< Keep this one last.
};

inline constexpr std::size_t codec_count = static_cast<std::size_t>(Codec::rgba32f) + 1;

/// A codec of half floats clamps what lies beyond this.
inline constexpr float largest_half = 65504;

[[nodiscard]] bool has_blocks(Codec codec);
[[nodiscard]] bool can_compress(Codec codec);
[[nodiscard]] bool can_be_srgb(Codec codec);

/// From 1, for red alone, to 4, for RGBA.
[[nodiscard]] int channels_of(Codec codec);

/// The type that holds its values.
[[nodiscard]] ImageSample sample_type_of(Codec codec);

/// "BC1", "RGBA8" and so on.
[[nodiscard]] std::string_view codec_name(Codec codec);

/// The bytes that an image takes. A block that the image only partly fills counts whole.
[[nodiscard]] std::size_t encoded_size(Codec codec, ImageSize size);

/// One image as a GPU takes it: rows of blocks from the top. Move-only, like `Image`.
class EncodedImage {
public:
    /// Leaves the bytes unset.
    EncodedImage(Codec codec, ImageSize size);

    [[nodiscard]] Codec codec() const { return codec_; }
    [[nodiscard]] ImageSize size() const { return size_; }
    [[nodiscard]] std::span<std::uint8_t> bytes() { return {bytes_.get(), encoded_size(codec_, size_)}; }
    [[nodiscard]] Bytes bytes() const { return {bytes_.get(), encoded_size(codec_, size_)}; }

private:
    Codec codec_;
    ImageSize size_;
    std::unique_ptr<std::uint8_t[]> bytes_;
};

struct CompressOptions {
    /// BC1 keeps a pixel whose alpha, from 0 to 1, is at least this. The others become transparent black.
    double alpha_cutoff = 0.5;
    /// Whether alpha is how much shows, as in colour. BC7, ASTC and UASTC then keep every alpha of 0 and of 255, as BC3
    /// always does.
    bool alpha_is_opacity = true;
};

/// Takes an image of any size, channels and sample type. The bytes are the same on every processor and with any number
/// of workers. All channels count alike, also under zero alpha. A block that is all opaque stays so.
[[nodiscard]] EncodedImage compress(const Image& image, Codec codec, const CompressOptions& options, Work& work);

/// Returns RGBA in the codec's sample type. Any bytes are valid. Red alone comes back as grey, and BC5 with a blue of
/// 0.
[[nodiscard]] Image decompress(const EncodedImage& encoded, Work& work);

/// Sets the blue of a normal map from its red and green, as a shader does after reading BC5.
void rebuild_normal_z(Image& normals, Work& work);

/// The peak signal-to-noise ratio of `encoded` against its source, in dB, over the channels that the codec stores.
/// Alpha counts only if the source has transparency. A perfect copy gives infinity.
[[nodiscard]] double measure_psnr(const Image& source, const EncodedImage& encoded, Work& work);

/// The same for floats: the mean error in log2(value + 0.01). An error of 0.01 is about 0.7 % of a value.
[[nodiscard]] double measure_log_error(const Image& source, const EncodedImage& encoded, Work& work);

}  // namespace tw
