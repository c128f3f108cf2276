#include "thin_keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw {
namespace {

class Keys {
public:
    explicit Keys(const Track& track) : track_(track), width_(track.values.size() / track.times.size()) {
        if (track.path != Track::Path::translation && track.path != Track::Path::scale) return;
        // Lengths and scales are in no fixed unit, so the error allowed goes by the track's own size.
        float largest = 0;
        for (const float value : track.values) largest = std::max(largest, std::abs(value));
        tolerance_ = 1e-5 * largest;
    }

    [[nodiscard]] std::span<const float> at(std::size_t key) const {
        return std::span(track_.values).subspan(key * width_, width_);
    }

    /// The change between two values, in terms that interpolation changes at a steady rate.
    const std::vector<double>& change(std::span<const float> from, std::span<const float> to) {
        change_.clear();
        if (track_.path != Track::Path::rotation) {
            for (std::size_t part = 0; part < width_; ++part) change_.push_back(double{to[part]} - from[part]);
            return change_;
        }
        const Quat turn = Quat(from[3], -from[0], -from[1], -from[2]) * Quat(to[3], to[0], to[1], to[2]);
        const double sine = Vec3(turn.x, turn.y, turn.z).Length();
        const double factor = sine > 0 ? std::copysign(2 * std::atan2(sine, std::abs(turn.w)) / sine, turn.w) : 0;
        change_.assign({turn.x * factor, turn.y * factor, turn.z * factor});
        return change_;
    }

    bool are_same(std::span<const float> a, std::span<const float> b) {
        return std::ranges::all_of(change(a, b), [&](double part) { return std::abs(part) <= tolerance_; });
    }

    /// The keys at which the value jumps, or nothing if it ever changes gradually.
    std::vector<std::size_t> steps(double jump) {
        std::vector<std::size_t> kept{0};
        for (std::size_t key = 1; key < track_.times.size(); ++key) {
            const bool has_changed = !are_same(at(kept.back()), at(key));
            if (has_changed && track_.times[key] - track_.times[key - 1] > 1.5 * jump) return {};
            if (has_changed || key + 1 == track_.times.size()) kept.push_back(key);
        }
        return kept;
    }

    /// The farthest key that a straight line from `start` can go to, while it passes near all between.
    std::size_t reach(std::size_t start) {
        std::vector<double> low(width_, -std::numeric_limits<double>::infinity());
        std::vector<double> high(width_, std::numeric_limits<double>::infinity());
        for (std::size_t key = start + 1; key < track_.times.size(); ++key) {
            const double time = double{track_.times[key]} - track_.times[start];
            const std::vector<double>& parts = change(at(start), at(key));
            // Near half a turn, which way round a rotation goes is in doubt.
            const bool is_wide = track_.path == Track::Path::rotation && std::hypot(parts[0], parts[1], parts[2]) > 2;
            if (is_wide && key > start + 1) return key - 1;
            for (std::size_t part = 0; part < parts.size(); ++part) {
                if (parts[part] / time < low[part] || parts[part] / time > high[part]) return key - 1;
                low[part] = std::max(low[part], (parts[part] - tolerance_) / time);
                high[part] = std::min(high[part], (parts[part] + tolerance_) / time);
            }
        }
        return track_.times.size() - 1;
    }

private:
    const Track& track_;
    std::size_t width_;
    /// In radians, for a rotation.
    double tolerance_ = 1e-4;
    std::vector<double> change_;
};

}  // namespace

void thin_keys(Track& track, double jump) {
    Keys keys(track);
    std::vector<std::size_t> kept = keys.steps(jump);
    track.stepped = !kept.empty() && !stays_at(track, keys.at(0));
    if (kept.empty()) kept.push_back(0);
    while (kept.back() + 1 < track.times.size()) kept.push_back(keys.reach(kept.back()));

    std::vector<float> times;
    std::vector<float> values;
    for (const std::size_t key : kept) {
        times.push_back(track.times[key]);
        values.insert(values.end(), keys.at(key).begin(), keys.at(key).end());
    }
    track.times = std::move(times);
    track.values = std::move(values);
}

bool stays_at(const Track& track, std::span<const float> value) {
    Keys keys(track);
    for (std::size_t key = 0; key < track.times.size(); ++key) {
        if (!keys.are_same(value, keys.at(key))) return false;
    }
    return true;
}

}  // namespace tw
