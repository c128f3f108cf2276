#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <tickwork/assets/sound.hpp>

namespace tw::sound {

/// What a file says of its channels.
struct StoredLayout {
    Speakers speakers;
    /// For each channel in WAV's order, where the file keeps it. Empty if that is its order too.
    std::vector<int> positions;
};

/// The layout of a file that gives this mask. One that names no speaker gives a guess.
[[nodiscard]] Speakers speakers_from_mask(std::uint32_t mask, int channels);

/// The layout of a file whose channels have these bits of the mask, in its own order.
[[nodiscard]] StoredLayout layout_from_list(std::span<const std::uint32_t> bits);

/// Each channel's weight in BS.1770-4: 0 for the subwoofer, and 1.41 from 60° to 120° to either side.
[[nodiscard]] std::vector<double> loudness_weights(const Speakers& speakers, int channels);

/// The channels whose mean is the sound in mono.
[[nodiscard]] std::vector<int> channels_for_mono(const Speakers& speakers, int channels);

/// Vorbis has one layout for each number of channels.
[[nodiscard]] bool vorbis_holds(const Speakers& speakers, int channels);

/// Where Vorbis and Opus keep this channel.
[[nodiscard]] int vorbis_position(int channels, int channel);

}  // namespace tw::sound
