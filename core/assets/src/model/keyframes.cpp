#include <tickwork/assets/keyframes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scene/vectors.hpp"

namespace tw {

/// The change between two values, in terms that interpolation changes at a steady rate.
const std::vector<double>& Keyframes::change(std::span<const float> from, std::span<const float> to) {
    change_.clear();
    if (!is_rotation_) {
        for (std::size_t part = 0; part < width_; ++part) change_.push_back(double{to[part]} - from[part]);
        return change_;
    }
    // The inverse of one quaternion, times the other.
    const scene::Vec3d a{-from[0], -from[1], -from[2]};
    const scene::Vec3d b{to[0], to[1], to[2]};
    const scene::Vec3d axis = b * from[3] + a * to[3] + cross(a, b);
    const double cosine = double{from[3]} * to[3] - dot(a, b);
    const double sine = std::sqrt(dot(axis, axis));
    const double factor = sine > 0 ? std::copysign(2 * std::atan2(sine, std::abs(cosine)) / sine, cosine) : 0;
    change_.assign({axis.x * factor, axis.y * factor, axis.z * factor});
    return change_;
}

bool Keyframes::are_same(std::span<const float> a, std::span<const float> b) {
    return std::ranges::all_of(change(a, b), [&](double part) { return std::abs(part) <= tolerance_; });
}

bool Keyframes::stays_at(std::span<const float> value) {
    for (std::size_t key = 0; key < times_.size(); ++key) {
        if (!are_same(value, at(key))) return false;
    }
    return true;
}

/// The farthest key that a straight line from `start` can go to, while it passes near all between.
std::size_t Keyframes::reach(std::size_t start) {
    std::vector<double> low(width_, -std::numeric_limits<double>::infinity());
    std::vector<double> high(width_, std::numeric_limits<double>::infinity());
    for (std::size_t key = start + 1; key < times_.size(); ++key) {
        const double time = double{times_[key]} - times_[start];
        const std::vector<double>& parts = change(at(start), at(key));
        // Near half a turn, which way round a rotation goes is in doubt.
        const bool is_wide = is_rotation_ && std::hypot(parts[0], parts[1], parts[2]) > 2;
        if (is_wide && key > start + 1) return key - 1;
        for (std::size_t part = 0; part < parts.size(); ++part) {
            if (parts[part] / time < low[part] || parts[part] / time > high[part]) return key - 1;
            low[part] = std::max(low[part], (parts[part] - tolerance_) / time);
            high[part] = std::min(high[part], (parts[part] + tolerance_) / time);
        }
    }
    return times_.size() - 1;
}

std::vector<std::size_t> Keyframes::needed_keys() {
    std::vector<std::size_t> kept{0};
    while (kept.back() + 1 < times_.size()) kept.push_back(reach(kept.back()));
    return kept;
}

}  // namespace tw
