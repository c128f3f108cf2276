#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <string>

#include <tickwork/assets/blocks.hpp>
#include <tickwork/assets/codec_choice.hpp>
#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/hidden_color.hpp>
#include <tickwork/assets/libraries.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/tool.hpp>

#include "common/image_options.hpp"

namespace tw {
namespace {

/// The longest side that Direct3D loads.
constexpr int max_texture_side = 16384;

struct CookOptions {
    std::optional<Codec> codec;
    bool no_mips = false;
    int max_size = max_texture_side;
    std::optional<Role> role;
    bool flip_green = false;
    std::optional<double> alpha_cutoff;
    bool wrap = false;
    bool measure = false;
};

/// A texture on its way to a file. `level` is the last one that `dds` holds.
struct Cooking {
    Image level;
    Role role = Role::color;
    Codec codec = Codec::bc7;
    MipOptions mips;
    CompressOptions compression;
    GpuTexture dds;
};

int longest_side(const Image& image) { return std::max(image.width(), image.height()); }

bool is_wide(Codec codec) { return codec == Codec::r16 || codec == Codec::rgba16; }

/// Says what a codec that was asked for leaves out.
void note_losses(Item& item, const Texture& texture, Codec codec, bool opaque, Work& work) {
    const bool is_color = texture.role == Role::color;
    const bool is_red_alone = codec == Codec::bc4 || codec == Codec::r16;
    if (is_color && !can_be_srgb(codec)) item.note(std::format("{} can't be tagged sRGB.", codec_name(codec)));
    if (is_red_alone && !is_grey(texture.image, work)) item.note(std::format("{} keeps red alone.", codec_name(codec)));
    if (codec == Codec::bc5 && !texture.has_normal_y) item.note("BC5 keeps red and green alone.");
    if (opaque) return;
    if (codec == Codec::bc1 && texture.alpha_is_opacity) {
        item.note("BC1 makes each pixel either opaque or transparent.");
    } else if (codec == Codec::bc1 || codec == Codec::bc5 || is_red_alone) {
        item.note(std::format("Alpha was left out of {}.", codec_name(codec)));
    }
}

Codec settle_codec(Item& item, const Texture& texture, const CookOptions& options, bool opaque, Work& work) {
    if (options.codec) {
        note_losses(item, texture, *options.codec, opaque, work);
        return *options.codec;
    }
    CodecChoice choice = choose_codec(texture, longest_side(texture.image) > options.max_size, work);
    if (!choice.note.empty()) item.note(std::move(choice.note));
    return choice.codec;
}

/// A shader rebuilds BC5's z for a unit vector that faces outwards.
void prepare_for_bc5(Item& item, Image& normals, Work& work) {
    const NormalFlaws flaws = measure_normals(normals, work);
    if (flaws.backward > 0) {
        item.note(std::format("BC5 can't hold a z below 0, which {:.2g} % of its normals have.",
                              std::min(flaws.backward, 0.99) * 100));
    }
    if (flaws.too_short < 0.5) return;
    normalize_normals(normals, work);
    item.note("Its normals were brought to unit length, so that BC5 keeps their directions.");
}

/// Direct3D takes a block format only if the top level is whole blocks.
ImageSize top_size(ImageSize source, Codec codec, int max_size) {
    const ImageSize size = fit_within(source, max_size);
    if (!has_blocks(codec)) return size;
    const auto whole_blocks = [&](int side) { return std::min(side + 3, max_size) / 4 * 4; };
    return {whole_blocks(size.width), whole_blocks(size.height)};
}

Cooking read_source(Item& item, const CookOptions& options, Work& work) {
    Texture texture = read_item_texture(item, options.role, work);
    // Whoever gives a cutoff has an alpha test, whatever a material says.
    if (options.alpha_cutoff) texture.alpha_is_opacity = texture.role == Role::color;
    const bool opaque = is_opaque(texture.image, work);
    const Codec codec = settle_codec(item, texture, options, opaque, work);
    if (texture.image.sample_type() == ImageSample::uint16 && !is_wide(codec))
        item.note("Its 16 bits a channel were rounded to 8.");
    if (texture.role == Role::normal && codec == Codec::bc5) prepare_for_bc5(item, texture.image, work);
    if (texture.alpha_is_opacity && !opaque) fill_hidden_color(texture.image, work);
    item.detail("codec", ascii_lower(codec_name(codec)));
    item.detail("source_width", texture.image.width());
    item.detail("source_height", texture.image.height());

    Cooking cooking{.level = std::move(texture.image), .role = texture.role, .codec = codec};
    if (options.flip_green && texture.has_normal_y) {
        if (cooking.level.channels() < 3) cooking.level = to_rgba8(std::move(cooking.level), work);
        flip_green(cooking.level, work);
    }
    cooking.mips.wrap = options.wrap;
    cooking.mips.alpha_is_opacity = texture.alpha_is_opacity;
    if (options.alpha_cutoff && !opaque && cooking.role == Role::color) {
        cooking.mips.cutout = measure_cutout(cooking.level, *options.alpha_cutoff, work);
    }
    // BC1 blackens what it cuts out, which only colour can bear.
    cooking.compression.alpha_cutoff = texture.alpha_is_opacity ? options.alpha_cutoff.value_or(0.5) : 0;
    cooking.compression.alpha_is_opacity = texture.alpha_is_opacity;
    cooking.dds.srgb = cooking.role == Role::color && can_be_srgb(codec);
    return cooking;
}

void resize_top(Item& item, Cooking& cooking, ImageSize size, int max_size, Work& work) {
    const auto [width, height] = cooking.level.size();
    item.note(std::format("Resized from {}×{} to {}×{}, {}.", width, height, size.width, size.height,
                          std::max(width, height) > max_size
                              ? std::format("for the limit of {} pixels a side", with_commas(max_size))
                              : "since Direct3D needs a block format's sides to be multiples of 4"));
    const ResizeOptions how{
        .role = cooking.role, .wrap = cooking.mips.wrap, .alpha_is_opacity = cooking.mips.alpha_is_opacity};
    cooking.level = resize(cooking.level, size, how, work);
    if (cooking.mips.cutout) restore_cutout(cooking.level, *cooking.mips.cutout, work);
}

void compress_level(Cooking& cooking, Work& work) {
    cooking.dds.levels.emplace_back().push_back(compress(cooking.level, cooking.codec, cooking.compression, work));
}

/// Adds the next level, and after it all that are too small to be worth a stage of their own.
void add_mips(Cooking& cooking, Work& work) {
    do {
        cooking.level = next_mip(cooking.level, cooking.role, cooking.mips, work);
        compress_level(cooking, work);
    } while (longest_side(cooking.level) > 1 && longest_side(cooking.level) <= 512);
}

void report_psnr(Item& item, const Cooking& cooking, Work& work) {
    constexpr double lossless = 100;  // JSON has no infinity.
    const double psnr = std::min(measure_psnr(cooking.level, cooking.dds.top(), work), lossless);
    item.detail("psnr", std::round(psnr * 100) / 100);
    item.note(psnr == lossless ? "Nothing was lost to compression." : std::format("PSNR {:.2f} dB.", psnr));
}

Task<> cook(Item& item, const CookOptions& options) {
    auto cooking = co_await item.stage("Reading", [&](Work& work) { return read_source(item, options, work); });
    const ImageSize size = top_size(cooking->level.size(), cooking->codec, options.max_size);
    if (size != cooking->level.size()) {
        co_await item.stage("Resizing", [&](Work& work) { resize_top(item, cooking, size, options.max_size, work); });
    }
    co_await item.stage("Compressing", [&](Work& work) { compress_level(cooking, work); });
    if (options.measure) co_await item.stage("Measuring", [&](Work& work) { report_psnr(item, cooking, work); });
    while (!options.no_mips && longest_side(cooking->level) > 1) {
        co_await item.stage(std::format("Mip {}", cooking->dds.levels.size()),
                            [&](Work& work) { add_mips(cooking, work); });
    }
    item.detail("width", size.width);
    item.detail("height", size.height);
    item.detail("levels", static_cast<std::int64_t>(cooking->dds.levels.size()));
    item.detail("srgb", cooking->dds.srgb);
    co_await item.write(".dds",
                        [&](Sink& sink, Work& work) { write_gpu_texture(cooking->dds, TextureFile::dds, sink, work); });
}

}  // namespace

Tool cook_textures_tool() {
    using Options = CookOptions;
    About max_size = about_max_size();
    max_size.min = 4;
    max_size.max = max_texture_side;
    return ToolOf<Options>({.name = "cook-textures",
                            .menu = "Images/Cook textures",
                            .help = "Makes DDS textures for the GPU, with mips and block compression.",
                            .extensions = image_tool_extensions(),
                            .version = 3,
                            .is_safe_to_preview = true,
                            .libraries = image_libraries()})
        .choice("codec", &Options::codec,
                {{"auto", std::nullopt},
                 {"bc1", Codec::bc1},
                 {"bc3", Codec::bc3},
                 {"bc4", Codec::bc4},
                 {"bc5", Codec::bc5},
                 {"bc7", Codec::bc7},
                 {"rgba8", Codec::rgba8},
                 {"r16", Codec::r16},
                 {"rgba16", Codec::rgba16}},
                {.help = "Auto is BC5 for normal maps, BC4 for grey data, and BC7 for the rest, but leaves 16-bit "
                         "heights and small pixel art uncompressed."})
        .option("no-mips", &Options::no_mips, {.help = "Writes the top level alone."})
        .option("max-size", &Options::max_size, std::move(max_size))
        .choice("role", &Options::role, role_choices(), about_role())
        .option("flip-green", &Options::flip_green, {.help = "Turns OpenGL normal maps into DirectX ones, or back."})
        .option(
            "alpha-cutoff", &Options::alpha_cutoff,
            {.help = "The threshold of your alpha test. Every mip of a colour texture then covers as much as the top.",
             .min = 0.01,
             .max = 0.99})
        .option("wrap", &Options::wrap, {.help = "For tiling textures: filters each edge with the opposite one."})
        .option("measure", &Options::measure, {.help = "Reports how close the top level is to its source, as PSNR."})
        .survey(role_survey())
        .output(".dds")
        .memory([](const Options&, std::span<const std::filesystem::path> inputs) {
            return image_memory(read_image_info(inputs.front()));
        })
        .each(cook);
}

}  // namespace tw
