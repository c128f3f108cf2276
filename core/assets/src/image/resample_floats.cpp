// Lanczos's negative lobes would dig a black ring around a sun, and clamping that ring would add light. So floats are
// filtered with a tent, which is never negative and shares out each pixel in full, and then sharpened by moving light
// from darker pixels to brighter neighbours. That keeps the sum, and it fades out where the contrast is extreme.
// The sums are doubles, which no float can overflow.

#include "image/resample_floats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include <tickwork/assets/light.hpp>

namespace tw {
namespace {

constexpr int band_height = 64;
/// What a fully transparent pixel weighs: nothing beside a visible one, yet a transparent area keeps its colour.
constexpr double least_weight = 1e-60;

struct Tap {
    int pixel = 0;
    double weight = 0;
};

/// How the output's pixels along one axis are made.
class FloatAxis {
public:
    FloatAxis(int source_size, int output_size, const ResizeOptions& options)
        : is_box_(options.filter == Filter::box || source_size == output_size),
          wrap_(options.wrap),
          size_(output_size) {
        const double ratio = static_cast<double>(source_size) / output_size;
        for (int output = 0; output < output_size; ++output) add_taps(output, ratio, source_size);
        if (is_box_) return;
        constexpr double farthest = 8;
        const double tent_radius = std::clamp(1 / ratio, 1.0, farthest);
        distance_ = static_cast<int>(std::max(std::ceil(tent_radius - 0.1), 1.0));
        // Half the filter's variance would undo its blur of the coarsest detail. A little more matches Lanczos.
        const double narrow = std::min(ratio, 1 / ratio);
        const double spread = std::min(tent_radius / distance_, 1.0);
        sharpening_ = 0.65 * (1.0 / 6 + narrow * narrow / 12) * spread * spread;
    }

    [[nodiscard]] std::span<const Tap> taps(int output) const {
        return {taps_.data() + starts_[output], taps_.data() + starts_[output + 1]};
    }
    /// The share of their difference that moves between output pixels `distance()` apart. It is under a sixth.
    [[nodiscard]] double sharpening() const { return sharpening_; }
    [[nodiscard]] int distance() const { return distance_; }
    /// The output pixel that stands for one beyond an edge.
    [[nodiscard]] int inside(int output) const { return folded(output, size_); }

private:
    [[nodiscard]] int folded(int pixel, int size) const {
        const int period = wrap_ ? size : 2 * size;
        pixel = (pixel % period + period) % period;
        return pixel < size ? pixel : period - 1 - pixel;
    }

    /// The filter's area to the left of `x`.
    [[nodiscard]] double area_before(double x) const {
        if (is_box_) return std::clamp(x + 0.5, 0.0, 1.0);
        x = std::clamp(x, -1.0, 1.0);
        return 0.5 + x - x * std::abs(x) / 2;
    }

    /// A weight is the area of the wider pixel's filter that lies over the narrower pixel.
    void add_taps(int output, double ratio, int source_size) {
        const double center = (output + 0.5) * ratio;
        const double wide = std::max(ratio, 1.0);
        const double narrow = std::min(ratio, 1.0);
        double total = 0;
        for (int pixel = static_cast<int>(std::floor(center - wide - 1)); pixel < center + wide + 1; ++pixel) {
            const double offset = pixel + 0.5 - center;
            const double weight = area_before((offset + narrow / 2) / wide) - area_before((offset - narrow / 2) / wide);
            if (weight < 1e-14) continue;
            taps_.push_back({folded(pixel, source_size), weight});
            total += weight;
        }
        for (Tap& tap : std::span(taps_).subspan(starts_.back())) tap.weight /= total;
        starts_.push_back(taps_.size());
    }

    bool is_box_;
    bool wrap_;
    int size_;
    int distance_ = 0;
    double sharpening_ = 0;
    std::vector<Tap> taps_;
    std::vector<std::size_t> starts_{0};
};

struct FloatResampling {
    const Image& source;
    Image& output;
    Role role;
    bool has_opacity;
    FloatAxis across;
    FloatAxis down;
    std::array<ValueRange, 4> ranges;
};

/// The share of a difference that sharpening may use among values from `low` to `high`: all while they are alike, and
/// less as one nears an end of the range. So no move is over 1.25 times the way to that end, and four can't pass it.
double usable_share(double low, double high, double least, double most) {
    const auto positive = [](double value) { return value > 0 ? value : 0; };
    const double low_above = positive(low - least);
    const double high_above = positive(high - least);
    const double low_below = positive(most - low);
    const double high_below = positive(most - high);
    const double sums = (low_above + high_above) * (low_below + high_below);
    const double likeness = 16 * (low_above * high_above) * (low_below * high_below) / (sums * sums + 1e-300);
    return likeness * likeness;
}

/// Normals that cancel out point straight up.
void restore_unit_length(float* normal) {
    const double x = normal[0] - 0.5;
    const double y = normal[1] - 0.5;
    const double z = normal[2] - 0.5;
    const double length = std::sqrt(x * x + y * y + z * z);
    const bool usable = length > 0.005;
    normal[0] = static_cast<float>(usable ? 0.5 + 0.5 * x / length : 0.5);
    normal[1] = static_cast<float>(usable ? 0.5 + 0.5 * y / length : 0.5);
    normal[2] = static_cast<float>(usable ? 0.5 + 0.5 * z / length : 1);
}

/// Makes some rows of the output. Its lines hold one channel after the other.
template <int Channels>
class FloatBand {
public:
    FloatBand(const FloatResampling& job, Work& work)
        : job_(job),
          work_(work),
          width_(job.output.width()),
          margin_(2 * job.across.distance()),
          stride_(width_ + 2 * margin_),
          sums_(static_cast<std::size_t>(job.source.width()) * Channels),
          lines_(4 * job.down.distance() + 1, std::vector<double>(static_cast<std::size_t>(stride_) * Channels)),
          sharp_(width_),
          moves_(stride_) {}

    void fill(int top, int bottom) {
        const int distance = 2 * job_.down.distance();
        for (int y = top - distance; y < bottom + distance; ++y) {
            std::ranges::rotate(lines_, lines_.begin() + 1);
            filter_down(job_.down.inside(y));
            filter_across(lines_.back().data() + margin_);
            if (y - distance >= top) write_row(y - distance);
        }
    }

private:
    static constexpr int alpha = Channels - 1;

    void filter_down(int y) {
        std::ranges::fill(sums_, 0);
        double* const sums = sums_.data();
        const std::size_t count = sums_.size();
        for (const auto [row, weight] : job_.down.taps(y)) {
            work_.check();
            const auto* values = job_.source.template values<float>(row);
            if (!job_.has_opacity) {
                for (std::size_t i = 0; i < count; ++i) sums[i] += weight * values[i];
                continue;
            }
            for (std::size_t i = 0; i < count; i += Channels) {
                const double shown = weight * std::max<double>(values[i + alpha], least_weight);
                for (int c = 0; c < alpha; ++c) sums[i + c] += shown * values[i + c];
                sums[i + alpha] += shown;
            }
        }
    }

    void filter_across(double* line) const {
        for (int x = -margin_; x < width_ + margin_; ++x) {
            std::array<double, Channels> sum{};
            for (const auto [pixel, weight] : job_.across.taps(x >= 0 && x < width_ ? x : job_.across.inside(x))) {
                for (int c = 0; c < Channels; ++c) sum[c] += weight * sums_[pixel * Channels + c];
            }
            for (int c = 0; c < Channels; ++c) {
                line[c * stride_ + x] = job_.has_opacity && c != alpha ? sum[c] / sum[alpha] : sum[c];
            }
        }
    }

    /// Of four runs of pixels that lie side by side, sets `moves_[i]` to what the second takes from the third.
    void find_moves(std::array<const double*, 4> runs, int channel, int count, double sharpening) {
        const auto [before, a, b, after] = runs;
        const auto [lowest, most] = job_.ranges[channel];
        const double least = job_.role == Role::color ? std::max(lowest, 0.0F) : lowest;
        // The eye sees a dip beside a light by its share of the level.
        const double deepest_dip = job_.role == Role::color ? 0.03 : 1;
        double* const moves = moves_.data();
        for (int i = 0; i < count; ++i) {
            const double low = std::min(std::min(before[i], a[i]), std::min(b[i], after[i]));
            const double high = std::max(std::max(before[i], a[i]), std::max(b[i], after[i]));
            const double move = sharpening * (a[i] - b[i]) * usable_share(low, high, least, most);
            const double limit = deepest_dip * std::abs(low - least);
            moves[i] = std::min(std::max(move, -limit), limit);
        }
        if (!job_.has_opacity || channel == alpha) return;
        // A hidden colour must not tint a visible one.
        const int to_alpha = (alpha - channel) * stride_;
        for (int i = 0; i < count; ++i) {
            moves[i] *= std::min(a[i + to_alpha], b[i + to_alpha]) / std::max(a[i + to_alpha], b[i + to_alpha]);
        }
    }

    void sharpen(int channel) {
        const int start = channel * stride_ + margin_;
        const double* const here = lines_[lines_.size() / 2].data() + start;
        std::copy_n(here, width_, sharp_.data());
        if (const int step = job_.across.distance(); step > 0) {
            find_moves({here - 2 * step, here - step, here, here + step}, channel, width_ + step,
                       job_.across.sharpening());
            for (int x = 0; x < width_; ++x) sharp_[x] += moves_[x + step] - moves_[x];
        }
        if (lines_.size() == 1) return;
        for (const int step : {-job_.down.distance(), job_.down.distance()}) {
            const auto line = [&](int steps) { return lines_[lines_.size() / 2 + steps * step].data() + start; };
            find_moves({line(-1), here, line(1), line(2)}, channel, width_, job_.down.sharpening());
            for (int x = 0; x < width_; ++x) sharp_[x] += moves_[x];
        }
    }

    void write_row(int y) {
        auto* const row = job_.output.template values<float>(y);
        for (int c = 0; c < Channels; ++c) {
            sharpen(c);
            const auto [least, most] = job_.ranges[c];
            for (int x = 0; x < width_; ++x) {
                row[x * Channels + c] = static_cast<float>(std::clamp<double>(sharp_[x], least, most));
            }
        }
        if (Channels < 3 || job_.role != Role::normal) return;
        for (int x = 0; x < width_; ++x) restore_unit_length(row + x * Channels);
    }

    const FloatResampling& job_;
    Work& work_;
    int width_;
    int margin_;
    int stride_;
    std::vector<double> sums_;
    /// The filtered rows around the one that is being sharpened.
    std::vector<std::vector<double>> lines_;
    std::vector<double> sharp_;
    std::vector<double> moves_;
};

}  // namespace

void resample_floats(const Image& source, Image& output, const ResizeOptions& options, Work& work) {
    const FloatResampling job{source,
                              output,
                              options.role,
                              options.role == Role::color && options.alpha_is_opacity && source.has_alpha(),
                              FloatAxis(source.width(), output.width(), options),
                              FloatAxis(source.height(), output.height(), options),
                              channel_ranges(source, work)};
    work.for_range((output.height() + band_height - 1) / band_height, [&](std::size_t band) {
        const int top = static_cast<int>(band) * band_height;
        const int bottom = std::min(top + band_height, output.height());
        work.progress(static_cast<double>(top) / output.height());
        if (source.channels() == 1) FloatBand<1>(job, work).fill(top, bottom);
        if (source.channels() == 2) FloatBand<2>(job, work).fill(top, bottom);
        if (source.channels() == 3) FloatBand<3>(job, work).fill(top, bottom);
        if (source.channels() == 4) FloatBand<4>(job, work).fill(top, bottom);
    });
}

}  // namespace tw
