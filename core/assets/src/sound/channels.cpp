#include "sound/channels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string>
#include <string_view>

namespace tw {
namespace {

constexpr std::array<std::string_view, 18> speaker_names{"FL", "FR", "FC", "LFE", "BL",  "BR",  "FLC", "FRC", "BC",
                                                         "SL", "SR", "TC", "TFL", "TFC", "TFR", "TBL", "TBC", "TBR"};
constexpr std::uint32_t all_speakers = (1U << speaker_names.size()) - 1;
constexpr std::uint32_t front = 0x7;
constexpr std::uint32_t subwoofer = 0x8;
constexpr std::uint32_t back_pair = 0x30;
constexpr std::uint32_t side_pair = 0x600;

struct Layout {
    std::uint32_t mask;
    std::array<int, 8> vorbis_positions;
};

constexpr std::array<Layout, 8> layouts{{
    {0x4, {0}},
    {0x3, {0, 1}},
    {0x7, {0, 2, 1}},
    {0x33, {0, 1, 2, 3}},
    {0x37, {0, 2, 1, 3, 4}},
    {0x3F, {0, 2, 1, 5, 3, 4}},
    {0x70F, {0, 2, 1, 6, 5, 3, 4}},
    {0x63F, {0, 2, 1, 7, 5, 6, 3, 4}},
}};

bool is_ambisonic(const Speakers& speakers) {
    return speakers.kind == Speakers::Kind::b_format || speakers.kind == Speakers::Kind::ambisonic;
}

}  // namespace

Speakers usual_speakers(int channels) { return {channels <= std::ssize(layouts) ? layouts[channels - 1].mask : 0}; }

std::string speakers_text(const Speakers& speakers) {
    if (is_ambisonic(speakers)) return "ambisonic";
    std::string text;
    for (std::size_t bit = 0; bit < speaker_names.size(); ++bit) {
        if ((speakers.mask >> bit & 1) != 0) text.append(text.empty() ? "" : " ").append(speaker_names[bit]);
    }
    return text.empty() ? "no speakers" : text;
}

namespace sound {

Speakers speakers_from_mask(std::uint32_t mask, int channels) {
    mask &= all_speakers;
    while (std::popcount(mask) > channels) mask ^= std::bit_floor(mask);
    // Programs label mono and stereo carelessly, and players take no notice.
    const bool is_plain = channels == 1 ? (mask & ~front) == 0 : channels == 2 && std::popcount(mask) < 2;
    if (is_plain) return usual_speakers(channels);
    return mask != 0 ? Speakers{mask} : Speakers{usual_speakers(channels).mask, Speakers::Kind::guessed};
}

StoredLayout layout_from_list(std::span<const std::uint32_t> bits) {
    std::uint32_t mask = 0;
    std::vector<std::uint32_t> ranks;
    for (const std::uint32_t bit : bits) {
        // A channel with no speaker of its own goes after those that have one.
        ranks.push_back((bit & ~mask) != 0 ? bit : all_speakers);
        mask |= bit;
    }
    StoredLayout layout{speakers_from_mask(mask, static_cast<int>(bits.size())), std::vector<int>(bits.size())};
    std::iota(layout.positions.begin(), layout.positions.end(), 0);
    std::ranges::stable_sort(layout.positions, {}, [&](int position) { return ranks[position]; });
    return layout;
}

std::vector<double> loudness_weights(const Speakers& speakers, int channels) {
    if (channels == 1) return {1};
    // With no side pair, the back pair is the surrounds, at 110°. Behind a side pair it stands at 135° or more.
    const std::uint32_t surrounds = (speakers.mask & side_pair) != 0 ? side_pair : back_pair;
    std::vector<double> weights;
    for (std::uint32_t rest = speakers.mask; std::ssize(weights) < channels; rest &= rest - 1) {
        const std::uint32_t speaker = rest & ~(rest - 1);
        const double weight = (speaker & surrounds) != 0 ? 1.41 : 1;
        weights.push_back(speaker == subwoofer ? 0 : weight);
    }
    return weights;
}

std::vector<int> channels_for_mono(const Speakers& speakers, int channels) {
    if (is_ambisonic(speakers)) return {0};
    const std::vector<double> weights = loudness_weights(speakers, channels);
    std::vector<int> heard;
    for (int channel = 0; channel < channels; ++channel) {
        if (weights[channel] > 0) heard.push_back(channel);
    }
    return heard;
}

bool vorbis_holds(const Speakers& speakers, int channels) {
    // A lone pair of surrounds is called the side pair by some programs, and the back pair by others.
    const bool has_only_sides = channels <= 6 && (speakers.mask & (side_pair | back_pair)) == side_pair;
    const std::uint32_t mask = has_only_sides ? speakers.mask ^ side_pair ^ back_pair : speakers.mask;
    return !is_ambisonic(speakers) && mask == usual_speakers(channels).mask;
}

int vorbis_position(int channels, int channel) {
    return channels <= std::ssize(layouts) ? layouts[channels - 1].vorbis_positions[channel] : channel;
}

}  // namespace sound
}  // namespace tw
