#include "image/resample_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tw {
namespace {

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

/// The window around one output pixel, in source pixels.
struct Window {
    double center = 0;
    double unit = 1;   ///< An output pixel's width, or a source pixel's if that is more.
    double lobes = 0;  ///< Half a lobe stands for the box.

    [[nodiscard]] bool is_box() const { return lobes <= 0.5; }

    [[nodiscard]] Reach reach() const {
        // A box counts every pixel that it touches; the Lanczos window, those whose centres it holds.
        const double radius = lobes * unit + (is_box() ? 0.5 : 0) - 1e-9;
        return {static_cast<int>(std::ceil(center - 0.5 - radius)),
                static_cast<int>(std::floor(center - 0.5 + radius)) + 1};
    }

    [[nodiscard]] double weight(int pixel) const {
        if (is_box()) return std::min(pixel + 1.0, center + unit / 2) - std::max<double>(pixel, center - unit / 2);
        const double x = (pixel + 0.5 - center) / unit;
        return sinc(x) * sinc(x / lobes);
    }
};

}  // namespace

Axis::Axis(int source_size, int output_size, Filter filter, bool wrap) {
    const double ratio = static_cast<double>(source_size) / output_size;
    const bool whole_ratio = source_size % output_size == 0;
    double previous_lobes = 0;
    for (int output = 0; output < output_size; ++output) {
        Window window{(output + 0.5) * ratio, std::max(ratio, 1.0), filter == Filter::box || ratio == 1 ? 0.5 : 3};
        // A window narrows near an edge, since one that is cut off on one side shifts and tints the border.
        if (!wrap && ratio > 1) window.lobes = std::min({window.lobes, output + 0.5, output_size - output - 0.5});
        Reach reach = window.reach();
        if (!wrap) reach = {std::max(reach.first, 0), std::min(reach.end, source_size)};

        if (whole_ratio && window.lobes == previous_lobes) {
            taps_.push_back({reach, taps_.back().offset});
            continue;
        }
        previous_lobes = window.lobes;
        taps_.push_back({reach, weights_.size()});
        std::vector<double> weights;
        for (int pixel = reach.first; pixel < reach.end; ++pixel) weights.push_back(window.weight(pixel));
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (const double weight : weights) weights_.push_back(static_cast<float>(weight / total));
    }
}

Reach Axis::reach(int first_output, int count) const {
    Reach all = reach(first_output);
    for (int output = first_output + 1; output < first_output + count; ++output) {
        all = {std::min(all.first, reach(output).first), std::max(all.end, reach(output).end)};
    }
    return all;
}

}  // namespace tw
