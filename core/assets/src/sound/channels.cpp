#include "sound/channels.hpp"

#include <array>

namespace tw::sound {
namespace {

struct Layout {
    std::uint32_t speakers;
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

}  // namespace

std::uint32_t speaker_mask(int channels) {
    return channels <= std::ssize(layouts) ? layouts[channels - 1].speakers : 0;
}

double loudness_weight(int channels, int channel) {
    constexpr std::uint32_t subwoofer = 0x8;
    std::uint32_t speakers = speaker_mask(channels);
    for (int before = 0; before < channel; ++before) speakers &= speakers - 1;
    const std::uint32_t speaker = speakers & -speakers;
    if (speaker == subwoofer) return 0;
    return speaker > subwoofer ? 1.41 : 1;
}

int vorbis_position(int channels, int channel) {
    return channels <= std::ssize(layouts) ? layouts[channels - 1].vorbis_positions[channel] : channel;
}

}  // namespace tw::sound
