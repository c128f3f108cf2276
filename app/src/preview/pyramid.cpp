#include "pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <tickwork/assets/light.hpp>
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

FloatCurve curve_of(const Image& floats, Role role, Work& work) {
    if (role != Role::color) return FloatCurve::none;
    return curve_for(role, shown_range(floats, work)) == Toning::Curve::srgb ? FloatCurve::srgb : FloatCurve::tone_map;
}

/// Integers are exposed too, for when they are compared with the floats that they were made from.
Image expose(Image image, const PictureLook& look, Work& work) {
    if (look.channels == Channels::alpha || (!image.is_float() && look.exposure == 0)) return image;
    Toning toning{.curve = look.curve == FloatCurve::none ? Toning::Curve::none : Toning::Curve::srgb,
                  .gain = std::exp2(look.exposure)};
    if (!image.is_float()) {
        image = look.curve == FloatCurve::none ? convert_pixels(image, image.channels(), ImageSample::float32, work)
                                               : to_light(image, work);
    } else if (look.curve == FloatCurve::tone_map) {
        toning.curve = Toning::Curve::tone_map;
    }
    // Tone mapping mixes the channels, so one that is shown alone is taken out first.
    if (look.channels >= Channels::red && image.channels() >= 3) {
        Image plane(image.width(), image.height(), 1, ImageSample::float32);
        copy_channel(image, static_cast<int>(look.channels) - static_cast<int>(Channels::red), plane, 0, work);
        image = std::move(plane);
    }
    return to_integers(image, toning, ImageSample::uint8, work);
}

class Pyramid final : public Picture {
public:
    Pyramid(Image image, Role role, Uploader upload, Work& work)
        : opaque_(tw::is_opaque(image, work)), upload_(std::move(upload)) {
        if (image.is_float()) curve_ = curve_of(image, role, work);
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
    [[nodiscard]] std::optional<FloatCurve> float_curve() const override { return curve_; }

    [[nodiscard]] std::array<float, 4> pixel(int x, int y) const override {
        Work work;
        const ImageSample type = levels_.front().sample_type();
        const Image rgba = convert_pixels(crop(levels_.front(), {x, y, 1, 1}, work), 4, type, work);
        std::array<float, 4> values{};
        if (type == ImageSample::uint8) std::copy_n(rgba.row(0), 4, values.begin());
        if (type == ImageSample::uint16) std::copy_n(rgba.values<std::uint16_t>(0), 4, values.begin());
        if (type == ImageSample::float32) std::copy_n(rgba.values<float>(0), 4, values.begin());
        return values;
    }

    [[nodiscard]] std::array<std::uint8_t, 3> shown_color(int x, int y, const PictureLook& look) const override {
        const Image rgba = show(0, {x, y, 1, 1}, {Channels::all, look.exposure, look.curve});
        return {rgba.row(0)[0], rgba.row(0)[1], rgba.row(0)[2]};
    }

    [[nodiscard]] GpuImage upload(int reduction, PixelArea part, const PictureLook& look) const override {
        const PixelSize size{part.width, part.height};
        return {upload_(show(reduction, part, look).row(0), size), size, opaque_ || look.channels != Channels::all};
    }

private:
    [[nodiscard]] Image show(int reduction, PixelArea part, const PictureLook& look) const {
        Work work;
        Image cut = crop(levels_[reduction], {part.x, part.y, part.width, part.height}, work);
        Image rgba = to_rgba8(expose(std::move(cut), look, work), work);
        if (look.channels != Channels::all) isolate(rgba, look.channels);
        return rgba;
    }

    std::optional<FloatCurve> curve_;
    std::vector<Image> levels_;
    bool opaque_;
    Uploader upload_;
};

}  // namespace

std::unique_ptr<const Picture> make_pyramid(Image image, Role role, Uploader upload, Work& work) {
    return std::make_unique<Pyramid>(std::move(image), role, std::move(upload), work);
}

}  // namespace tw
