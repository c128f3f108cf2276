#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <string>
#include <vector>

#include <tickwork/assets/cube.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/assets/texture_cooker.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/cook_codec.hpp"
#include "common/cook_options.hpp"
#include "common/cook_size.hpp"
#include "common/cube_sources.hpp"
#include "common/image_options.hpp"

namespace tw {
namespace {

/// One image, or the six faces of a cube, with the values that the codec is to hold.
struct Sources {
    std::vector<Texture> textures;
    Codec codec = Codec::bc7;
    TopLevel top;
};

/// That of the image, or of a cube's face.
ImageSize source_size(std::span<const Texture> textures, const CookOptions& options) {
    if (!options.cube) return textures.front().image.size();
    const auto width = [](const Texture& face) { return face.image.width(); };
    const int widest = width(*std::ranges::max_element(textures, {}, width));
    const int side = textures.size() == 1 ? std::max(widest / 4, 1) : widest;
    return {side, side};
}

/// Only floats come premultiplied, so they stay so if they stay floats.
Premultiplied premultiplied_for(const CookOptions& options) {
    const bool keeps_floats =
        options.codec ? channels_of(*options.codec) == 4 && sample_type_of(*options.codec) == ImageSample::float32
                      : options.file() != TextureFile::dx9;
    return options.premultiply && keeps_floats && !options.alpha_cutoff ? Premultiplied::keep : Premultiplied::undo;
}

Sources read_sources(Item& item, const CookOptions& options, Work& work) {
    Sources sources;
    if (options.cube) {
        // A clear sky has the colour of a flat normal map, so a cube's role is never guessed.
        sources.textures = read_cube(item, options.role.value_or(Role::color), premultiplied_for(options), work);
    } else {
        sources.textures.push_back(read_item_texture(item, options.role, work, premultiplied_for(options)));
    }
    for (Texture& texture : sources.textures) {
        // Whoever gives a cutoff has an alpha test, whatever a material says.
        if (options.alpha_cutoff) texture.alpha_is_opacity = texture.role == Role::color;
    }
    const ImageSize size = source_size(sources.textures, options);
    sources.codec = settle_codec(item, sources.textures, options, work);
    prepare_values(item, sources.textures, sources.codec, options, work);
    sources.top = top_level_of(size, has_blocks(sources.codec), options);
    if (std::string change = describe_change(size, sources.top, options); !change.empty()) item.note(std::move(change));
    item.detail("codec", ascii_lower(codec_name(sources.codec)));
    item.detail("source_width", sources.textures.front().info.width);
    item.detail("source_height", sources.textures.front().info.height);
    return sources;
}

/// Uses up the sources' pixels.
TextureCooker start_cooking(Sources& sources, const CookOptions& options, Work& work) {
    const Texture& first = sources.textures.front();
    const CookSettings settings{.codec = sources.codec,
                                .role = first.role,
                                .tag_srgb = !options.no_srgb && options.file() != TextureFile::dx9,
                                .premultiply = options.premultiply,
                                .is_premultiplied = first.is_premultiplied,
                                .wrap = options.wrap,
                                .alpha_is_opacity = first.alpha_is_opacity,
                                .alpha_cutoff = options.alpha_cutoff,
                                .padded_size = sources.top.whole};
    std::vector<Image> faces;
    faces.reserve(sources.textures.size());
    for (Texture& texture : sources.textures) faces.push_back(std::move(texture.image));
    if (options.cube && faces.size() == 1) {
        faces = project_panorama(faces.front(), sources.top.content.width,
                                 {.role = first.role, .alpha_is_opacity = first.alpha_is_opacity}, work);
    }
    return {std::move(faces), sources.top.content, settings, work};
}

void report_error(Item& item, const TextureCooker& cooker, Work& work) {
    if (sample_type_of(cooker.texture().top().codec()) == ImageSample::float32) {
        const double error = cooker.measure_last_level(measure_log_error, work);
        item.detail("log_error", std::round(error * 1e4) / 1e4);
        return item.note(std::format("Its mean error is {:.4f} stops.", error));
    }
    constexpr double lossless = 100;  // JSON has no infinity.
    const auto measure = [](const Image& source, const EncodedImage& encoded, Work& own) {
        return std::min(measure_psnr(source, encoded, own), double{lossless});
    };
    const double psnr = cooker.measure_last_level(measure, work);
    item.detail("psnr", std::round(psnr * 100) / 100);
    item.note(psnr == lossless ? "Nothing was lost to compression." : std::format("PSNR {:.2f} dB.", psnr));
}

/// Adds the next level, and after it all that are too small to be worth a stage of their own.
void add_mips(TextureCooker& cooker, Work& work) {
    const auto is_small = [&] {
        const ImageSize size = cooker.texture().levels.back().front().size();
        return std::max(size.width, size.height) <= 512;
    };
    do {
        cooker.add_level(work);
    } while (!cooker.has_all_levels() && is_small());
}

void report_result(Item& item, const GpuTexture& texture, const TopLevel& top) {
    item.detail("width", top.whole.width);
    item.detail("height", top.whole.height);
    if (top.content != top.whole) {
        item.detail("content_width", top.content.width);
        item.detail("content_height", top.content.height);
    }
    item.detail("levels", texture.levels.size());
    item.detail("srgb", texture.srgb);
    if (texture.is_cube) item.detail("faces", 6);
    if (texture.is_premultiplied) item.detail("premultiplied", true);
}

Task<> cook(Item& item, const CookOptions& options) {
    auto sources = co_await item.stage("Reading", [&](Work& work) { return read_sources(item, options, work); });
    const bool resizes = options.cube || sources->top.whole != sources->textures.front().image.size();
    auto cooker = co_await item.stage(resizes ? "Resizing" : "Compressing", [&](Work& work) {
        TextureCooker started = start_cooking(sources, options, work);
        if (!resizes) started.add_level(work);
        return started;
    });
    if (resizes) co_await item.stage("Compressing", [&](Work& work) { cooker->add_level(work); });
    if (options.measure) co_await item.stage("Measuring", [&](Work& work) { report_error(item, cooker, work); });
    while (!options.no_mips && !cooker->has_all_levels()) {
        co_await item.stage(std::format("Mip {}", cooker->texture().levels.size()),
                            [&](Work& work) { add_mips(cooker, work); });
    }
    report_result(item, cooker->texture(), sources->top);
    const std::string extension(extension_of(options.file()));
    const auto write = [&](Sink& sink, Work& work) {
        write_gpu_texture(cooker->texture(), options.file(), sink, work);
    };
    if (item.inputs().size() == 1) co_return co_await item.write(extension, write);
    co_await item.write_as(cube_name(item) + extension, write);
}

void check_options(const CookOptions& options) {
    if (!options.codec || can_hold(options.file(), *options.codec)) return;
    const bool is_old = options.file() == TextureFile::dx9;
    throw UsageError(std::format("container: {} can't hold {}, so choose {}", is_old ? "dx9" : "dds",
                                 codec_name(*options.codec),
                                 is_old ? "another container, or the codec bc1, bc3 or rgba8" : "ktx2"));
}

std::vector<std::pair<std::string, std::optional<Codec>>> codec_choices() {
    std::vector<std::pair<std::string, std::optional<Codec>>> choices{{"auto", std::nullopt}};
    for (std::size_t number = 0; number < codec_count; ++number) {
        const auto codec = static_cast<Codec>(number);
        if (can_compress(codec)) choices.emplace_back(ascii_lower(codec_name(codec)), codec);
    }
    return choices;
}

/// The larger of what the sources take and what the top level does, since padding and floats can both add much.
std::uint64_t estimate_memory(const CookOptions& options, std::span<const std::filesystem::path> inputs) {
    std::uint64_t sources = 0;
    std::uint64_t largest_top = 0;
    for (const std::filesystem::path& input : inputs) {
        ImageInfo info = read_image_info(input);
        if (options.cube && inputs.size() == 1) check_lone_cube_source({info.width, info.height}, input);
        if (options.codec) info.sample_type = std::max(info.sample_type, sample_type_of(*options.codec));
        sources += image_memory(info);
        const auto [width, height] = top_level_of({info.width, info.height}, true, options).whole;
        largest_top =
            std::max(largest_top, image_memory({.width = width, .height = height, .sample_type = info.sample_type}));
    }
    // Both a premultiplied copy and an uncompressed codec take as much again as the level itself.
    return std::max(sources, inputs.size() * largest_top) * (options.premultiply ? 7 : 5) / 5;
}

}  // namespace

Tool cook_textures_tool() {
    using Options = CookOptions;
    About max_size = about_max_size();
    max_size.min = 4;
    max_size.max = max_texture_side;
    return ToolOf<Options>({.name = "cook-textures",
                            .menu = "Images/Cook textures",
                            .help = "Makes DDS or KTX2 textures for the GPU, with mips and block compression.",
                            .extensions = image_tool_extensions(),
                            .version = 4,
                            .is_safe_to_preview = true,
                            .libraries = image_libraries()})
        .choice(
            "codec", &Options::codec, codec_choices(),
            {.help = "Auto is for PCs: BC5 for normal maps, BC4 for grey data, BC6H for HDR and BC7 for the rest, "
                     "but heights and small pixel art stay uncompressed. Phones take astc, and any GPU takes uastc."})
        .choice(
            "container", &Options::container,
            {{"auto", std::nullopt}, {"dds", TextureFile::dds}, {"dx9", TextureFile::dx9}, {"ktx2", TextureFile::ktx2}},
            {.help = "Auto is DDS, or KTX2 for astc and uastc. dx9 is DDS with the old header, for BC1 and BC3."})
        .option("no-mips", &Options::no_mips, {.help = "Writes the top level alone."})
        .option("max-size", &Options::max_size, std::move(max_size))
        .option("power-of-two", &Options::power_of_two, {.help = "Makes each side a power of two."})
        .choice("fit", &Options::fit, {{"stretch", Fit::stretch}, {"pad", Fit::pad}},
                {.help = "How an image reaches whole blocks or a power of two. Pad keeps its pixels, and adds to the "
                         "right and below."})
        .option("cube", &Options::cube,
                {.help = "Makes a cube map of a panorama, a cross, or six files such as sky_px and sky_nx."})
        .choice("role", &Options::role, role_choices(), about_role())
        .option("flip-green", &Options::flip_green, {.help = "Turns OpenGL normal maps into DirectX ones, or back."})
        .option(
            "alpha-cutoff", &Options::alpha_cutoff,
            {.help = "The threshold of your alpha test. Every mip of a colour texture then covers as much as the top.",
             .min = 0.01,
             .max = 0.99})
        .option("premultiply", &Options::premultiply,
                {.help = "Multiplies colour by alpha. Data and normal maps stay as they are."})
        .option("no-srgb", &Options::no_srgb,
                {.help = "Leaves out the sRGB tag, for engines such as PixiJS that would draw colour too dark."})
        .option("wrap", &Options::wrap, {.help = "For tiling textures: filters each edge with the opposite one."})
        .option("measure", &Options::measure, {.help = "Reports how close the top level is to its source."})
        .check(check_options)
        .survey(role_survey())
        .output([](const Options& options) { return std::string(extension_of(options.file())); })
        .plan_if(&Options::cube,
                 [](const Options& options, std::span<const std::string> inputs) {
                     return plan_cubes(inputs, extension_of(options.file()));
                 })
        .memory(estimate_memory)
        .each(cook);
}

}  // namespace tw
