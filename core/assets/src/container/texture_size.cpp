#include <tickwork/assets/texture_size.hpp>

namespace tw {

TextureSize texture_size_of(const ImageInfo& info) {
    return {{info.width, info.height},
            bytes_with_mips(info.width, info.height, info.channels, info.is_half ? 2 : sample_size(info.sample_type))};
}

TextureSize texture_size_of(const ContainerInfo& info) {
    return {{static_cast<int>(info.shape.width), static_cast<int>(info.shape.height)}, info.gpu_bytes};
}

std::optional<TextureSize> read_texture_size(const std::filesystem::path& file, Work& work) {
    if (has_image_extension(file)) return texture_size_of(read_image_info(file));
    if (!container_format_by_name(file)) return std::nullopt;
    return texture_size_of(check_container(file, work));
}

}  // namespace tw
