#include <algorithm>
#include <format>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/resample.hpp>
#include <tickwork/assets/texture_container.hpp>
#include <tickwork/assets/texture_cooker.hpp>
#include <tickwork/base/file.hpp>

#include "model/image_plans.hpp"
#include "model/maps.hpp"
#include "model/texture_uses.hpp"

namespace tw {
namespace {

using namespace gltf;

/// The longest side that a GPU is sure to load.
constexpr int max_gpu_side = 16384;

struct NewImage {
    Blob blob;
    std::string media_type;
};

int longest_side(ImageSize size) { return std::max(size.width, size.height); }

/// KHR_texture_basisu needs whole blocks.
ImageSize whole_blocks(ImageSize source, const Viewing& viewing, int max_size) {
    const auto enlarged = [&](int side) { return side % 4 == 0 ? side : side % 2 == 0 ? side * 2 : side * 4; };
    // Pixels that aren't filtered stay the same size as each other only if each becomes several.
    const ImageSize multiple{enlarged(source.width), enlarged(source.height)};
    if (!viewing.is_filtered && longest_side(multiple) <= max_size) return multiple;
    const ImageSize size = fit_within(source, max_size);
    const auto rounded = [&](int side) { return std::min(side + 3, max_size) / 4 * 4; };
    return {rounded(size.width), rounded(size.height)};
}

CookSettings settings_for(const Viewing& viewing) {
    const bool alpha_is_opacity = viewing.role == Role::color && !viewing.is_solid;
    return {.codec = Codec::uastc,
            .role = viewing.role.value_or(Role::data),
            .wrap = viewing.repeats,
            .alpha_is_opacity = alpha_is_opacity,
            .alpha_cutoff = alpha_is_opacity ? viewing.cutoff : std::nullopt};
}

Image shrink(Image image, ImageSize size, const Viewing& viewing, Work& work) {
    if (!viewing.is_filtered) return resize(image, size, {.role = Role::data, .filter = Filter::nearest}, work);
    prepare_top_level(image, size, settings_for(viewing), work);
    return image;
}

class Converter {
public:
    Converter(Document& document, const TextureSettings& settings, Work& work)
        : document_(document),
          settings_(settings),
          max_size_(settings.max_size.value_or(max_image_side)),
          work_(work) {}

    std::vector<std::string> run() {
        const std::vector<ImagePlan> plans = plan_images(document_, settings_, work_);
        const std::set<std::size_t> shown_before = images_of_textures();
        std::vector<std::optional<NewImage>> results;
        // An image is replaced in place only if no texture still needs it as it is.
        std::set<std::size_t> taken;
        for (const ImagePlan& plan : plans) {
            results.push_back(convert(plan));
            if (!results.back()) taken.insert(plan.image);
            work_.progress(static_cast<double>(results.size()) / static_cast<double>(plans.size()));
        }
        for (std::size_t index = 0; index < plans.size(); ++index) {
            if (results[index]) apply(plans[index], *results[index], taken.insert(plans[index].image).second);
        }
        const std::set<std::size_t> shown = images_of_textures();
        for (const std::size_t image : shown_before) {
            if (!shown.contains(image)) clear_image(document_, image, work_);
        }
        undeclare_unused();
        return std::move(notes_);
    }

private:
    [[nodiscard]] std::set<std::size_t> images_of_textures() const {
        std::set<std::size_t> shown;
        for (const Json& texture : list(document_.json, "textures")) {
            for (const std::size_t image : sources_of(document_, texture)) shown.insert(image);
        }
        return shown;
    }

    void note(const ImagePlan& plan, std::string_view what) {
        std::string sentence = std::format("the texture \"{}\" {}", document_.image_name(plan.image), what);
        if (said_.insert(sentence).second) notes_.push_back(std::move(sentence));
    }

    /// Gives nothing for an image that stays as it is.
    std::optional<NewImage> convert(const ImagePlan& plan) {
        work_.check();
        const Bytes bytes = document_.bytes(*document_.images[plan.image]);
        const std::string media_type(text(document_.get("images", plan.image), "mimeType"));
        if (settings_.as_ktx2 && !plan.viewing.role && media_type != "image/ktx2")
            note(plan, "is in no material slot that is known, so it isn't KTX2");
        const std::optional<ImageSize> size = find_image_size(document_, plan.image, work_);
        if (!plan.cooks && (size ? longest_side(*size) <= max_size_ : !settings_.max_size)) return std::nullopt;
        if (!size) {
            note(plan, "is in a format that can't be read, so it was kept as it is");
            return std::nullopt;
        }
        if (is_gpu_texture(bytes)) return convert_gpu_texture(plan, bytes, media_type);
        Image image = decode(plan);
        if (plan.cooks) return cook(plan, std::move(image));

        note_size(plan, *size, fit_within(*size, max_size_));
        image = shrink(std::move(image), fit_within(*size, max_size_), plan.viewing, work_);
        MemorySink sink;
        if (media_type == "image/jpeg") {
            // At this quality each pixel keeps its own chroma, which data and normals need.
            write_jpeg(image, Role::color, plan.viewing.role == Role::color ? 90 : 95, sink, work_);
        } else if (media_type == "image/webp") {
            const bool is_lossy = plan.viewing.role == Role::color && to_text(bytes).find("VP8L") == std::string::npos;
            write_webp(image, is_lossy ? std::optional(90) : std::nullopt, sink, work_);
        } else {
            return NewImage{keep_as_png(document_, image, work_), "image/png"};
        }
        return NewImage{document_.keep(sink.bytes()), media_type};
    }

    Image decode(const ImagePlan& plan) {
        return decode_image(document_, plan.image, plan.viewing.role.value_or(Role::data), work_);
    }

    void note_size(const ImagePlan& plan, ImageSize from, ImageSize to) {
        if (from == to) return;
        note(plan, std::format("went from {}×{} to {}×{}", from.width, from.height, to.width, to.height));
    }

    std::optional<NewImage> convert_gpu_texture(const ImagePlan& plan, Bytes bytes, const std::string& media_type) {
        const ContainerInfo info = check_container(bytes, document_.file, work_);
        const bool is_plain = info.shape.faces == 1 && info.shape.layers == 1 && info.shape.depth == 1;
        if (!info.decoded_as || !is_plain) {
            note(plan, std::format("is {}, which can't be decoded, so it was kept as it is",
                                   is_plain ? info.pixel_format : "more than one image"));
            return std::nullopt;
        }
        if (plan.cooks) return cook(plan, decode(plan));

        // A smaller level that is there already loses nothing more.
        GpuTexture texture = read_gpu_texture(bytes, document_.file, work_);
        const TextureFile file = info.format == ContainerFormat::ktx2 ? TextureFile::ktx2 : TextureFile::dds;
        const ImageSize size = texture.top().size();
        while (texture.levels.size() > 1 && longest_side(texture.top().size()) > max_size_)
            texture.levels.erase(texture.levels.begin());
        const ImageSize top = texture.top().size();
        const bool fits = longest_side(top) <= max_size_ && top.width % 4 == 0 && top.height % 4 == 0;
        if (fits && can_hold(file, texture.top().codec())) {
            note_size(plan, size, top);
            return NewImage{write(texture, file), media_type};
        }
        if (file == TextureFile::ktx2 && plan.viewing.role) return cook(plan, decode(plan));
        note(plan, "has no mip level that is small enough, so it was kept as it is");
        return std::nullopt;
    }

    NewImage cook(const ImagePlan& plan, Image image) {
        const ImageSize size = whole_blocks(image.size(), plan.viewing, std::min(max_size_, max_gpu_side));
        note_size(plan, image.size(), size);
        if (!plan.viewing.is_filtered && size != image.size())
            image = shrink(std::move(image), size, plan.viewing, work_);
        std::vector<Image> faces;
        faces.push_back(std::move(image));
        TextureCooker cooker(std::move(faces), size, settings_for(plan.viewing), work_);
        while (!cooker.has_all_levels()) cooker.add_level(work_);
        return {write(cooker.texture(), TextureFile::ktx2), "image/ktx2"};
    }

    Blob write(const GpuTexture& texture, TextureFile file) {
        MemorySink sink;
        write_gpu_texture(texture, file, sink, work_);
        return document_.keep(sink.bytes());
    }

    void apply(const ImagePlan& plan, const NewImage& result, bool is_in_place) {
        const std::size_t image = is_in_place ? plan.image : document_.images.size();
        if (!is_in_place) {
            Json copy = document_.get("images", plan.image);
            copy.erase("bufferView");
            document_.json["images"].push_back(std::move(copy));
            document_.images.emplace_back();
        }
        set_image(document_, image, result.blob, result.media_type);
        for (const std::size_t index : plan.textures) {
            Json& texture = document_.json["textures"][index];
            if (plan.cooks) {
                show_only(texture, image);
                continue;
            }
            const auto repoint = [&](Json& owner) {
                if (owner.contains("source") && owner["source"] == plan.image) owner["source"] = image;
            };
            repoint(texture);
            if (!members(texture, "extensions").empty()) std::ranges::for_each(texture["extensions"], repoint);
        }
    }

    void show_only(Json& texture, std::size_t image) {
        texture.erase("source");
        texture["extensions"][basis_extension] = Json::object();
        std::erase_if(texture["extensions"].get_ref<Json::object_t&>(), [&](const auto& member) {
            const bool shows_image = member.second.contains("source") && member.second.at("source").is_number();
            if (shows_image) removed_extensions_.insert(member.first);
            return shows_image;
        });
        texture["extensions"][basis_extension]["source"] = image;
        document_.declare(basis_extension, Need::required);
    }

    void undeclare_unused() {
        for (const Json& texture : list(document_.json, "textures")) {
            for (const auto& [name, value] : members(texture, "extensions")) removed_extensions_.erase(name);
        }
        for (const std::string& name : removed_extensions_) document_.undeclare(name.c_str());
    }

    Document& document_;
    const TextureSettings& settings_;
    int max_size_;
    Work& work_;
    std::vector<std::string> notes_;
    std::set<std::string> said_;
    std::set<std::string> removed_extensions_;
};

}  // namespace

std::uint64_t memory_to_convert_textures(const Model& model, Work& work) {
    const Document& document = model.document();
    std::uint64_t most_pixels = 0;
    for (std::size_t image = 0; image < document.images.size(); ++image) {
        const ImageSize size = find_image_size(document, image, work).value_or(ImageSize{});
        most_pixels = std::max(most_pixels, std::uint64_t{1} * size.width * size.height);
    }
    // They are decoded one at a time: 16-bit RGBA, and half as much again for the copies.
    return most_pixels * 12;
}

std::vector<std::string> convert_textures(Model& model, const TextureSettings& settings, Work& work) {
    Document& document = model.document();
    std::vector<std::string> notes;
    blaming(document.file, [&] { notes = Converter(document, settings, work).run(); });
    return notes;
}

}  // namespace tw
