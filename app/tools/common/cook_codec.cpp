#include "cook_codec.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <vector>

#include <tickwork/assets/codec_choice.hpp>
#include <tickwork/assets/light.hpp>

#include "cook_size.hpp"

namespace tw {
namespace {

using Notes = std::vector<std::string>;

bool has_floats(Codec codec) { return sample_type_of(codec) == ImageSample::float32; }

/// Says what a codec leaves out.
void note_losses(const Texture& texture, Codec codec, const CookOptions& options, Notes& notes, Work& work) {
    const std::string_view name = codec_name(codec);
    if (texture.role == Role::color && !can_be_srgb(codec) && !has_floats(codec) && !options.no_srgb) {
        notes.push_back(std::format("{} can't be tagged sRGB.", name));
    }
    if (channels_of(codec) == 1 && !is_grey(texture.image, work))
        notes.push_back(std::format("{} keeps red alone.", name));
    if (channels_of(codec) == 2 && !texture.has_normal_y)
        notes.push_back(std::format("{} keeps red and green alone.", name));
    if (is_opaque(texture.image, work)) return;
    if (codec == Codec::bc1 && texture.alpha_is_opacity) {
        notes.emplace_back("BC1 makes each pixel either opaque or transparent.");
    } else if (codec == Codec::bc1 || channels_of(codec) < 4) {
        notes.push_back(std::format("Alpha was left out of {}.", name));
    }
}

void convert_for_floats(Texture& texture, Codec codec, Notes& notes, Work& work) {
    if (!texture.image.is_float()) {
        if (texture.role == Role::color) texture.image = to_light(texture.image, work);
        return;
    }
    if (codec == Codec::r32f || codec == Codec::rgba32f) return;
    const ValueRange range = color_range(texture.image, work);
    if (const float largest = std::max(-range.least, range.most); largest > largest_half) {
        notes.push_back(std::format("Values of up to {:.3g} were clamped to 65,504, the largest half float.", largest));
    }
    if (has_blocks(codec) && exceeds_unit_range({.least = range.least}))
        notes.push_back(std::format("{} holds no value below 0, so those became 0.", codec_name(codec)));
}

void convert_for_integers(std::span<Texture> textures, Codec codec, Notes& notes, Work& work) {
    const ImageSample type = sample_type_of(codec);
    for (const Texture& texture : textures) {
        if (type != ImageSample::uint8) break;
        if (texture.image.sample_type() == ImageSample::uint16)
            notes.emplace_back("Its 16 bits a channel were rounded to 8.");
        if (texture.image.is_float() && texture.role != Role::color)
            notes.emplace_back("Its floats were rounded to 8 bits.");
    }
    notes.push_back(to_integers(textures, type, work));
}

/// A shader rebuilds BC5's z for a unit vector that faces outwards.
void prepare_for_bc5(Image& normals, Notes& notes, Work& work) {
    const NormalFlaws flaws = measure_normals(normals, work);
    if (flaws.backward > 0) {
        notes.push_back(std::format("BC5 can't hold a z below 0, which {:.2g} % of its normals have.",
                                    std::min(flaws.backward, 0.99) * 100));
    }
    if (flaws.too_short < 0.5) return;
    normalize_normals(normals, work);
    notes.emplace_back("Its normals were brought to unit length, so that BC5 keeps their directions.");
}

}  // namespace

Codec settle_codec(Item& item, std::span<const Texture> textures, const CookOptions& options, Work& work) {
    if (options.codec) return *options.codec;
    const auto has_alpha = [&](const Texture& texture) { return !is_opaque(texture.image, work); };
    // Of a cube's faces, the one that asks for the most decides.
    const Texture& texture =
        textures.size() == 1 ? textures.front() : *std::ranges::max_element(textures, {}, [&](const Texture& face) {
            return std::pair(face.image.sample_type(), has_alpha(face));
        });
    const ImageSize size = texture.image.size();
    Sizing sizing = options.pads() ? Sizing::padded : Sizing::kept;
    if (options.cube || top_level_of(size, false, options).content != size) sizing = Sizing::resampled;
    CodecChoice choice = choose_codec(texture, sizing, work);
    if (options.file() == TextureFile::dx9) {
        choice = for_old_header(std::move(choice), texture.role, std::ranges::any_of(textures, has_alpha));
    }
    if (!choice.note.empty()) item.note(std::move(choice.note));
    return choice.codec;
}

void prepare_values(Item& item, std::span<Texture> textures, Codec codec, const CookOptions& options, Work& work) {
    Notes notes;
    for (Texture& texture : textures) {
        if (options.codec) note_losses(texture, codec, options, notes, work);
        if (has_floats(codec)) convert_for_floats(texture, codec, notes, work);
    }
    if (!has_floats(codec)) convert_for_integers(textures, codec, notes, work);
    for (Texture& texture : textures) {
        if (texture.role == Role::normal && codec == Codec::bc5) prepare_for_bc5(texture.image, notes, work);
        if (!options.flip_green || !texture.has_normal_y) continue;
        if (texture.image.channels() < 3)
            texture.image = convert_pixels(texture.image, 4, texture.image.sample_type(), work);
        flip_green(texture.image, work);
    }
    for (auto note = notes.begin(); note != notes.end(); ++note) {
        if (!note->empty() && std::find(notes.begin(), note, *note) == note) item.note(*note);
    }
}

}  // namespace tw
