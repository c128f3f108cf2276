#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <tickwork/assets/model_fbx.hpp>

namespace tw::fbx {

/// Times that are closer than this many seconds are the same.
inline constexpr double same_time = 2e-5;

[[nodiscard]] double ticks_per_second(const File& file);

/// An "AnimationCurve": one number over time, which is in seconds.
class Curve {
public:
    enum class Interpolation : std::uint8_t { hold, hold_next, linear, cubic };

    /// One side of a key.
    struct Tangent {
        double slope = 0;
        /// How far it reaches, as a share of the time to the neighbouring key.
        double weight = 1.0 / 3;
    };

    struct Key {
        double time = 0;
        double value = 0;
        /// How it leads to the next key.
        Interpolation interpolation = Interpolation::linear;
        Tangent left;
        Tangent right;
    };

    /// Throws `Unreadable` if it is damaged, or has a kind of key that isn't evaluated.
    Curve(const File& file, const Object& curve);

    [[nodiscard]] std::span<const Key> keys() const { return keys_; }
    /// There must be a key.
    [[nodiscard]] double at(double time) const;

private:
    struct Extrapolation {
        char type = 'C';
        /// Negative for no end.
        std::int64_t repeats = -1;
    };

    [[nodiscard]] double between_keys(double time) const;
    [[nodiscard]] double beyond_keys(double time, bool is_before) const;

    std::vector<Key> keys_;
    Extrapolation before_;
    Extrapolation after_;
};

}  // namespace tw::fbx
