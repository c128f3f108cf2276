#include "image/channel_store.hpp"

#include <utility>

#include "image/float_values.hpp"
#include "image/pixels.hpp"

namespace tw {

ChannelStore::ChannelStore(const ImageInfo& info, std::optional<Ink> ink, std::optional<int> alpha)
    : ink_(ink),
      skipped_(alpha.value_or(0)),
      pixels_(info.width, info.height, ink ? 4 : info.channels, info.sample_type) {
    if (ink && info.channels == 4) ink_alpha_ = Image(info.width, info.height, 1, info.sample_type);
}

void ChannelStore::store(int channel, int x, int y, const std::uint8_t* values, int step, int pixels) {
    Image& image = channel < pixels_.channels() ? pixels_ : ink_alpha_;
    const int size = sample_size(image.sample_type());
    std::uint8_t* first = image.row(y) + (x * image.channels() + channel % pixels_.channels()) * size;
    copy_strided(values, step, first, image.channels() * size, pixels, size);
}

void ChannelStore::finish(Decoded& decoded, const Source& source) {
    if (ink_) pixels_ = cmyk_to_srgb(pixels_, *ink_, std::exchange(decoded.profile, {}), source);
    if (count() == 5) {
        pixels_ = convert_pixels(pixels_, 4, pixels_.sample_type(), source.work());
        copy_channel(ink_alpha_, 0, pixels_, 3, source.work());
    }
    decoded.image = std::move(pixels_);
    replace_non_finite(decoded, source.work());
}

}  // namespace tw
