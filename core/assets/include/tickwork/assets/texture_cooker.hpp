#pragma once

#include <optional>
#include <vector>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/resample.hpp>

namespace tw {

struct CookSettings {
    Codec codec = Codec::bc7;
    Role role = Role::color;
    /// Tags colour as sRGB, where the codec can be.
    bool tag_srgb = true;
    bool premultiply = false;
    /// The source is so already, as `Texture::is_premultiplied` says.
    bool is_premultiplied = false;
    /// These two are as in `ResizeOptions`.
    bool wrap = false;
    bool alpha_is_opacity = true;
    /// The threshold of an alpha test. Every level of a colour texture then covers as much as its source.
    std::optional<double> alpha_cutoff;
    /// Extends the top level to this size, on the right and below. The padding repeats the last column and row. It is
    /// clear if the image has transparency.
    std::optional<ImageSize> padded_size;
};

/// Fills in an image's hidden colour, resizes it and pads it, as the cooker does first. Gives what its mips need.
MipOptions prepare_top_level(Image& face, ImageSize size, const CookSettings& settings, Work& work);

/// Turns an image, or the six faces of a cube, into a texture, one mip level at a time.
class TextureCooker {
public:
    /// Colour is sRGB for a codec of integers, and linear light for one of floats. `top_size` is that of the top level.
    TextureCooker(std::vector<Image> faces, ImageSize top_size, const CookSettings& settings, Work& work);

    /// Adds the top level, or else the next smaller one.
    void add_level(Work& work);
    [[nodiscard]] bool has_all_levels() const;

    /// The mean of `measure`, such as `measure_psnr`, over the faces of the last level added.
    using Measure = double (*)(const Image&, const EncodedImage&, Work&);
    [[nodiscard]] double measure_last_level(Measure measure, Work& work) const;

    [[nodiscard]] const GpuTexture& texture() const { return texture_; }

private:
    [[nodiscard]] bool multiplies() const;

    CookSettings settings_;
    std::vector<Image> faces_;
    std::vector<MipOptions> mips_;
    GpuTexture texture_;
};

}  // namespace tw
