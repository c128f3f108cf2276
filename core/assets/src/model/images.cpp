#include <algorithm>
#include <array>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/assets/texture_container.hpp>
#include <tickwork/base/file.hpp>

#include "image/decoders.hpp"
#include "model/maps.hpp"
#include "model/texture_uses.hpp"

namespace tw {

using namespace gltf;

ImageInfo gltf::stored_image_info(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Source source(bytes, name, work);
    return tw::decode_image(source, {.header_only = true, .ignore_exif = true}).info;
}

std::optional<ImageSize> gltf::find_image_size(const Document& document, std::size_t image, Work& work) try {
    if (!document.images[image]) return std::nullopt;
    const Bytes bytes = document.bytes(*document.images[image]);
    if (is_gpu_texture(bytes)) {
        const TextureShape shape = check_container(bytes, document.file, work).shape;
        const auto side = [](std::uint32_t pixels) { return static_cast<int>(std::min(pixels, 1U << 30)); };
        return ImageSize{side(shape.width), side(shape.height)};
    }
    const ImageInfo info = stored_image_info(bytes, document.file, work);
    return ImageSize{info.width, info.height};
} catch (const FileError&) {
    return std::nullopt;
}

void gltf::set_image(Document& document, std::size_t index, const Blob& blob, std::string_view media_type) {
    Json& image = document.json["images"][index];
    const std::optional<std::size_t> old_view = optional_number(image, "bufferView");
    if (!old_view || blob.store != document.images[index]->store) {
        const std::size_t view = list(document.json, "bufferViews").size();
        document.set_view(view, blob);
        image["bufferView"] = view;
        if (old_view) document.vacated_views.insert(*old_view);
    }
    image["mimeType"] = media_type;
    document.images[index] = blob;
}

void gltf::clear_image(Document& document, std::size_t index, Work& work) {
    Image white(1, 1, 3);
    std::ranges::fill(white.bytes(), 255);
    set_image(document, index, keep_as_png(document, white, work), "image/png");
}

void move_textures_out(Model& model, const TextureStore& store) {
    using Extension = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Extension, 6> extensions{{{"image/png", ".png"},
                                                   {"image/jpeg", ".jpg"},
                                                   {"image/webp", ".webp"},
                                                   {"image/ktx2", ".ktx2"},
                                                   {"image/vnd-ms.dds", ".dds"},
                                                   {"image/avif", ".avif"}}};
    Document& document = model.document();
    std::vector<std::pair<std::size_t, std::string_view>> moved;
    blaming(document.file, [&] {
        for (const auto& [image, role] : shown_images(document)) {
            const std::string_view media_type = text(document.get("images", image), "mimeType");
            const auto* const known = std::ranges::find(extensions, media_type, &Extension::first);
            if (known != extensions.end()) moved.emplace_back(image, known->second);
        }
    });
    for (const auto& [index, extension] : moved) {
        Json& image = document.json["images"][index];
        image["uri"] = store(document.bytes(*document.images[index]), extension);
        document.vacated_views.insert(number(image, "bufferView"));
        image.erase("bufferView");
    }
}

}  // namespace tw
