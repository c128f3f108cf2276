#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/assets/image_read.hpp>

#include "model/document.hpp"

namespace tw::gltf {

/// Throws `Malformed` if one of the document's images is damaged. It must have its data. glTF has no images of floats,
/// so those become integers, by `role`.
[[nodiscard]] Image decode_image(const Document& document, std::size_t image, Role role, Work& work);
/// glTF shows an image as it is stored, so this and `decode_image` ignore an EXIF orientation.
[[nodiscard]] ImageInfo stored_image_info(Bytes bytes, const std::filesystem::path& name, Work& work);
/// Nothing if the image has no data, or can't be read.
[[nodiscard]] std::optional<ImageSize> find_image_size(const Document& document, std::size_t image, Work& work);
[[nodiscard]] Blob keep_as_png(Document& document, const Image& image, Work& work);

/// Embeds this data as one of the document's images.
void set_image(Document& document, std::size_t index, const Blob& blob, std::string_view media_type);
/// A white pixel holds the image's place, so that no index changes.
void clear_image(Document& document, std::size_t index, Work& work);

/// Finishes the materials of a converted model. The importer opens no image, so it lists each material's maps under
/// "maps", by what they drive. This packs them into glTF's channels, passes over those that have no data, and removes
/// the images that are left unused. Adds to `notes`.
void place_maps(Document& document, std::vector<std::string>& notes, Work& work);

}  // namespace tw::gltf
