#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <tickwork/assets/image.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

// Checks the structure of texture files without decoding their pixels.

namespace tw {

enum class ContainerFormat : std::uint8_t { dds, ktx, ktx2 };

/// "DDS", "KTX" or "KTX2".
[[nodiscard]] std::string_view format_name(ContainerFormat format);

/// The format that the file's extension, in any letter case, stands for.
[[nodiscard]] std::optional<ContainerFormat> container_format_by_name(const std::filesystem::path& file);

/// The format that the first bytes stand for. Throws `FileError` only if the file can't be read.
[[nodiscard]] std::optional<ContainerFormat> read_container_format(const std::filesystem::path& file);
[[nodiscard]] std::optional<ContainerFormat> read_container_format(Bytes bytes);

struct TextureShape {
    std::uint32_t width = 1;
    std::uint32_t height = 1;
    std::uint32_t depth = 1;
    std::uint32_t layers = 1;
    std::uint32_t faces = 1;
    std::uint32_t levels = 1;
};

struct ContainerInfo {
    ContainerFormat format = ContainerFormat::dds;
    TextureShape shape;
    /// All that it stores, once it is unpacked or transcoded. There is none for a pixel format that is not known, and
    /// then only the header was checked.
    std::optional<std::uint64_t> gpu_bytes;
    /// Such as "BC7" or "ETC1S".
    std::string pixel_format = "unknown";
    bool srgb = false;
    /// The sample type of the decoded pixels, if `read_gpu_texture` can decode them.
    std::optional<ImageSample> decoded_as;
};

/// Throws `FileError` for a file that is cut short, of another kind, or whose structure is damaged.
/// Where bytes are given, `name` is for that error.
[[nodiscard]] ContainerInfo check_container(const std::filesystem::path& file, Work& work);
[[nodiscard]] ContainerInfo check_container(Bytes bytes, const std::filesystem::path& name, Work& work);

/// The bytes of a plain 2D image with all its mips. A GPU has no format with three channels, so those count as four.
[[nodiscard]] std::uint64_t bytes_with_mips(std::uint32_t width, std::uint32_t height, int channels, int channel_bytes);

}  // namespace tw
