#include "thin_keys.hpp"

#include <algorithm>
#include <cmath>

#include <tickwork/assets/keyframes.hpp>

namespace tw {
namespace {

Keyframes keys_of(const Track& track) {
    const bool is_rotation = track.path == Track::Path::rotation;
    if (is_rotation || track.path == Track::Path::weights) return {track.times, track.values, is_rotation, 1e-4};
    // Lengths and scales are in no fixed unit, so the error allowed goes by the track's own size.
    float largest = 0;
    for (const float value : track.values) largest = std::max(largest, std::abs(value));
    return {track.times, track.values, false, 1e-5 * largest};
}

/// The keys at which the value jumps, or nothing if it ever changes gradually.
std::vector<std::size_t> find_steps(const Track& track, Keyframes& keys, double jump) {
    std::vector<std::size_t> kept{0};
    for (std::size_t key = 1; key < track.times.size(); ++key) {
        const bool has_changed = !keys.are_same(keys.at(kept.back()), keys.at(key));
        if (has_changed && track.times[key] - track.times[key - 1] > 1.5 * jump) return {};
        if (has_changed || key + 1 == track.times.size()) kept.push_back(key);
    }
    return kept;
}

}  // namespace

void thin_keys(Track& track, double jump) {
    Keyframes keys = keys_of(track);
    std::vector<std::size_t> kept = find_steps(track, keys, jump);
    track.stepped = !kept.empty() && !keys.stays_at(keys.at(0));
    if (kept.empty()) kept = keys.needed_keys();

    std::vector<float> times;
    std::vector<float> values;
    for (const std::size_t key : kept) {
        times.push_back(track.times[key]);
        values.insert(values.end(), keys.at(key).begin(), keys.at(key).end());
    }
    track.times = std::move(times);
    track.values = std::move(values);
}

bool stays_at(const Track& track, std::span<const float> value) { return keys_of(track).stays_at(value); }

}  // namespace tw
