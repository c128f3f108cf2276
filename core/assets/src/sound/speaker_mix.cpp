#include "sound/speaker_mix.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace tw::sound {
namespace {

constexpr std::uint32_t left = 0x1, right = 0x2, centre = 0x4, back_left = 0x10, back_right = 0x20;
constexpr std::uint32_t back_centre = 0x100, side_left = 0x200, side_right = 0x400;
constexpr std::uint32_t backs = back_left | back_right, sides = side_left | side_right;

/// The speakers of 7.1 that stand for one bit of the mask: those on either side of it, or the one below it.
std::uint32_t nearest_speakers(std::uint32_t speaker) {
    constexpr std::array<std::uint32_t, 18> nearest{
        left,      right,      centre,       0x8,  back_left, back_right, left | centre, right | centre, backs,
        side_left, side_right, left | right, left, centre,    right,      back_left,     backs,          back_right};
    return speaker == 0 ? left | right : nearest[std::countr_zero(speaker)];
}

}  // namespace

SpeakerMix::SpeakerMix(const Speakers& speakers, int channels) : inputs_(channels) {
    if (speakers.kind == Speakers::Kind::b_format || speakers.kind == Speakers::Kind::ambisonic) {
        // Two cardioids that face left and right. B-format stores W 3 dB down.
        const bool is_b_format = speakers.kind == Speakers::Kind::b_format;
        const float w = is_b_format ? std::sqrt(0.5F) : 0.5F;
        routes_ = {{0, 0, w}, {0, 1, w}};
        if (const int y = is_b_format ? 2 : 1; y < channels)
            routes_.insert(routes_.end(), {{y, 0, 0.5F}, {y, 1, -0.5F}});
        return;
    }

    std::vector<std::uint32_t> targets;
    std::uint32_t wanted = 0;
    const bool is_6_1 = (speakers.mask & back_centre) != 0 && (speakers.mask & sides) != 0 &&
                        (speakers.mask & ~usual_speakers(7).mask) == 0;
    for (std::uint32_t rest = speakers.mask; std::ssize(targets) < channels; rest &= rest - 1) {
        const std::uint32_t speaker = rest & ~(rest - 1);
        wanted |= targets.emplace_back(is_6_1 && speaker == back_centre ? speaker : nearest_speakers(speaker));
    }
    // A lone pair of surrounds is the same pair by either name.
    if (!is_6_1 && (wanted & backs) == 0) {
        const auto moved = [](std::uint32_t mask) { return (mask & ~sides) | (mask & sides) >> 5; };
        wanted = moved(wanted);
        for (std::uint32_t& target : targets) target = moved(target);
    }
    for (const int count : {8, 7, 6, 4, 2, 1}) {
        if ((wanted & ~usual_speakers(count).mask) == 0) outputs_ = count;
    }

    const std::uint32_t layout = usual_speakers(outputs_).mask;
    const int named = std::popcount(speakers.mask);
    for (int input = 0; input < channels; ++input) {
        // The channels that have no speaker share the front pair, so that all of them together don't overload it.
        const float gain = input >= named ? 1.0F / (channels - named) : std::sqrt(1.0F / std::popcount(targets[input]));
        for (std::uint32_t rest = targets[input]; rest != 0; rest &= rest - 1) {
            routes_.push_back({input, std::popcount(layout & (rest - 1) & ~rest), gain});
        }
    }
}

void SpeakerMix::mix(std::span<const float> samples, std::vector<float>& mixed) const {
    const std::size_t frames = samples.size() / inputs_;
    const std::size_t start = mixed.size();
    mixed.resize(start + frames * outputs_);
    for (const Route& route : routes_) {
        for (std::size_t frame = 0; frame < frames; ++frame) {
            mixed[start + frame * outputs_ + route.output] += samples[frame * inputs_ + route.input] * route.gain;
        }
    }
}

}  // namespace tw::sound
