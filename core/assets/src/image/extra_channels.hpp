#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "image/decoders.hpp"

namespace tw {

/// A channel of a TIFF or PSD that comes after the colours.
struct ExtraChannel {
    enum class Kind {
        transparency,
        painted,  ///< Such as Photoshop's "Alpha 1", which is how game artists make a texture's alpha.
        spot,     ///< An ink for printing.
        other,
    };

    Kind kind = Kind::other;
    std::string name;
};

class ExtraChannels {
public:
    ExtraChannels() = default;

    /// There are `count` channels, of which the one at `transparency` is that. `saved` describes them, with or without
    /// that one. Any that is left over is of the kind `rest`.
    ExtraChannels(std::size_t count, std::optional<std::size_t> transparency, std::vector<ExtraChannel> saved,
                  ExtraChannel::Kind rest);

    /// The channel that becomes alpha: the transparency, or else the first painted one.
    [[nodiscard]] std::optional<int> alpha() const { return alpha_; }
    [[nodiscard]] bool has_transparency() const;

    /// Makes the image opaque if its alpha is a painted channel with nothing in it, and notes what became of each.
    void settle(Decoded& decoded, Work& work) const;

private:
    std::vector<ExtraChannel> channels_;
    std::optional<int> alpha_;
};

}  // namespace tw
