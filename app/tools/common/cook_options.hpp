#pragma once

#include <optional>

#include <tickwork/assets/gpu_texture.hpp>

namespace tw {

/// The longest side that Direct3D loads.
inline constexpr int max_texture_side = 16384;

/// How an image reaches a size that it must have.
enum class Fit { stretch, pad };

struct CookOptions {
    std::optional<Codec> codec;
    std::optional<TextureFile> container;
    bool no_mips = false;
    int max_size = max_texture_side;
    bool power_of_two = false;
    Fit fit = Fit::stretch;
    bool cube = false;
    std::optional<Role> role;
    bool flip_green = false;
    std::optional<double> alpha_cutoff;
    bool premultiply = false;
    bool no_srgb = false;
    bool wrap = false;
    bool measure = false;

    [[nodiscard]] TextureFile file() const {
        return container.value_or(!codec || can_hold(TextureFile::dds, *codec) ? TextureFile::dds : TextureFile::ktx2);
    }
    /// A cube's faces meet at their edges, so they can't be padded.
    [[nodiscard]] bool pads() const { return fit == Fit::pad && !cube; }
};

}  // namespace tw
