#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <fstream>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

#include "model/document.hpp"
#include "model/meshopt.hpp"
#include "model/references.hpp"

namespace tw {
namespace gltf {
namespace {

using Kind = ModelReference::Kind;

/// Feeds the JSON parser, and lets a cancel interrupt it.
class TextIterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    TextIterator(const char* at, const Work& work) : at_(at), work_(&work) {}
    reference operator*() const { return *at_; }
    bool operator==(const TextIterator&) const = default;
    TextIterator& operator++() {
        if (reinterpret_cast<std::uintptr_t>(++at_) % 65536 == 0) work_->check();
        return *this;
    }

private:
    const char* at_;
    const Work* work_;
};

/// Copying and writing JSON both recurse.
void check_depth(const Json& value, int levels_left) {
    if (!value.is_structured()) return;
    if (levels_left == 0) throw Malformed("nests its JSON more than 200 deep");
    for (const Json& child : value) check_depth(child, levels_left - 1);
}

struct Chunks {
    std::string_view json;
    std::optional<Blob> data;
};

Chunks split_glb(const Document& document, const Blob& file) {
    const Bytes bytes = document.bytes(file);
    const auto word = [&](std::size_t offset) {
        std::uint32_t value = 0;
        if (offset + sizeof value > bytes.size()) {
            throw Malformed(std::format("ends after {}, inside a header", counted(bytes.size(), "byte")));
        }
        std::memcpy(&value, &bytes[offset], sizeof value);
        return std::size_t{value};
    };
    if (word(0) != glb_magic) throw Malformed("is not a GLB file");
    if (word(4) != 2) throw Malformed(std::format("is GLB version {}, and only 2 is read", word(4)));
    const std::size_t size = word(8);
    if (size > bytes.size()) {
        throw Malformed(
            std::format("ends after {}, of the {} that it declares", counted(bytes.size(), "byte"), with_commas(size)));
    }
    if (word(16) != json_chunk) throw Malformed("doesn't start with a JSON chunk");

    Chunks chunks;
    for (std::size_t offset = 12; offset + 8 <= size; offset += 8 + word(offset)) {
        const Blob chunk{.store = file.store, .offset = offset + 8, .size = word(offset)};
        if (chunk.offset + chunk.size > size) throw Malformed("has a chunk that runs past its end");
        if (offset == 12) chunks.json = to_text(document.bytes(chunk));
        if (word(offset + 4) == data_chunk && !chunks.data) chunks.data = chunk;
    }
    return chunks;
}

std::vector<std::uint8_t> decode_data_uri(std::string_view uri, const Work& work) {
    constexpr std::string_view marker = ";base64,";
    constexpr auto values = [] {
        constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<std::uint8_t, 256> table{};
        table.fill(64);
        for (std::size_t value = 0; value < digits.size(); ++value) table[digits[value]] = value;
        return table;
    }();
    const std::size_t start = uri.find(marker);
    if (start == std::string_view::npos) throw Malformed("has a data URI that is not base64");
    uri.remove_prefix(start + marker.size());

    std::vector<std::uint8_t> bytes(uri.size() * 3 / 4);
    std::size_t size = 0;
    std::uint32_t bits = 0;
    int bit_count = 0;
    for (const std::uint8_t digit : to_bytes(uri)) {
        if (values[digit] == 64) {
            // FBX has long data in pieces, each with its own padding.
            if (digit == '=') bit_count = 0;
            if (digit == '=' || digit == '\n' || digit == '\r') continue;
            throw Malformed("has a data URI that is damaged");
        }
        bits = bits << 6 | values[digit];
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes[size++] = bits >> bit_count;
        if (size % (1 << 20) == 0) work.check();
    }
    bytes.resize(size);
    return bytes;
}

/// Brings in what a document's URIs name, each file once.
class Loader {
public:
    Loader(Document& document, const Resolver& resolver, Work& work)
        : document_(document), resolver_(resolver), work_(work) {}

    void load(std::optional<Blob> glb_data) {
        const std::set<std::size_t> stand_ins = find_stand_ins();
        for (std::size_t index = 0; index < list(document_.json, "buffers").size(); ++index) {
            load_buffer(document_.json["buffers"][index], index == 0 ? glb_data : std::nullopt,
                        stand_ins.contains(index));
        }
        check_views(document_);
        decode_views(document_, work_);
        check(document_, work_);
        for (std::size_t index = 0; index < list(document_.json, "images").size(); ++index) load_image(index);
    }

private:
    /// The buffers that hold only what compressed views decode to. They need no data.
    [[nodiscard]] std::set<std::size_t> find_stand_ins() const {
        std::set<std::size_t> stand_ins;
        std::set<std::size_t> needed;
        for (const Json& view : list(document_.json, "bufferViews")) {
            const char* const name = compression_of(view);
            if (name != nullptr) stand_ins.insert(number(view, "buffer"));
            needed.insert(number(name != nullptr ? extension(view, name) : view, "buffer"));
        }
        std::erase_if(stand_ins, [&](std::size_t buffer) { return needed.contains(buffer); });
        return stand_ins;
    }

    void load_buffer(Json& buffer, std::optional<Blob> data, bool is_stand_in) {
        const std::size_t size = number(buffer, "byteLength");
        std::string subject = "its data";
        const std::string_view uri = text(buffer, "uri");
        if (is_stand_in && !uri.empty() && !uri.starts_with("data:") &&
            resolver_.resolve_uri(Kind::buffer, uri).file.empty()) {
            buffer.erase("uri");
        } else if (!uri.empty()) {
            const auto [blob, reference] = take_uri(buffer, Kind::buffer);
            data = blob;
            if (reference) subject = std::format("the buffer \"{}\"", document_.references[*reference].written);
        } else if (!data && !is_stand_in && !is_fallback(buffer)) {
            throw Malformed("has a buffer with no data");
        }
        if (data && data->size < size) {
            throw Malformed(std::format("{} ends after {}, of the {} declared", subject, counted(data->size, "byte"),
                                        with_commas(size)));
        }
        document_.buffers.push_back(data);
    }

    void load_image(std::size_t index) {
        Json& image = document_.json["images"][index];
        if (const std::optional<std::size_t> view = optional_number(image, "bufferView")) {
            document_.images.push_back(document_.view_data(*view));
            image.erase("uri");
            return;
        }
        const auto [blob, reference] = take_uri(image, Kind::texture);
        document_.images.push_back(blob);
        if (reference) document_.image_references[index] = *reference;
    }

    struct Loaded {
        std::optional<Blob> blob;
        std::optional<std::size_t> reference;
    };

    Loaded take_uri(Json& object, Kind kind) {
        work_.check();
        const std::string_view uri = text(object, "uri");
        const Loaded loaded = uri.starts_with("data:") ? Loaded{.blob = document_.keep(decode_data_uri(uri, work_))}
                                                       : load_file(kind, uri);
        object.erase("uri");
        return loaded;
    }

    Loaded load_file(Kind kind, std::string_view uri) {
        const auto [named, is_new] = references_.try_emplace({kind, std::string(uri)}, document_.references.size());
        if (is_new) document_.references.push_back(resolver_.resolve_uri(kind, uri));
        const ModelReference& reference = document_.references[named->second];
        if (reference.file.empty()) return {.reference = named->second};
        if (!files_.contains(reference.file)) {
            try {
                std::vector<std::uint8_t> bytes = read_file(reference.file, work_);
                refuse_lfs_pointer(reference.file, to_text(bytes));
                files_[reference.file] = document_.keep(std::move(bytes));
            } catch (const FileError& error) {
                throw Malformed(std::format("names \"{}\", which can't be read: {}", reference.written, error.cause()));
            }
        }
        return {files_[reference.file], named->second};
    }

    Document& document_;
    const Resolver& resolver_;
    Work& work_;
    std::map<std::pair<Kind, std::string>, std::size_t> references_;
    std::map<std::filesystem::path, Blob> files_;
};

}  // namespace

Json parse(std::string_view source, const Work& work) {
    const char* const start = source.data();
    Json json = Json::parse(TextIterator(start, work), TextIterator(start + source.size(), work));
    check_depth(json, 200);
    if (!json.contains("asset")) throw Malformed("is JSON, but not glTF: it has no \"asset\"");
    const std::string_view version = text(json.at("asset"), "version");
    if (!version.starts_with("2.")) throw Malformed(std::format("is glTF \"{:.20}\", and only 2 is read", version));
    return json;
}

std::string read_json_text(const std::filesystem::path& file, ModelFormat format, Work& work) {
    if (format == ModelFormat::gltf) return std::string(to_text(read_file(file, work)));
    std::ifstream stream(file, std::ios::binary);
    std::array<std::uint32_t, 5> header{};
    stream.read(reinterpret_cast<char*>(header.data()), sizeof header);
    std::error_code error;
    if (!stream || header[4] != json_chunk || header[3] > std::filesystem::file_size(file, error)) {
        throw Malformed("doesn't start with a whole JSON chunk");
    }
    std::string source(header[3], ' ');
    stream.read(source.data(), std::ssize(source));
    return source;
}

Json read_json(const std::filesystem::path& file, ModelFormat format, Work& work) {
    if (format == ModelFormat::gltf) return parse(to_text(read_file(file, work)), work);
    return parse(read_json_text(file, format, work), work);
}

}  // namespace gltf

Model read_gltf(const std::filesystem::path& file, const FileSearch& search, Work& work) {
    Model model(std::make_unique<gltf::Document>());
    gltf::Document& document = model.document();
    document.file = file;
    document.format = read_model_format(file);
    gltf::blaming(file, [&] {
        std::optional<gltf::Blob> data;
        if (document.format == ModelFormat::gltf) {
            document.json = gltf::read_json(file, document.format, work);
        } else {
            const gltf::Chunks chunks = gltf::split_glb(document, document.keep(read_file(file, work)));
            document.json = gltf::parse(chunks.json, work);
            data = chunks.data;
        }
        const gltf::Resolver resolver(file, document.format, search);
        gltf::Loader(document, resolver, work).load(data);
    });
    return model;
}

Model read_converted(const ForeignModel& source, const std::filesystem::path& glb, const FileSearch& search,
                     Work& work) {
    Model model(std::make_unique<gltf::Document>());
    gltf::Document& document = model.document();
    document.file = source.file;
    document.format = source.format;
    document.references = source.material_libraries;
    gltf::Resolver resolver(source.file, source.format, search);
    for (const ModelReference& library : source.material_libraries) {
        if (!library.file.empty()) resolver.add_base(library.file.parent_path());
    }
    gltf::blaming(source.file, [&] {
        const gltf::Chunks chunks = gltf::split_glb(document, document.keep(read_file(glb, work)));
        document.json = gltf::parse(chunks.json, work);
        document.notes = document.json.value("notes", document.notes);
        document.json.erase("notes");
        gltf::Loader(document, resolver, work).load(chunks.data);
    });
    return model;
}

}  // namespace tw
