#include <algorithm>
#include <array>
#include <locale>
#include <span>
#include <sstream>
#include <string>

#include "container/checks.hpp"

namespace tw::container {
namespace {

using Pixel = std::array<std::uint8_t, 4>;

/// Keeps only the start of a long line.
std::string read_line(Source& source) {
    std::string line;
    for (std::uint8_t byte = source.byte(); byte != '\n'; byte = source.byte()) {
        if (byte != '\r' && line.size() < 256) line += static_cast<char>(byte);
    }
    return line;
}

[[noreturn]] void fail_row(const Source& source) { source.fail("is damaged: a row has the wrong length"); }

/// Each of the four channels is a series of runs and of plain stretches.
void pass_packed_row(Source& source, std::uint32_t length) {
    std::array<std::uint8_t, 128> values{};
    for (int channel = 0; channel < 4; ++channel) {
        for (std::uint32_t left = length; left > 0;) {
            const std::uint32_t code = source.byte();
            const std::uint32_t count = code > 128 ? code - 128 : code;
            if (count == 0 || count > left) fail_row(source);
            source.read(std::span(values).first(code > 128 ? 1 : count));
            left -= count;
        }
    }
}

/// Whole pixels, of which (1, 1, 1, n) repeats the last. Several of those in a row are the bytes of one count.
void pass_plain_row(Source& source, std::uint32_t length, Pixel pixel) {
    int shift = 0;
    for (std::uint64_t done = 0;; source.read(pixel)) {
        const bool repeats = pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
        done += repeats ? std::uint64_t{pixel[3]} << shift : 1;
        shift = repeats ? std::min(shift + 8, 32) : 0;
        if (done > length) fail_row(source);
        if (done == length) return;
    }
}

struct Header {
    ContainerInfo info;
    std::uint32_t rows = 0;
    std::uint32_t length = 0;
};

Header read_header(Source& source) {
    while (!read_line(source).empty()) continue;
    // Such as "-Y 512 +X 1024". The rows run along the second axis.
    std::istringstream line(read_line(source));
    line.imbue(std::locale::classic());
    std::string across, along;
    std::uint32_t rows = 0, length = 0;
    line >> across >> rows >> along >> length;
    const bool is_upright = across.ends_with('Y') && along.ends_with('X');
    if (!line || !(is_upright || (across.ends_with('X') && along.ends_with('Y')))) {
        source.fail("is damaged: its header gives no size");
    }
    const TextureShape shape{is_upright ? length : rows, is_upright ? rows : length};
    check_shape(shape, source);
    return {{ContainerFormat::radiance, shape, bytes_with_mips(shape.width, shape.height, 3, 2)}, rows, length};
}

}  // namespace

ContainerInfo read_radiance_header(Source& source) { return read_header(source).info; }

ContainerInfo check_radiance(Source& source) {
    const auto [info, rows, length] = read_header(source);
    for (std::uint32_t row = 0; row < rows; ++row) {
        Pixel first{};
        source.read(first);
        if (length < 8 || length > 0x7FFF || first[0] != 2 || first[1] != 2 || first[2] >= 128) {
            pass_plain_row(source, length, first);
        } else {
            if (first[2] * 256U + first[3] != length) fail_row(source);
            pass_packed_row(source, length);
        }
    }
    return info;
}

}  // namespace tw::container
