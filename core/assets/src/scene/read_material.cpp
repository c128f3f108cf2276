#include <algorithm>
#include <cmath>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture_container.hpp>
#include <tickwork/base/text.hpp>

#include "image/decoders.hpp"
#include "model/maps.hpp"
#include "model/texture_uses.hpp"
#include "scene/reader.hpp"

namespace tw::scene {
namespace {

Vec3 color_of(const Json& object, const char* key, double absent) {
    const auto [red, green, blue] = numbers<3>(object, key, {absent, absent, absent});
    return Vec3d{red, green, blue}.as<float>();
}

/// By OpenGL's numbers.
void read_sampler(const Json& sampler, TextureMap& map) {
    const auto wrap_of = [&](const char* key) {
        const std::optional<std::size_t> wrap = gltf::optional_number(sampler, key);
        return wrap == 33071U ? Wrap::clamp : wrap == 33648U ? Wrap::mirror : Wrap::repeat;
    };
    map.wrap_u = wrap_of("wrapS");
    map.wrap_v = wrap_of("wrapT");
    map.smooth_enlarged = gltf::is_filtered(sampler);
    const std::size_t reduced = gltf::optional_number(sampler, "minFilter").value_or(9987);
    map.smooth_reduced = reduced % 2 == 1;
    map.mip_filter = reduced < 9984 ? MipFilter::none : reduced < 9986 ? MipFilter::nearest : MipFilter::linear;
}

void read_transform(const Json& transform, TextureMap& map) {
    const auto [x, y] = numbers<2>(transform, "offset", {0, 0});
    const auto [width, height] = numbers<2>(transform, "scale", {1, 1});
    const double angle = transform.value("rotation", 0.0);
    const auto uv = [](double u, double v) { return Uv{static_cast<float>(u), static_cast<float>(v)}; };
    map.offset = uv(x, y);
    map.u_axis = uv(width * std::cos(angle), -width * std::sin(angle));
    map.v_axis = uv(height * std::sin(angle), height * std::cos(angle));
}

bool can_decode(const gltf::Document& document, std::size_t image, Work& work) try {
    return image < document.images.size() && document.images[image] &&
           check_container(document.bytes(*document.images[image]), document.file, work).decoded_as;
} catch (const FileError&) {
    return false;
}

class MaterialReader {
public:
    MaterialReader(Reader& reader, Material& material) : reader_(reader), material_(material) {}

    void read(const Json& json) {
        const Json& core = child(json, "pbrMetallicRoughness");
        const Json& glossy = extension(json, "KHR_materials_pbrSpecularGlossiness");
        if (glossy.empty()) {
            read_color(core, "baseColorFactor", "baseColorTexture");
        } else {
            read_color(glossy, "diffuseFactor", "diffuseTexture");
        }
        const std::string_view mode = gltf::text(json, "alphaMode");
        material_.alpha_mode = mode == "BLEND"  ? AlphaMode::blend
                               : mode == "MASK" ? AlphaMode::mask
                                                : AlphaMode::opaque;
        material_.alpha_cutoff = json.value("alphaCutoff", 0.5F);
        material_.double_sided = json.value("doubleSided", false);
        material_.unlit = child(json, "extensions").contains("KHR_materials_unlit");
        if (material_.unlit) return;

        material_.normal_scale = read_map(json, "normalTexture", Slot::normal).value("scale", 1.0F);
        material_.occlusion_strength = read_map(json, "occlusionTexture", Slot::occlusion).value("strength", 1.0F);
        material_.emissive = color_of(json, "emissiveFactor", 0) *
                             extension(json, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0F);
        read_map(json, "emissiveTexture", Slot::emissive);
        if (!glossy.empty()) return read_glossiness(glossy);
        material_.metallic = core.value("metallicFactor", 1.0F);
        material_.roughness = core.value("roughnessFactor", 1.0F);
        read_map(core, "metallicRoughnessTexture", Slot::metal_rough);
        read_layers(json);
    }

private:
    void read_color(const Json& object, const char* factor, const char* texture) {
        const auto [red, green, blue, alpha] = numbers<4>(object, factor, {1, 1, 1, 1});
        material_.color = Vec3d{red, green, blue}.as<float>();
        material_.alpha = static_cast<float>(alpha);
        read_map(object, texture, Slot::color);
    }

    void read_glossiness(const Json& glossy) {
        material_.metallic = 0;
        material_.roughness = 1 - glossy.value("glossinessFactor", 1.0F);
        material_.reflectance = color_of(glossy, "specularFactor", 1);
        material_.has_glossiness = true;
        read_map(glossy, "specularGlossinessTexture", Slot::specular_color);
    }

    void read_layers(const Json& json) {
        const float index = extension(json, "KHR_materials_ior").value("ior", 1.5F);
        const float amplitude = (index - 1) / (index + 1);
        const Json& specular = extension(json, "KHR_materials_specular");
        material_.reflectance = color_of(specular, "specularColorFactor", 1) * (amplitude * amplitude);
        material_.specular = specular.value("specularFactor", 1.0F);
        read_map(specular, "specularTexture", Slot::specular);
        read_map(specular, "specularColorTexture", Slot::specular_color);

        const Json& coat = extension(json, "KHR_materials_clearcoat");
        material_.coat = coat.value("clearcoatFactor", 0.0F);
        material_.coat_roughness = coat.value("clearcoatRoughnessFactor", 0.0F);
        read_map(coat, "clearcoatTexture", Slot::coat);

        const Json& transmission = extension(json, "KHR_materials_transmission");
        material_.transmission = transmission.value("transmissionFactor", 0.0F);
        read_map(transmission, "transmissionTexture", Slot::transmission);
    }

    /// As a viewer that knows the extensions does, unless only the fallback can be decoded.
    std::optional<std::size_t> choose_source(const Json& texture) {
        std::optional<std::size_t> source = gltf::optional_number(extension(texture, "EXT_texture_webp"), "source");
        if (!source) source = gltf::optional_number(texture, "source");
        const std::optional<std::size_t> ktx2 =
            gltf::optional_number(extension(texture, "KHR_texture_basisu"), "source");
        if (!ktx2 || !source) return ktx2 ? ktx2 : source;
        const auto [entry, is_new] = reader_.decodable_images.try_emplace(*ktx2);
        if (is_new) entry->second = can_decode(reader_.document, *ktx2, reader_.work);
        return entry->second ? ktx2 : source;
    }

    /// Returns the object that names the texture.
    const Json& read_map(const Json& object, const char* key, Slot slot) {
        const Json& use = child(object, key);
        if (use.empty()) return use;
        const gltf::Document& document = reader_.document;
        const Json& texture = document.get("textures", gltf::number(use, "index"));
        const std::optional<std::size_t> source = choose_source(texture);
        if (!source) {
            reader_.warn("a texture has no image in a format that is drawn");
            return use;
        }
        if (*source >= document.images.size()) throw Malformed("has a texture whose image doesn't exist");

        const Json& transform = extension(use, "KHR_texture_transform");
        const std::size_t uv_set =
            gltf::optional_number(transform, "texCoord").value_or(gltf::optional_number(use, "texCoord").value_or(0));
        if (uv_set >= uv_sets) {
            reader_.warn(std::format("a texture is left out: only {} sets of coordinates are read", uv_sets));
            return use;
        }
        const bool is_srgb = slot == Slot::color || slot == Slot::emissive || slot == Slot::specular_color;
        MipChain*& image = reader_.images[{*source, is_srgb}];
        if (image == nullptr) image = &reader_.content.images.emplace_back(MipChain{.is_srgb = is_srgb});
        TextureMap& map = material_.maps[static_cast<std::size_t>(slot)] = {.image = image, .uv_set = uv_set};
        read_transform(transform, map);
        if (const auto sampler = gltf::optional_number(texture, "sampler")) {
            read_sampler(document.get("samplers", *sampler), map);
        }
        return use;
    }

    Reader& reader_;
    Material& material_;
};

struct WantedImage {
    std::size_t index = 0;
    std::string name;
    Bytes bytes;
    MipChain* chain = nullptr;
    ImageInfo info;
    std::string error;
};

ImageInfo read_info(const WantedImage& image, Work& work) {
    if (!is_gpu_texture(image.bytes)) return gltf::stored_image_info(image.bytes, image.name, work);
    const ImageSize size = read_gpu_texture(image.bytes, image.name, work).top().size();
    return {.width = size.width, .height = size.height, .channels = 4};
}

/// As a GPU makes them, so alpha doesn't weigh colour.
std::vector<Image> decode_levels(const gltf::Document& document, const WantedImage& wanted, int side, Work& work) {
    const ResizeOptions how{
        .role = wanted.chain->is_srgb ? Role::color : Role::data, .filter = Filter::box, .alpha_is_opacity = false};
    Source source(wanted.bytes, wanted.name, work);
    const bool is_plain = !is_gpu_texture(wanted.bytes) && wanted.info.sample_type != ImageSample::float32;
    Image top = is_plain ? decode_image(source, {.enough_side = side, .ignore_exif = true}).image
                         : gltf::decode_image(document, wanted.index, how.role, work);
    if (const ImageSize size = fit_within(top.size(), side); size != top.size()) top = resize(top, size, how, work);
    std::vector<Image> levels;
    levels.push_back(to_rgba8(std::move(top), work));
    while (levels.back().size() != ImageSize{1, 1}) {
        const Image& last = levels.back();
        levels.push_back(resize(last, {std::max(1, last.width() / 2), std::max(1, last.height() / 2)}, how, work));
    }
    return levels;
}

int affordable_side(const std::vector<WantedImage>& images, int side) {
    constexpr std::uint64_t most_pixels = 200'000'000;
    for (; side > 1; side /= 2) {
        std::uint64_t pixels = 0;
        for (const WantedImage& image : images) {
            if (!image.error.empty()) continue;
            const ImageSize size = fit_within({image.info.width, image.info.height}, side);
            pixels += static_cast<std::uint64_t>(size.width) * size.height;
        }
        if (pixels <= most_pixels) break;
    }
    return side;
}

}  // namespace

const Material& read_material(Reader& reader, std::optional<std::size_t> index) {
    const Material*& known = reader.materials[index];
    if (known != nullptr) return *known;
    Material& material = reader.content.materials.emplace_back();
    if (index) MaterialReader(reader, material).read(reader.document.get("materials", *index));
    return *(known = &material);
}

void decode_images(Reader& reader, int largest_side) {
    constexpr std::uint64_t most_bytes = 1'100'000'000;
    constexpr std::uint64_t large_bytes = 70'000'000;
    std::vector<WantedImage> images;
    for (const auto& [key, chain] : reader.images) {
        const std::optional<gltf::Blob>& blob = reader.document.images[key.first];
        if (!blob) continue;
        WantedImage& image =
            images.emplace_back(key.first, reader.document.image_name(key.first), reader.document.bytes(*blob), chain);
        try {
            image.info = read_info(image, reader.work);
            if (image.info.decoded_size() > most_bytes)
                image.error = "is too large to draw: decoded, it takes " + size_text(image.info.decoded_size());
        } catch (const FileError& error) {
            image.error = error.cause();
        }
    }
    const int side = affordable_side(images, largest_side);
    const auto decode = [&](WantedImage& image) {
        try {
            if (image.error.empty()) image.chain->levels = decode_levels(reader.document, image, side, reader.work);
        } catch (const FileError& error) {
            image.error = error.cause();
        }
    };
    // Large images take turns, so that memory doesn't grow with the number of workers.
    reader.work.for_range(images.size(), [&](std::size_t index) {
        if (images[index].info.decoded_size() <= large_bytes) decode(images[index]);
    });
    for (WantedImage& image : images) {
        if (image.info.decoded_size() > large_bytes) decode(image);
        std::vector<SceneTexture>& textures = reader.scene.textures;
        if (!image.error.empty()) {
            reader.warn(std::format("the texture \"{}\" {}", image.name, image.error));
        } else if (textures.empty() || textures.back().name != image.name) {
            textures.push_back({image.name, {image.info.width, image.info.height}});
        }
    }
}

}  // namespace tw::scene
