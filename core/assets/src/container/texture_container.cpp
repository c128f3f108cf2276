#include <tickwork/assets/texture_container.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <string>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

#include "container/checks.hpp"
#include "container/ktx_header.hpp"

namespace tw {
namespace {

struct Checker {
    std::string_view name;
    std::string_view extension;
    std::string_view signature;
    ContainerInfo (*check)(Source&);
};

/// In the order of `ContainerFormat`.
constexpr std::array<Checker, 3> checkers{{
    {"DDS", ".dds", "DDS ", container::check_dds},
    {"KTX", ".ktx", "\xABKTX 11\xBB\r\n\x1A\n", container::check_ktx},
    {"KTX2", ".ktx2", container::ktx2_signature, container::check_ktx2},
}};

template <class F>
std::optional<ContainerFormat> find_format(F matches) {
    const auto found = std::ranges::find_if(checkers, matches);
    if (found == checkers.end()) return std::nullopt;
    return static_cast<ContainerFormat>(found - checkers.begin());
}

std::string first_bytes(Source& source) { return source.text(std::min<std::uint64_t>(source.size(), 64)); }

ContainerInfo check(Source& source) {
    if (source.size() == 0) source.fail("is empty");
    const std::string start = first_bytes(source);
    refuse_lfs_pointer(source.name(), start);
    const std::optional<ContainerFormat> format = read_container_format(to_bytes(start));
    if (!format) source.fail("is not a DDS or KTX file");
    source.seek(0);
    ContainerInfo info = checkers[static_cast<std::size_t>(*format)].check(source);
    info.format = *format;
    return info;
}

}  // namespace

void container::check_shape(const TextureShape& shape, const Source& source) {
    const double pixels = 1.0 * shape.width * shape.height * shape.depth * shape.layers * shape.faces;
    const std::uint32_t longest = std::max({shape.width, shape.height, shape.depth});
    if (pixels == 0 || pixels > 1e12 || longest > 1U << 30) {
        source.fail(std::format("is damaged: its size is {}×{}×{}, with {} and {}", shape.width, shape.height,
                                shape.depth, counted(shape.layers, "layer"), counted(shape.faces, "face")));
    }
    if (shape.levels > static_cast<std::uint32_t>(std::bit_width(longest))) {
        source.fail(std::format("is damaged: a texture of {}×{} can't have {} mip levels", shape.width, shape.height,
                                shape.levels));
    }
}

std::uint64_t container::level_bytes(const TextureShape& shape, const Block& block, std::uint32_t level) {
    const auto blocks = [&](std::uint64_t side, std::uint32_t step) {
        return (std::max<std::uint64_t>(1, side >> level) + step - 1) / step;
    };
    return blocks(shape.width, block.width) * blocks(shape.height, block.height) * blocks(shape.depth, block.depth) *
           block.bytes * shape.layers * shape.faces;
}

std::string_view format_name(ContainerFormat format) { return checkers[static_cast<std::size_t>(format)].name; }

std::optional<ContainerFormat> container_format_by_name(const std::filesystem::path& file) {
    const std::string extension = ascii_lower(file.extension().string());
    return find_format([&](const Checker& checker) { return checker.extension == extension; });
}

std::optional<ContainerFormat> read_container_format(Bytes bytes) {
    return find_format([&](const Checker& checker) { return to_text(bytes).starts_with(checker.signature); });
}

std::optional<ContainerFormat> read_container_format(const std::filesystem::path& file) {
    Work work;
    Source source(file, work);
    return read_container_format(to_bytes(first_bytes(source)));
}

ContainerInfo check_container(const std::filesystem::path& file, Work& work) {
    Source source(file, work);
    return check(source);
}

ContainerInfo check_container(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Source source(bytes, name, work);
    return check(source);
}

std::uint64_t bytes_with_mips(std::uint32_t width, std::uint32_t height, int channels, int channel_bytes) {
    const container::Block pixel{static_cast<std::uint32_t>((channels == 3 ? 4 : channels) * channel_bytes)};
    std::uint64_t bytes = 0;
    for (int level = 0; level < static_cast<int>(std::bit_width(std::max(width, height))); ++level) {
        bytes += container::level_bytes({width, height}, pixel, level);
    }
    return bytes;
}

}  // namespace tw
