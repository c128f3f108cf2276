#include <algorithm>
#include <array>
#include <format>
#include <set>

#include <tickwork/assets/gpu_texture.hpp>
#include <tickwork/assets/image_read.hpp>
#include <tickwork/assets/image_write.hpp>
#include <tickwork/assets/light.hpp>
#include <tickwork/assets/model_optimize.hpp>
#include <tickwork/base/file.hpp>

#include "image/decoders.hpp"
#include "model/document.hpp"
#include "model/maps.hpp"
#include "model/texture_uses.hpp"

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

void reading(const Document& document, std::size_t image, const std::function<void()>& action) {
    try {
        action();
    } catch (const FileError& error) {
        throw Malformed(std::format("the texture \"{}\" {}", document.image_name(image), error.cause()));
    }
}

class Embedder {
public:
    Embedder(Document& document, Work& work) : document_(document), work_(work), notes_(document.notes) {}

    std::vector<std::string> run(bool allow_missing) {
        for (std::size_t index = 0; index < document_.images.size(); ++index) {
            if (document_.images[index]) continue;
            if (!document_.image_references.contains(index)) throw Malformed("has an image with no data");
            if (!allow_missing) throw Malformed(document_.references[document_.image_references[index]].describe());
        }
        if (document_.is_converted()) place_maps(document_, notes_, work_);
        core_ = document_.core_images();
        for (std::size_t index = 0; index < document_.images.size(); ++index) {
            work_.check();
            document_.images[index] ? embed(index) : leave_out(index);
        }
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
            reading(document_, index, [&] { std::ignore = read_image_info(bytes, document_.file); });
            if (!to_text(bytes).ends_with(signature->ending))
                std::ignore = decode_image(document_, index, Role::data, work_);
        }
        if (is_standard || (signature != nullptr && !core_[index])) {
            set_image(document_, index, blob, signature->media_type);
        } else if (!core_[index] && !text(document_.get("images", index), "mimeType").empty()) {
            set_image(document_, index, blob, std::string(text(document_.get("images", index), "mimeType")));
        } else {
            set_image(document_, index, keep_as_png(document_, decode_for_png(index), work_), "image/png");
            notes_.push_back(std::format("the texture \"{}\" was converted to PNG", document_.image_name(index)));
        }
    }

    Image decode_for_png(std::size_t index) {
        if (roles_.empty()) roles_ = shown_images(document_);
        return decode_image(document_, index, roles_.try_emplace(index, Role::color).first->second, work_);
    }

    void leave_out(std::size_t index) {
        clear_image(document_, index, work_);
        std::set<std::size_t> textures;
        for (std::size_t texture = 0; texture < list(document_.json, "textures").size(); ++texture) {
            if (optional_number(document_.get("textures", texture), "source") == index) textures.insert(texture);
        }
        if (document_.json.contains("materials")) remove_texture_uses(document_.json["materials"], textures);
    }

    Document& document_;
    Work& work_;
    std::vector<bool> core_;
    std::map<std::size_t, Role> roles_;
    std::vector<std::string> notes_;
};

}  // namespace

Image gltf::decode_image(const Document& document, std::size_t image, Role role, Work& work) {
    const Bytes bytes = document.bytes(*document.images[image]);
    StoredImage stored;
    reading(document, image, [&] {
        if (is_gpu_texture(bytes)) {
            stored.image = decode_level(read_gpu_texture(bytes, document.file, work), 0, work);
        } else {
            Source source(bytes, document.file, work);
            stored = tw::decode_image(source, {.ignore_exif = true});
        }
        if (!stored.image.is_float()) return;
        Texture texture = to_texture(std::move(stored), document.file, role, work);
        to_integers(texture, ImageSample::uint8, work);
        stored = {.image = std::move(texture.image)};
    });
    return std::move(stored.image);
}

Blob gltf::keep_as_png(Document& document, const Image& image, Work& work) {
    MemorySink png;
    write_png(image, png, work);
    return document.keep(png.bytes());
}

std::vector<std::string> embed_textures(Model& model, bool allow_missing, Work& work) {
    Document& document = model.document();
    document.require_buffers();
    std::vector<std::string> notes;
    blaming(document.file, [&] { notes = Embedder(document, work).run(allow_missing); });
    return notes;
}

}  // namespace tw
