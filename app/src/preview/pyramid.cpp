#include "pyramid.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include <tickwork/assets/resample.hpp>

namespace tw {
namespace {

constexpr int smallest_side = 128;

void isolate(Image& rgba, Channels channels) {
    const auto bytes = rgba.bytes();
    const int channel = static_cast<int>(channels) - static_cast<int>(Channels::red);
    for (std::size_t pixel = 0; pixel < bytes.size(); pixel += 4) {
        if (channel >= 0) bytes[pixel] = bytes[pixel + 1] = bytes[pixel + 2] = bytes[pixel + channel];
        bytes[pixel + 3] = 255;
    }
}

class Pyramid final : public Picture {
public:
    Pyramid(Image image, Role role, Uploader upload, Work& work)
        : opaque_(tw::is_opaque(image, work)), upload_(std::move(upload)) {
        levels_.push_back(std::move(image));
        while (std::max(levels_.back().width(), levels_.back().height()) > smallest_side) {
            const Image& last = levels_.back();
            const ImageSize half{std::max(1, last.width() / 2), std::max(1, last.height() / 2)};
            levels_.push_back(resize(last, half, {.role = role, .filter = Filter::box}, work));
        }
    }

    [[nodiscard]] int reductions() const override { return static_cast<int>(levels_.size()); }
    [[nodiscard]] PixelSize size(int reduction) const override {
        return {levels_[reduction].width(), levels_[reduction].height()};
    }
    [[nodiscard]] bool is_opaque() const override { return opaque_; }
    [[nodiscard]] int full_scale() const override {
        return levels_.front().sample_type() == ImageSample::uint8 ? 255 : 65535;
    }

    [[nodiscard]] std::array<int, 4> pixel(int x, int y) const override {
        Work work;
        const Image wide = convert_pixels(crop(levels_.front(), {x, y, 1, 1}, work), 4, ImageSample::uint16, work);
        std::array<std::uint16_t, 4> values{};
        std::memcpy(values.data(), wide.row(0), sizeof values);
        const int step = 65535 / full_scale();
        return {values[0] / step, values[1] / step, values[2] / step, values[3] / step};
    }

    [[nodiscard]] GpuImage upload(int reduction, PixelArea part, Channels channels) const override {
        Work work;
        Image rgba = to_rgba8(crop(levels_[reduction], {part.x, part.y, part.width, part.height}, work), work);
        if (channels != Channels::all) isolate(rgba, channels);
        const PixelSize size{part.width, part.height};
        return {upload_(rgba.row(0), size), size, opaque_ || channels != Channels::all};
    }

private:
    std::vector<Image> levels_;
    bool opaque_;
    Uploader upload_;
};

}  // namespace

std::unique_ptr<const Picture> make_pyramid(Image image, Role role, Uploader upload, Work& work) {
    return std::make_unique<Pyramid>(std::move(image), role, std::move(upload), work);
}

}  // namespace tw
