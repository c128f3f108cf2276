#include <algorithm>
#include <string>
#include <vector>

#include "container/checks.hpp"

namespace tw::container {
namespace {

struct Part {
    TextureShape shape{0, 0};
    int channels = 0;
    int channel_bytes = 2;
    bool is_tiled = false;
    bool is_deep = false;
};

[[noreturn]] void fail_header(const Source& source) { source.fail("has a damaged OpenEXR header"); }

std::string read_name(Source& source) {
    std::string name;
    for (std::uint8_t byte = source.byte(); byte != 0; byte = source.byte()) {
        if (name.size() == 255) fail_header(source);
        name += static_cast<char>(byte);
    }
    return name;
}

void read_channels(Source& source, Part& part) {
    constexpr std::uint64_t half = 1;
    while (!read_name(source).empty()) {
        if (++part.channels > 1 << 16) fail_header(source);
        if (source.little(4) != half) part.channel_bytes = 4;
        source.skip(12);
    }
}

/// Returns false for the empty header that ends a list of them.
bool read_part(Source& source, Part& part) {
    const std::uint64_t start = source.position();
    for (std::string name = read_name(source); !name.empty(); name = read_name(source)) {
        read_name(source);  // Its type.
        const std::uint64_t size = source.little(4);
        const std::uint64_t end = source.position() + size;
        if (name == "channels") read_channels(source, part);
        if (name == "type" && size < 32) {
            const std::string type = source.text(size);
            part.is_tiled = type.find("tile") != std::string::npos;
            part.is_deep = type.starts_with("deep");
        }
        if (name == "dataWindow") {
            const std::uint32_t left = source.little(4), top = source.little(4);
            part.shape.width = source.little(4) - left + 1;
            part.shape.height = source.little(4) - top + 1;
        }
        if (source.position() > end) fail_header(source);
        source.seek(end);
    }
    if (source.position() == start + 1) return false;
    if (part.channels == 0) fail_header(source);
    check_shape(part.shape, source);
    return true;
}

/// The table of offsets ends where the first chunk begins, and the file is whole if its last chunk is.
void check_chunks(Source& source, const std::vector<Part>& parts, bool is_multipart) {
    std::uint64_t first = UINT64_MAX, last = 0;
    while (source.position() < first) {
        const std::uint64_t offset = source.little(8);
        if (offset < source.position()) source.fail("is damaged or unfinished: a part of its pixels is missing");
        first = std::min(first, offset);
        last = std::max(last, offset);
        if (last > source.size()) source.fail_cut_short();
    }
    source.seek(last);
    const std::uint64_t index = is_multipart ? source.little(4) : 0;
    if (index >= parts.size()) source.fail("is damaged: it has pixels of a part that it doesn't declare");
    source.skip(parts[index].is_tiled ? 16 : 4);
    if (!parts[index].is_deep) return source.require(source.little(4));
    const std::uint64_t table_size = source.little(8), samples_size = source.little(8);
    source.skip(8);
    source.skip(table_size);
    source.require(samples_size);
}

}  // namespace

ContainerInfo check_exr(Source& source) {
    constexpr std::uint64_t tiled = 0x200, multipart = 0x1000;
    source.seek(4);
    const std::uint64_t flags = source.little(4);
    const bool is_multipart = (flags & multipart) != 0;
    std::vector<Part> parts;
    std::uint64_t bytes = 0;
    do {
        Part part{.is_tiled = (flags & tiled) != 0};
        if (!read_part(source, part)) break;
        parts.push_back(part);
        bytes += bytes_with_mips(part.shape.width, part.shape.height, part.channels, part.channel_bytes);
    } while (is_multipart);
    if (parts.empty()) fail_header(source);
    check_chunks(source, parts, is_multipart);
    return {.shape = parts.front().shape, .gpu_bytes = bytes};
}

}  // namespace tw::container
