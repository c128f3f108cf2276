#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/file.hpp>

#include "model/maps.hpp"

namespace tw::gltf {

std::optional<ImageSize> find_image_size(const Document& document, std::size_t image) try {
    if (!document.images[image]) return std::nullopt;
    const ImageInfo info = read_image_info(document.bytes(*document.images[image]), document.file);
    return ImageSize{info.width, info.height};
} catch (const FileError&) {
    return std::nullopt;
}

}  // namespace tw::gltf
