#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <tickwork/assets/dds.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/file.hpp>

#include "model/document.hpp"

namespace tw {
namespace {

using namespace gltf;

struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view media_type;
    /// How a whole file ends. Only the two formats that glTF itself allows have one.
    std::string_view ending;
};

constexpr std::array<Signature, 6> signatures{{
    {0, "\x89PNG", "image/png", "IEND\xAE\x42\x60\x82"},
    {0, "\xFF\xD8\xFF", "image/jpeg", "\xFF\xD9"},
    {8, "WEBP", "image/webp"},
    {1, "KTX 20", "image/ktx2"},
    {0, "DDS ", "image/vnd-ms.dds"},
    {4, "ftypavif", "image/avif"},
}};

const Signature* identify(std::string_view file) {
    const auto* const found = std::ranges::find_if(signatures, [&](const Signature& signature) {
        return file.size() > signature.offset && file.substr(signature.offset).starts_with(signature.bytes);
    });
    return found == signatures.end() ? nullptr : found;
}

/// Removes each "…Texture" member, at any depth, whose index is one of these.
void remove_texture_uses(Json& value, const std::set<std::size_t>& textures) {
    if (!value.is_structured()) return;
    if (value.is_object()) {
        std::erase_if(value.get_ref<Json::object_t&>(), [&](const auto& member) {
            return member.first.ends_with("Texture") && member.second.contains("index") &&
                   textures.contains(number(member.second, "index"));
        });
    }
    for (Json& child : value) remove_texture_uses(child, textures);
}

class Embedder {
public:
    Embedder(Document& document, Work& work) : document_(document), work_(work), core_(document.core_images()) {}

    std::vector<std::string> run(bool allow_missing) {
        for (std::size_t index = 0; index < document_.images.size(); ++index) {
            work_.check();
            if (document_.images[index]) {
                embed(index);
                continue;
            }
            if (!document_.image_references.contains(index)) throw Malformed("has an image with no data");
            const std::string problem = document_.references[document_.image_references[index]].describe();
            if (!allow_missing) throw Malformed(problem);
            leave_out(index);
        }
        if (document_.is_converted()) drop_height_maps();
        return std::move(notes_);
    }

private:
    void embed(std::size_t index) {
        const Blob blob = *document_.images[index];
        const Bytes bytes = document_.bytes(blob);
        const Signature* const signature = identify(to_text(bytes));
        const bool is_standard = signature != nullptr && !signature->ending.empty();
        if (is_standard) {
            // Decoding costs more than all the rest, so it is left for files that don't end as they should.
            reading(index, [&] { std::ignore = read_image_info(bytes, document_.file); });
            if (!to_text(bytes).ends_with(signature->ending)) std::ignore = decode(index);
        }
        if (is_standard || (signature != nullptr && !core_[index])) {
            point_at(index, blob, signature->media_type);
        } else if (!core_[index] && !text(document_.get("images", index), "mimeType").empty()) {
            point_at(index, blob, std::string(text(document_.get("images", index), "mimeType")));
        } else {
            point_at(index, keep_as_png(decode(index)), "image/png");
            notes_.push_back(std::format("the texture \"{}\" was converted to PNG", document_.image_name(index)));
        }
    }

    /// A white pixel holds the image's place, so that no index changes.
    void leave_out(std::size_t index) {
        Image white(1, 1, 3);
        std::ranges::fill(white.bytes(), 255);
        point_at(index, keep_as_png(white), "image/png");
        std::set<std::size_t> textures;
        for (std::size_t texture = 0; texture < list(document_.json, "textures").size(); ++texture) {
            if (optional_number(document_.get("textures", texture), "source") == index) textures.insert(texture);
        }
        if (document_.json.contains("materials")) remove_texture_uses(document_.json["materials"], textures);
    }

    /// OBJ and FBX have one slot for bump maps, in which people put both normal maps and heights.
    void drop_height_maps() {
        for (std::size_t index = 0; index < list(document_.json, "materials").size(); ++index) {
            Json& material = document_.json["materials"][index];
            if (!material.contains("normalTexture")) continue;
            const std::size_t image =
                number(document_.get("textures", number(material["normalTexture"], "index")), "source");
            if (!is_grey(decode(image), work_)) continue;
            material.erase("normalTexture");
            notes_.push_back(
                std::format("the height map \"{}\" is unused, as glTF has no such map", document_.image_name(image)));
        }
    }

    void reading(std::size_t index, const std::function<void()>& action) const {
        try {
            action();
        } catch (const FileError& error) {
            throw Malformed(std::format("the texture \"{}\" {}", document_.image_name(index), error.cause()));
        }
    }

    [[nodiscard]] Image decode(std::size_t index) const {
        const Bytes bytes = document_.bytes(*document_.images[index]);
        Image image;
        reading(index, [&] {
            if (!to_text(bytes).starts_with("DDS ")) {
                image = read_image(bytes, document_.file, work_).image;
                return;
            }
            const Dds dds = read_dds(bytes, document_.file, work_);
            image = decompress(dds.levels.front(), work_);
            if (dds.levels.front().codec() == Codec::bc5) rebuild_normal_z(image, work_);
        });
        return image;
    }

    Blob keep_as_png(const Image& image) {
        MemorySink png;
        write_png(image, png, work_);
        return document_.keep(png.bytes());
    }

    void point_at(std::size_t index, const Blob& blob, std::string_view media_type) {
        Json& image = document_.json["images"][index];
        const std::optional<std::size_t> old_view = optional_number(image, "bufferView");
        if (!old_view || blob.store != document_.images[index]->store) {
            const std::size_t view = list(document_.json, "bufferViews").size();
            document_.set_view(view, blob);
            image["bufferView"] = view;
            if (old_view) document_.vacated_views.insert(*old_view);
        }
        image["mimeType"] = media_type;
        document_.images[index] = blob;
    }

    Document& document_;
    Work& work_;
    std::vector<bool> core_;
    std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> embed_textures(Model& model, bool allow_missing, Work& work) {
    Document& document = model.document();
    document.require_buffers();
    std::vector<std::string> notes;
    blaming(document.file, [&] { notes = Embedder(document, work).run(allow_missing); });
    return notes;
}

}  // namespace tw
