#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <optional>
#include <string>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/image_options.hpp"

namespace tw {
namespace {

constexpr int usual_jpeg_quality = 90;

struct ConvertOptions {
    ImageFormat format = ImageFormat::png;
    std::optional<int> quality;
    double scale = 1;
    std::optional<int> max_size;
    Filter filter = Filter::lanczos;
    std::optional<Role> role;
    std::string background = "#ffffff";
};

std::string extension_of(const ConvertOptions& options) {
    if (options.format == ImageFormat::png) return ".png";
    if (options.format == ImageFormat::exr) return ".exr";
    return options.format == ImageFormat::webp ? ".webp" : ".jpg";
}

std::array<std::uint8_t, 3> parse_background(std::string_view text) {
    const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
    const char* const end = digits.data() + digits.size();
    unsigned rgb = 0;
    if (digits.size() != 6 || std::from_chars(end - 6, end, rgb, 16).ptr != end) {
        throw UsageError(std::format("background: \"{}\" is not six hex digits, such as ff8800", text));
    }
    return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8), static_cast<std::uint8_t>(rgb)};
}

void check_options(const ConvertOptions& options) {
    if (options.quality && options.format != ImageFormat::webp && options.format != ImageFormat::jpeg) {
        throw UsageError(
            std::format("quality: {} is lossless, so choose the format webp or jpeg", format_name(options.format)));
    }
    parse_background(options.background);
}

ImageSize output_size(const ImageInfo& info, const ConvertOptions& options, const std::filesystem::path& input) {
    const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * options.scale))); };
    ImageSize size{scaled(info.width), scaled(info.height)};
    if (options.max_size) size = fit_within(size, *options.max_size);
    if (std::max(size.width, size.height) > max_image_side) {
        throw FileError(input, std::format("would be {}×{} pixels, over the limit of {} a side", size.width,
                                           size.height, with_commas(max_image_side)));
    }
    return size;
}

std::uint64_t estimate_memory(const ConvertOptions& options, std::span<const std::filesystem::path> inputs) {
    ImageInfo input = read_image_info(inputs.front());
    if (options.format == ImageFormat::exr) input.sample_type = ImageSample::float32;
    const auto [width, height] = output_size(input, options, inputs.front());
    const ImageInfo output{.width = width, .height = height, .channels = 4, .sample_type = input.sample_type};
    // libwebp works on several copies of the image.
    const int copies = options.format == ImageFormat::webp ? 3 : 1;
    return std::max(image_memory(input), input.decoded_size() + copies * image_memory(output));
}

void remove_transparency(Item& item, Texture& texture, const ConvertOptions& options, Work& work) {
    if (is_opaque(texture.image, work)) return;
    if (!texture.alpha_is_opacity) return item.note("JPEG has no alpha, so that channel was left out.");
    texture.image = flatten(texture.image, parse_background(options.background), work);
    item.note(
        std::format("JPEG has no alpha, so transparent pixels were put on a background of {}.", options.background));
}

/// Lossy WebP always halves chroma, so channels that mean different things would leak into each other.
std::optional<int> webp_quality(Item& item, const Texture& texture, const ConvertOptions& options, Work& work) {
    if (!options.quality || texture.role == Role::color || is_grey(texture.image, work)) return options.quality;
    item.note(
        std::format("Lossy WebP would mix the channels of a {} map, so it is lossless.", role_name(texture.role)));
    return std::nullopt;
}

void write_texture(Item& item, Texture& texture, const ConvertOptions& options, Sink& sink, Work& work) {
    if (options.format == ImageFormat::exr) return write_exr(texture.image, exr_options_for(texture, work), sink, work);
    const bool keeps_16_bits = options.format == ImageFormat::png && texture.role != Role::color;
    const bool rounds_data = texture.image.is_float() && texture.role != Role::color && !keeps_16_bits;
    const std::string change = to_integers(texture, keeps_16_bits ? ImageSample::uint16 : ImageSample::uint8, work);
    if (!change.empty()) item.note(change);
    if (rounds_data)
        item.note(std::format("{} holds 8 bits a channel, so floats were rounded.", format_name(options.format)));
    if (options.format == ImageFormat::png) return write_png(texture.image, sink, work);
    if (texture.image.sample_type() == ImageSample::uint16) {
        item.note(std::format("{} holds 8 bits a channel, so 16 were rounded.", format_name(options.format)));
    }
    if (options.format == ImageFormat::webp)
        return write_webp(texture.image, webp_quality(item, texture, options, work), sink, work);
    remove_transparency(item, texture, options, work);
    write_jpeg(texture.image, texture.role, options.quality.value_or(usual_jpeg_quality), sink, work);
}

Texture read_input(Item& item, const ConvertOptions& options, Work& work) {
    const Premultiplied premultiplied = options.format == ImageFormat::exr ? Premultiplied::keep : Premultiplied::undo;
    Texture texture = read_item_texture(item, options.role, work, premultiplied);
    Image& image = texture.image;
    if (options.format != ImageFormat::exr || image.is_float()) return texture;
    image = texture.role == Role::color ? to_light(image, work)
                                        : convert_pixels(image, image.channels(), ImageSample::float32, work);
    return texture;
}

Task<> convert(Item& item, const ConvertOptions& options) {
    auto texture = co_await item.stage("Reading", [&](Work& work) { return read_input(item, options, work); });
    const ImageSize size = output_size(texture->info, options, item.input());
    if (size != texture->image.size()) {
        co_await item.stage("Resizing", [&](Work& work) {
            const ResizeOptions how{
                .role = texture->role, .filter = options.filter, .alpha_is_opacity = texture->alpha_is_opacity};
            texture->image = resize(texture->image, size, how, work);
        });
    }
    item.detail("width", size.width);
    item.detail("height", size.height);
    co_await item.write(extension_of(options),
                        [&](Sink& sink, Work& work) { write_texture(item, texture, options, sink, work); });
}

}  // namespace

Tool convert_images_tool() {
    using Options = ConvertOptions;
    return ToolOf<Options>(
               {.name = "convert-images",
                .menu = "Images/Convert images",
                .help = "Converts and resizes images, filtering colour, data and normal maps each in its own way.",
                .extensions = image_tool_extensions(),
                .version = 4,
                .is_safe_to_preview = true,
                .libraries = image_libraries()})
        .choice("format", &Options::format,
                {{"png", ImageFormat::png},
                 {"webp", ImageFormat::webp},
                 {"jpeg", ImageFormat::jpeg},
                 {"exr", ImageFormat::exr}},
                {.help = "The format to write."})
        .option("quality", &Options::quality,
                {.help = "For WebP and JPEG. Without it, WebP is lossless and JPEG has 90.", .min = 1, .max = 100})
        .option("scale", &Options::scale, {.help = "Multiplies each side: 0.5 halves it.", .min = 0.001, .max = 64})
        .option("max-size", &Options::max_size, about_max_size())
        .choice("filter", &Options::filter, {{"lanczos", Filter::lanczos}, {"nearest", Filter::nearest}},
                {.help = "How to resize. Nearest copies pixels, for pixel art."})
        .choice("role", &Options::role, role_choices(), about_role())
        .option("background", &Options::background,
                {.help = "The colour behind transparent pixels in a JPEG, as six hex digits."})
        .check(check_options)
        .survey(role_survey())
        .output(extension_of)
        .memory(estimate_memory)
        .each(convert);
}

}  // namespace tw
