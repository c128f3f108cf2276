#pragma once

#include <cstdint>
#include <optional>

#include "image/color_profile.hpp"
#include "image/decoders.hpp"

namespace tw {

/// Gathers the image of a TIFF or PSD, which may come one channel at a time and may be CMYK with alpha.
class ChannelStore {
public:
    /// `ink` is given if the file's colours are CMYK. `alpha` says which of the channels after the colours is alpha.
    ChannelStore(const ImageInfo& info, std::optional<Ink> ink, std::optional<int> alpha);

    /// The file's channels that are used: its colours, then alpha.
    [[nodiscard]] int count() const { return ink_alpha_.bytes().empty() ? pixels_.channels() : 5; }

    /// Where one of those is among all of the file's channels.
    [[nodiscard]] int place_in_file(int channel) const { return channel + (channel == count() - 1 ? skipped_ : 0); }

    /// Stores `pixels` values of one channel, `step` bytes apart, rightwards from (x, y).
    void store(int channel, int x, int y, const std::uint8_t* values, int step, int pixels);

    /// Moves the result to `decoded.image`. Converting CMYK uses up `decoded.profile`.
    void finish(Decoded& decoded, const Source& source);

private:
    std::optional<Ink> ink_;
    int skipped_;  ///< The channels between the colours and alpha.
    Image pixels_;
    Image ink_alpha_;  ///< Empty unless there is a fifth channel.
};

}  // namespace tw
