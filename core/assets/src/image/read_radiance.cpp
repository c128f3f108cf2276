#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>
#include <locale>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "image/decoders.hpp"
#include "image/float_profile.hpp"
#include "image/float_values.hpp"

// A pixel is three 8-bit fractions and an exponent that they share.

namespace tw {
namespace {

constexpr int strip_pixels = 1 << 18;

/// Hands out a source's bytes a few at a time, faster than it would.
class BufferedSource {
public:
    explicit BufferedSource(Source& source) : source_(source) {}

    /// At most 128 bytes, which last until the next call.
    const std::uint8_t* take(std::size_t count) {
        if (end_ - next_ < count) refill(count);
        return &bytes_[std::exchange(next_, next_ + count)];
    }

    /// Keeps only the start of a long line.
    std::string line() {
        std::string text;
        for (std::uint8_t byte = *take(1); byte != '\n'; byte = *take(1)) {
            if (byte != '\r' && text.size() < 256) text += static_cast<char>(byte);
        }
        return text;
    }

    [[noreturn]] void fail_row() const { source_.fail("is damaged: a row has the wrong length"); }

private:
    void refill(std::size_t wanted) {
        const std::size_t kept = end_ - next_;
        source_.require(wanted - kept);
        std::memmove(bytes_.data(), bytes_.data() + next_, kept);
        next_ = 0;
        end_ = kept + std::min<std::uint64_t>(bytes_.size() - kept, source_.left());
        source_.read(std::span(bytes_).subspan(kept, end_ - kept));
    }

    Source& source_;
    std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(1 << 16);
    std::size_t next_ = 0;
    std::size_t end_ = 0;
};

struct Header {
    bool is_xyz = false;
    /// What each channel was multiplied by before it was stored.
    std::array<double, 3> exposure{1, 1, 1};
    Chromaticities primaries{};
    std::int64_t rows = 0;
    std::int64_t length = 0;
    int orientation = 1;
};

std::istringstream words_of(const std::string& text) {
    std::istringstream words(text);
    words.imbue(std::locale::classic());
    return words;
}

void read_variable(const std::string& line, Header& header, const Source& source) {
    const std::string name = line.substr(0, line.find('='));
    std::istringstream words = words_of(line.substr(std::min(name.size() + 1, line.size())));
    if (name == "FORMAT") {
        std::string format;
        words >> format;
        header.is_xyz = format == "32-bit_rle_xyze";
        if (!header.is_xyz && format != "32-bit_rle_rgbe")
            source.fail("is a Radiance file that is neither RGBE nor XYZE");
    } else if (name == "PRIMARIES") {
        for (float& value : header.primaries) words >> value;
        if (!words) header.primaries = {};
    } else if (name == "EXPOSURE" || name == "COLORCORR") {
        double factor = 1;
        for (int c = 0; c < 3; ++c) {
            if (c == 0 || name == "COLORCORR") words >> factor;
            // Some writers store 0 for none.
            if (words && factor > 0) header.exposure[c] = std::clamp(header.exposure[c] * factor, 1e-100, 1e100);
        }
    }
}

Header read_header(BufferedSource& bytes, const Source& source) {
    Header header;
    for (std::string line = bytes.line(); !line.empty(); line = bytes.line()) read_variable(line, header, source);
    // Such as "-Y 512 +X 1024". The rows run along the second axis.
    std::istringstream words = words_of(bytes.line());
    std::string across;
    std::string along;
    words >> across >> header.rows >> along >> header.length;
    constexpr std::array<std::string_view, 8> orders{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    const auto* const order = std::ranges::find(orders, across + along);
    if (!words || order == orders.end()) source.fail("is damaged: its header gives no size");
    header.orientation = static_cast<int>(order - orders.begin()) + 1;
    return header;
}

/// Each of the four channels is a series of runs and of plain stretches.
void read_packed_row(BufferedSource& bytes, int length, std::uint8_t* planes) {
    for (int channel = 0; channel < 4; ++channel) {
        for (int left = length; left > 0;) {
            const int code = *bytes.take(1);
            const int count = code > 128 ? code - 128 : code;
            if (count == 0 || count > left) bytes.fail_row();
            planes =
                code > 128 ? std::fill_n(planes, count, *bytes.take(1)) : std::copy_n(bytes.take(count), count, planes);
            left -= count;
        }
    }
}

/// Whole pixels, of which (1, 1, 1, n) repeats the last. Several of those in a row are the bytes of one count.
void read_plain_row(BufferedSource& bytes, int length, const std::uint8_t* pixel, std::uint8_t* planes) {
    int shift = 0;
    for (int x = 0;; pixel = bytes.take(4)) {
        const bool repeats = x > 0 && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        const std::int64_t count = repeats ? std::int64_t{pixel[3]} << shift : 1;
        shift = repeats ? std::min(shift + 8, 32) : 0;
        if (count > length - x) bytes.fail_row();
        for (int c = 0; c < 4; ++c) {
            std::uint8_t* const to = planes + c * length + x;
            if (repeats) std::fill_n(to, count, to[-1]);
            if (!repeats) *to = pixel[c];
        }
        x += static_cast<int>(count);
        if (x == length) return;
    }
}

/// Gives the row one channel after the other.
void read_row(BufferedSource& bytes, int length, std::uint8_t* planes) {
    const std::uint8_t* const first = bytes.take(4);
    if (length < 8 || length > 0x7fff || first[0] != 2 || first[1] != 2 || first[2] >= 128) {
        return read_plain_row(bytes, length, first, planes);
    }
    if (first[2] * 256 + first[3] != length) bytes.fail_row();
    read_packed_row(bytes, length, planes);
}

void expand_row(const std::uint8_t* planes, int length, float* pixels) {
    static const std::array<float, 256> scales = [] {
        std::array<float, 256> table{};
        for (int exponent = 1; exponent < 256; ++exponent) table[exponent] = std::ldexp(1.0F, exponent - 136);
        return table;
    }();
    for (int x = 0; x < length; ++x) {
        const float scale = scales[planes[3 * length + x]];
        for (int c = 0; c < 3; ++c) *pixels++ = static_cast<float>(planes[c * length + x]) * scale;
    }
}

/// The image is made only once the file has proved to hold all of its rows.
Image read_pixels(BufferedSource& bytes, const ImageInfo& info, const Source& source) {
    const int rows = strip_pixels / info.width;
    const std::size_t row_size = 4 * static_cast<std::size_t>(info.width);
    std::vector<std::unique_ptr<std::uint8_t[]>> strips;
    for (int y = 0; y < info.height; ++y) {
        rows_done(source, y, info.height);
        if (y % rows == 0) strips.push_back(std::make_unique_for_overwrite<std::uint8_t[]>(rows * row_size));
        read_row(bytes, info.width, &strips.back()[y % rows * row_size]);
    }
    Image image = allocate(info);
    source.work().for_range(strips.size(), [&](std::size_t index) {
        const auto strip = std::move(strips[index]);
        const int top = static_cast<int>(index) * rows;
        for (int y = top; y < std::min(top + rows, info.height); ++y) {
            expand_row(&strip[(y - top) * row_size], info.width, image.values<float>(y));
        }
    });
    return image;
}

}  // namespace

Decoded decode_radiance(Source& source, const DecodeRequest& request) {
    BufferedSource bytes(source);
    const Header header = read_header(bytes, source);
    Decoded decoded;
    decoded.info = checked_info(source, header.length, header.rows, 3, ImageSample::float32);
    decoded.info.is_half = true;
    decoded.orientation = header.orientation;
    if (request.header_only) return decoded;

    decoded.image = read_pixels(bytes, decoded.info, source);
    const bool is_exposed = header.exposure != std::array<double, 3>{1, 1, 1};
    if (is_exposed || header.is_xyz) {
        ColorMatrix matrix = header.is_xyz ? xyz_to_srgb : ColorMatrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        for (auto& row : matrix) std::ranges::transform(row, header.exposure, row.begin(), std::divides());
        multiply_colors(decoded.image, matrix, source.work());
    }
    if (is_exposed) {
        decoded.notes.push_back(std::format("Its values were divided by its exposure, {:.5g}.", header.exposure[1]));
    }
    if (!header.is_xyz) decoded.profile = linear_profile(header.primaries);
    return decoded;
}

}  // namespace tw
