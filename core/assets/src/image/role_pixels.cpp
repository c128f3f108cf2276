#include "image/role_pixels.hpp"

#include <algorithm>
#include <cmath>

#include "image/pixels.hpp"

namespace tw {
namespace {

/// Lossy formats leave a value this far from 0 or 255.
constexpr double noise = 4;
/// A channel that varies less than this, on the scale of -1 to 1, is flat.
constexpr double flat = 0.01;

/// Red, green, blue and alpha, from 0 to 255.
using Values = std::array<double, 4>;

Values values_at(const Image& image, int x, int y) {
    const double scale = 255.0 / max_sample(image);
    Values values{};
    for (int c = 0; c < 3; ++c) values[c] = sample(image, x, y, image.channels() < 3 ? 0 : c) * scale;
    values[3] = image.has_alpha() ? sample(image, x, y, image.channels() - 1) * scale : 255;
    return values;
}

/// Calls `body(x, y)` for about 10,000 pixels.
template <class F>
void for_grid(const Image& image, F body) {
    // Odd steps, so that the grid doesn't fall in with a pattern that repeats at a power of two.
    const int step_x = image.width() / 96 | 1;
    const int step_y = image.height() / 96 | 1;
    for (int y = step_y / 2; y < image.height(); y += step_y) {
        for (int x = step_x / 2; x < image.width(); x += step_x) body(x, y);
    }
}

bool has_float_colors(const Image& image) { return image.is_float() && image.channels() >= 3; }

std::array<double, 3> floats_at(const Image& image, int x, int y) {
    const float* pixel = image.values<float>(y) + x * image.channels();
    return {pixel[0], pixel[1], pixel[2]};
}

bool is_often_out_of_range(const Image& image) {
    if (!image.is_float()) return false;
    const int colors = image.channels() - (image.has_alpha() ? 1 : 0);
    int balance = 0;
    for_grid(image, [&](int x, int y) {
        const float* pixel = image.values<float>(y) + x * image.channels();
        const auto [lowest, highest] = std::ranges::minmax(std::span(pixel, colors));
        // A colour outside sRGB's gamut has a negative channel too, but a much smaller one.
        const bool is_negative = lowest < -0.01F && -lowest > highest / 2;
        balance += is_negative || (image.has_alpha() && std::abs(pixel[colors] - 0.5F) > 0.6F) ? 19 : -1;
    });
    return balance > 0;
}

bool is_bright(const Image& image) {
    if (!has_float_colors(image)) return false;
    bool is_tinted = false;
    double brightest = 0;
    for_grid(image, [&](int x, int y) {
        const auto [lowest, highest] = std::ranges::minmax(floats_at(image, x, y));
        is_tinted |= highest - lowest > 0.002 + 0.05 * std::abs(highest);
        brightest = std::max(brightest, highest);
    });
    return is_tinted && brightest > 1.25;
}

class Sums {
public:
    void add(const Values& values) {
        const auto [lowest, highest] = std::minmax({values[0], values[1], values[2]});
        if (highest <= noise) return;
        ++count_;
        sums_.channel_difference += highest - lowest;
        std::array<double, 3> vector{};
        double square = 0;
        for (int c = 0; c < 3; ++c) {
            vector[c] = values[c] / 127.5 - 1;
            sums_.mean[c] += vector[c];
            sums_.deviation[c] += vector[c] * vector[c];
            square += vector[c] * vector[c];
            sums_.low_share[c] += values[c] <= noise ? 1 : 0;
            sums_.high_share[c] += values[c] >= 255 - noise ? 1 : 0;
        }
        sums_.correlation += vector[0] * vector[1];
        sums_.unit_share += square >= 0.9 * 0.9 && square <= 1.1 * 1.1 ? 1 : 0;
        sums_.front_share += vector[2] > -0.05 ? 1 : 0;
    }

    [[nodiscard]] PixelSurvey averages() const {
        PixelSurvey survey = sums_;
        const double count = std::max(count_, 1);
        for (double* sum : {&survey.unit_share, &survey.front_share, &survey.channel_difference}) *sum /= count;
        for (int c = 0; c < 3; ++c) {
            for (auto* sum : {&survey.mean, &survey.deviation, &survey.low_share, &survey.high_share})
                (*sum)[c] /= count;
            survey.deviation[c] = std::sqrt(std::max(survey.deviation[c] - survey.mean[c] * survey.mean[c], 0.0));
        }
        const double covariance = sums_.correlation / count - survey.mean[0] * survey.mean[1];
        const bool both_vary = std::min(survey.deviation[0], survey.deviation[1]) >= flat;
        survey.correlation = both_vary ? std::abs(covariance) / (survey.deviation[0] * survey.deviation[1]) : 0;
        return survey;
    }

private:
    PixelSurvey sums_;
    int count_ = 0;
};

/// How far the mean vector leans from straight out.
double lean(const PixelSurvey& pixels) { return std::max(std::abs(pixels.mean[0]), std::abs(pixels.mean[1])); }

}  // namespace

bool holds_signed_normals(const Image& image) {
    if (!has_float_colors(image)) return false;
    bool has_negative = false;
    int balance = 0;
    for_grid(image, [&](int x, int y) {
        const auto vector = floats_at(image, x, y);
        const double length = std::hypot(vector[0], vector[1], vector[2]);
        has_negative |= std::ranges::min(vector) < -0.01;
        if (length > 0) balance += std::abs(length - 1) < 0.03 ? 1 : -3;
    });
    return has_negative && balance > 0;
}

PixelSurvey survey_pixels(const Image& image) {
    const bool is_signed = holds_signed_normals(image);
    Sums visible;
    Sums hidden;
    int all = 0;
    int clear = 0;
    for_grid(image, [&](int x, int y) {
        Values values = values_at(image, x, y);
        if (is_signed && floats_at(image, x, y) != std::array<double, 3>{}) {
            std::ranges::transform(floats_at(image, x, y), values.begin(),
                                   [](double value) { return (value + 1) * 127.5; });
        }
        ++all;
        clear += values[3] == 0 ? 1 : 0;
        (values[3] == 0 ? hidden : visible).add(values);
    });
    // Where nothing shows, alpha is just an unused channel.
    PixelSurvey survey = (clear == all ? hidden : visible).averages();
    survey.clear_share = static_cast<double>(clear) / all;
    survey.is_bright = is_bright(image);
    survey.is_signed_data = !is_signed && is_often_out_of_range(image);
    return survey;
}

bool PixelSurvey::is_grey() const { return channel_difference <= 3; }
bool PixelSurvey::is_cut_out() const { return clear_share > 0.02 && clear_share < 1; }
bool PixelSurvey::is_one_color() const { return std::ranges::max(deviation) < flat; }

bool PixelSurvey::has_unused_channel() const {
    return !is_grey() && std::max(std::ranges::max(low_share), std::ranges::max(high_share)) >= 0.9;
}

bool PixelSurvey::is_occlusion_roughness_metal() const {
    return !is_grey() && mean[0] > 0.4 && low_share[2] + high_share[2] >= 0.7;
}

bool PixelSurvey::is_two_channel_normals() const { return low_share[2] >= 0.95 && lean(*this) <= 0.1; }

bool PixelSurvey::is_surely_normals() const {
    // Of all plain colours, only the one that points straight out.
    if (is_one_color()) return lean(*this) <= 0.02 && mean[2] >= 0.98 && !is_cut_out();
    if (unit_share >= 0.9 && lean(*this) <= 0.1 && mean[2] >= 0.75 && correlation < 0.7) return true;
    // Lossy formats and painting spoil the lengths, but not the balance.
    return unit_share >= 0.6 && lean(*this) <= 0.04 && mean[2] >= 0.75 && front_share >= 0.98 && correlation < 0.4;
}

bool PixelSurvey::is_likely_normals() const {
    if (is_surely_normals()) return true;
    // In a picture, shading moves red and green together.
    const bool is_shaded = correlation >= 0.9;
    if (lean(*this) <= 0.1 && mean[2] >= 0.4 && front_share >= 0.95) return !is_shaded || unit_share >= 0.9;
    if (unit_share < 0.9 || is_shaded) return false;
    // Unit vectors that lean, or that point every way, as in object space.
    const double spread = std::min(deviation[0], deviation[1]);
    if (spread >= 0.25 && correlation < 0.5) return true;
    return spread >= 0.04 && lean(*this) <= 0.25 && mean[2] >= 0.6 && !is_cut_out();
}

bool PixelSurvey::may_be_normals() const {
    if (is_grey()) return false;
    return is_likely_normals() || unit_share >= 0.9 || (lean(*this) <= 0.3 && mean[2] >= 0.3 && front_share >= 0.75);
}

}  // namespace tw
