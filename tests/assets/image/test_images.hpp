#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <random>
#include <thread>
#include <vector>

#include <tickwork/assets/image.hpp>

namespace tw::test {

using Pixel = std::vector<int>;

/// An image with as many channels as `pixel` returns values.
inline Image draw(int width, int height, const std::function<Pixel(int, int)>& pixel,
                  ImageSample type = ImageSample::uint8) {
    Image image(width, height, static_cast<int>(pixel(0, 0).size()), type);
    std::size_t index = 0;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            for (const int value : pixel(x, y)) {
                if (type == ImageSample::uint8) image.row(0)[index++] = static_cast<std::uint8_t>(value);
                if (type == ImageSample::uint16) image.values<std::uint16_t>(0)[index++] = value;
            }
        }
    }
    return image;
}

using Floats = std::vector<float>;

inline Image draw_floats(int width, int height, const std::function<Floats(int, int)>& pixel) {
    Image image(width, height, static_cast<int>(pixel(0, 0).size()), ImageSample::float32);
    float* to = image.values<float>(0);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) to = std::ranges::copy(pixel(x, y), to).out;
    }
    return image;
}

inline Floats floats_of(const Image& image) { return {image.values<float>(0), image.values<float>(image.height())}; }

inline Image flat(int width, int height, const Pixel& pixel, ImageSample type = ImageSample::uint8) {
    return draw(width, height, [&](int, int) { return pixel; }, type);
}

inline Image noise(int width, int height, int channels, ImageSample type = ImageSample::uint8) {
    Image image(width, height, channels, type);
    std::ranges::generate(image.bytes(), [random = std::minstd_rand(7)]() mutable { return random() >> 8; });
    return image;
}

inline Pixel pixel_at(const Image& image, int x, int y) {
    const std::uint8_t* narrow = image.row(y) + x * image.pixel_size();
    const auto* wide = reinterpret_cast<const std::uint16_t*>(narrow);
    return image.sample_type() == ImageSample::uint8 ? Pixel(narrow, narrow + image.channels())
                                                     : Pixel(wide, wide + image.channels());
}

inline std::vector<Pixel> pixels_of(const Image& image) {
    std::vector<Pixel> pixels;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) pixels.push_back(pixel_at(image, x, y));
    }
    return pixels;
}

inline bool same(const Image& a, const Image& b) {
    return a.size() == b.size() && a.channels() == b.channels() && std::ranges::equal(a.bytes(), b.bytes());
}

/// Shares every range between three threads.
class ThreadedWork : public Work {
public:
    [[nodiscard]] std::size_t threads() const override { return 3; }

    void for_range(std::size_t count, const std::function<void(std::size_t)>& body) override {
        std::vector<std::jthread> workers(threads());
        for (std::size_t first = 0; first < threads(); ++first) {
            workers[first] = std::jthread([&, first] {
                for (std::size_t index = first; index < count; index += threads()) body(index);
            });
        }
    }
};

/// Cancels itself at the first report of progress, and remembers the furthest.
class CancellingWork : public Work {
public:
    explicit CancellingWork(const std::stop_source& stop = {}) : Work(stop.get_token()), stop_(stop) {}

    void progress(double fraction) override {
        furthest = fraction;
        stop_.request_stop();
    }

    double furthest = 0;

private:
    std::stop_source stop_;
};

}  // namespace tw::test
