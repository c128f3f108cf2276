#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tw {

/// Compares the keys of an animation track, to within a tolerance. It refers to the times and the values.
class Keyframes {
public:
    /// There is at least one time, and the same number of values for each. A rotation is x, y, z and w, and its
    /// `tolerance` is in radians.
    Keyframes(std::span<const float> times, std::span<const float> values, bool is_rotation, double tolerance)
        : times_(times),
          values_(values),
          width_(values.size() / times.size()),
          is_rotation_(is_rotation),
          tolerance_(tolerance) {}

    [[nodiscard]] std::span<const float> at(std::size_t key) const { return values_.subspan(key * width_, width_); }
    [[nodiscard]] bool are_same(std::span<const float> a, std::span<const float> b);
    /// Whether every key has this value.
    [[nodiscard]] bool stays_at(std::span<const float> value);
    /// The keys from which linear interpolation gives back the others. The first and the last are among them.
    [[nodiscard]] std::vector<std::size_t> needed_keys();

private:
    const std::vector<double>& change(std::span<const float> from, std::span<const float> to);
    std::size_t reach(std::size_t start);

    std::span<const float> times_;
    std::span<const float> values_;
    std::size_t width_;
    bool is_rotation_;
    double tolerance_;
    std::vector<double> change_;
};

}  // namespace tw
