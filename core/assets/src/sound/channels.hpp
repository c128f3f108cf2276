#pragma once

#include <cstdint>

// A sound's speakers follow from how many channels it has, as in FLAC and Vorbis: 3 is left, right, centre; 4 is
// quadraphonic; then 5.0, 5.1, 6.1 and 7.1. Beyond 8 the channels have no places.

namespace tw::sound {

/// WAV's bits for the speakers.
[[nodiscard]] std::uint32_t speaker_mask(int channels);

/// A channel's weight in BS.1770: 0 for the subwoofer, and more for those beside or behind the listener.
[[nodiscard]] double loudness_weight(int channels, int channel);

/// Where Vorbis and Opus keep this channel.
[[nodiscard]] int vorbis_position(int channels, int channel);

}  // namespace tw::sound
