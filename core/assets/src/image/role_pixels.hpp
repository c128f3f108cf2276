#pragma once

#include <array>

#include <tickwork/assets/image.hpp>

namespace tw {

/// What a grid of an image's pixels shows. Black and clear ones are padding, and are left out.
/// A share is from 0 to 1. Red, green and blue count as the x, y and z of a vector, from -1 to 1.
struct PixelSurvey {
    double clear_share = 0;  ///< Of all pixels.
    double unit_share = 0;   ///< Those within 0.1 of unit length.
    double front_share = 0;  ///< Those with z above -0.05.
    std::array<double, 3> mean{};
    std::array<double, 3> deviation{};
    double correlation = 0;             ///< Of x and y, without its sign.
    double channel_difference = 0;      ///< The mean gap between a pixel's highest and lowest value, of 255.
    std::array<double, 3> low_share{};  ///< Those at 0 in each channel, or nearly.
    std::array<double, 3> high_share{};
    /// Floats that aren't grey and go well above white, as only light does.
    bool is_bright = false;
    /// Floats that neither light nor normals can be: many are well below 0, or have an alpha beyond 0 to 1.
    bool is_signed_data = false;

    [[nodiscard]] bool is_grey() const;
    /// Part of it is clear, as around a sprite.
    [[nodiscard]] bool is_cut_out() const;
    [[nodiscard]] bool is_one_color() const;
    /// It isn't grey, and one channel is 0 throughout, or 255: what an exporter leaves in one that it doesn't use.
    [[nodiscard]] bool has_unused_channel() const;
    /// Mostly unoccluded in red, and either metal or not in blue.
    [[nodiscard]] bool is_occlusion_roughness_metal() const;
    /// The x and y of normals, with nothing in blue.
    [[nodiscard]] bool is_two_channel_normals() const;
    /// Enough like tangent-space normals that no name is needed.
    [[nodiscard]] bool is_surely_normals() const;
    /// Enough like normals to bear out a name, which few pictures are.
    [[nodiscard]] bool is_likely_normals() const;
    /// Enough like normals to bear out a material or a technical name. Many a blue picture is too.
    [[nodiscard]] bool may_be_normals() const;
};

[[nodiscard]] PixelSurvey survey_pixels(const Image& image);

/// Whether it is floats that are unit vectors as they stand, from -1 to 1. The survey counts those as encoded.
[[nodiscard]] bool holds_signed_normals(const Image& image);

}  // namespace tw
