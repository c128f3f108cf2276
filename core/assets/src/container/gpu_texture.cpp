#include <tickwork/assets/gpu_texture.hpp>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <format>

#include <tickwork/assets/cube.hpp>
#include <tickwork/assets/premultiply.hpp>
#include <tickwork/base/text.hpp>

#include "container/texture_files.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr std::size_t most_images_in_a_level = 16384;

Image decode_image(const GpuTexture& texture, const EncodedImage& encoded, Work& work) {
    Image image = decompress(encoded, work);
    if (encoded.codec() == Codec::bc5) rebuild_normal_z(image, work);
    if (texture.is_premultiplied) unpremultiply(image, texture.srgb, work);
    return image;
}

}  // namespace

ImageSize container::level_size(const TextureShape& shape, std::uint32_t level) {
    return {static_cast<int>(std::max(shape.width >> level, 1U)),
            static_cast<int>(std::max(shape.height >> level, 1U))};
}

std::size_t container::images_in(const TextureShape& shape, std::uint32_t level) {
    return std::size_t{std::max(shape.depth >> level, 1U)} * shape.layers * shape.faces;
}

void container::write_long(Bytes bytes, Sink& sink, Work& work) {
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece) {
        work.check();
        sink.write(bytes.subspan(offset, std::min(piece, bytes.size() - offset)));
    }
}

std::string_view extension_of(TextureFile file) { return file == TextureFile::ktx2 ? ".ktx2" : ".dds"; }

bool can_hold(TextureFile file, Codec codec) {
    if (file == TextureFile::dx9) return codec == Codec::bc1 || codec == Codec::bc3 || codec == Codec::rgba8;
    return can_compress(codec) && (file == TextureFile::ktx2 || container::names_of(codec).dxgi.linear != 0);
}

void write_gpu_texture(const GpuTexture& texture, TextureFile file, Sink& sink, Work& work) {
    assert(!texture.levels.empty() && texture.levels.front().size() == (texture.is_cube ? 6 : 1) &&
           "only a plain texture or a cube is written");
    assert(can_hold(file, texture.top().codec()) && "ask can_hold first");
    assert((!texture.srgb || can_be_srgb(texture.top().codec())) && "this codec can't be tagged sRGB");
    if (file == TextureFile::ktx2) return container::write_ktx2(texture, sink, work);
    container::write_dds(texture, file == TextureFile::dx9, sink, work);
}

bool is_gpu_texture(Bytes bytes) {
    const std::optional<ContainerFormat> format = read_container_format(bytes);
    return format == ContainerFormat::dds || format == ContainerFormat::ktx2;
}

GpuTexture read_gpu_texture(Bytes bytes, const std::filesystem::path& name, Work& work) {
    const ContainerInfo info = check_container(bytes, name, work);
    const TextureShape& shape = info.shape;
    Source source(bytes, name, work);
    if (!info.decoded_as) source.fail(std::format("holds {} pixels, which Tickwork can't decode", info.pixel_format));
    if (std::max(shape.width, shape.height) > max_image_side) {
        source.fail(std::format("is {}×{} pixels, over the limit of {} a side", shape.width, shape.height,
                                with_commas(max_image_side)));
    }
    if (container::images_in(shape, 0) > most_images_in_a_level) {
        source.fail(std::format("has over {} layers or slices", with_commas(most_images_in_a_level)));
    }
    return (info.format == ContainerFormat::dds ? container::read_dds : container::read_ktx2)(bytes, source);
}

void check_packed_levels(const std::filesystem::path& file, Work& work) {
    Source source(file, work);
    container::check_packed_levels(source);
}

void check_packed_levels(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Source source(bytes, name, work);
    container::check_packed_levels(source);
}

Image decode_level(const GpuTexture& texture, std::size_t level, Work& work) {
    const GpuTexture::Level& images = texture.levels.at(level);
    if (images.size() == 1) return decode_image(texture, images.front(), work);

    const auto [width, height] = images.front().size();
    const auto count = static_cast<int>(images.size());
    const bool is_cross = texture.is_cube && std::max(4 * width, 3 * height) <= max_image_side;
    const int wanted_columns = static_cast<int>(std::ceil(std::sqrt(1.0 * count * height / width)));
    const int columns = is_cross ? 4 : std::min({wanted_columns, count, max_image_side / width});
    const int rows = is_cross ? 3 : std::min((count + columns - 1) / columns, max_image_side / height);
    Image sheet(columns * width, rows * height, 4, sample_type_of(images.front().codec()));
    for_strips(sheet, work, [&](int top, int bottom) { std::fill(sheet.row(top), sheet.row(bottom), 0); });
    for (int index = 0; index < std::min(count, columns * rows); ++index) {
        const GridCell cell = is_cross ? cross_cells.at(index) : GridCell{index % columns, index / columns};
        paste(decode_image(texture, images[index], work), sheet, cell.column * width, cell.row * height, work);
    }
    return sheet;
}

}  // namespace tw
