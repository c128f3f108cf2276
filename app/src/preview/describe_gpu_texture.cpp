#include "describe_gpu_texture.hpp"

#include <algorithm>
#include <format>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture_container.hpp>
#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

#include "pyramid.hpp"

namespace tw {
namespace {

Role role_of(const GpuTexture& texture) {
    const Codec codec = texture.top().codec();
    if (codec == Codec::bc5) return Role::normal;
    const bool is_light = sample_type_of(codec) == ImageSample::float32 && channels_of(codec) >= 3;
    return texture.srgb || is_light ? Role::color : Role::data;
}

std::vector<Fact> facts_of(const ContainerInfo& info) {
    const TextureShape& shape = info.shape;
    std::vector<Fact> facts{{"Pixels", pixels_text({static_cast<int>(shape.width), static_cast<int>(shape.height)})}};
    if (shape.faces > 1) facts.push_back({"Cube", counted(shape.faces, "face")});
    if (shape.layers > 1) facts.push_back({"Array", counted(shape.layers, "layer")});
    if (shape.depth > 1) facts.push_back({"Volume", counted(shape.depth, "slice")});
    // The first KTX has sRGB among its pixel formats.
    if (info.format != ContainerFormat::ktx) facts.push_back({"Values", info.srgb ? "sRGB" : "Linear"});
    facts.push_back({"Mip levels", std::to_string(shape.levels)});
    if (info.gpu_bytes) facts.push_back({"On the GPU", size_text(*info.gpu_bytes)});
    return facts;
}

}  // namespace

std::string pixels_text(ImageSize size) { return std::format("{} × {}", size.width, size.height); }

Preview describe_gpu_texture(Bytes bytes, const std::filesystem::path& name, const Uploader& upload, Work& work) {
    const ContainerInfo info = check_container(bytes, name, work);
    Preview preview{.format = std::format("{} {}", format_name(info.format), info.pixel_format)};
    preview.is_cooked = true;
    preview.gpu_bytes = info.gpu_bytes.value_or(0);
    preview.facts = facts_of(info);
    if (!info.decoded_as) {
        preview.facts.push_back({"Picture", "None, as Tickwork doesn't decode this format"});
        return preview;
    }
    const GpuTexture texture = read_gpu_texture(bytes, name, work);
    for (std::size_t level = 0; level < texture.levels.size(); ++level) {
        preview.mips.push_back(make_pyramid(decode_level(texture, level, work), role_of(texture), upload, work));
    }
    if (texture.top().codec() == Codec::bc5) preview.facts.push_back({"Blue", "Rebuilt from red and green"});
    if (texture.is_premultiplied) preview.facts.push_back({"Alpha", "Premultiplied, shown straight"});
    return preview;
}

std::uint64_t decoded_gpu_size(const std::filesystem::path& file) {
    Work work;
    const ContainerInfo info = check_container(file, work);
    const TextureShape& shape = info.shape;
    // A cube is shown as a cross, which has twelve cells.
    const std::uint64_t images = std::uint64_t{shape.depth} * shape.layers * (shape.faces > 1 ? 12 : 1);
    return info.decoded_as ? images * shape.width * shape.height * 4 * sample_size(*info.decoded_as) : 0;
}

Image gpu_texture_thumbnail(const std::filesystem::path& file, int side, Work& work) {
    // A good file in a format that isn't decoded gets a plain icon, not a warning sign.
    if (!check_container(file, work).decoded_as) return {};
    const GpuTexture texture = read_gpu_texture(read_file(file, work), file, work);
    const auto is_too_small = [&](const GpuTexture::Level& level) {
        return std::max(level.front().size().width, level.front().size().height) < side;
    };
    const auto too_small = std::find_if(texture.levels.begin() + 1, texture.levels.end(), is_too_small);
    const Image image = decode_level(texture, too_small - texture.levels.begin() - 1, work);
    Texture small{.role = role_of(texture)};
    small.image = resize(image, fit_within(image.size(), side), {.role = small.role}, work);
    to_integers(small, ImageSample::uint8, work);
    return to_rgba8(std::move(small.image), work);
}

}  // namespace tw
