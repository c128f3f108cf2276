#include "model/meshopt.hpp"

#include <algorithm>
#include <format>

#include <meshoptimizer.h>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace gltf {
namespace {

/// A GLB holds no more.
constexpr std::uint64_t most_decoded_bytes = std::uint64_t{1} << 32;

struct Stream {
    enum class Mode { attributes, triangles, indices };

    std::size_t view = 0;
    Mode mode = Mode::attributes;
    StreamFilter filter = StreamFilter::none;
    std::size_t count = 0;
    std::size_t stride = 0;
    Bytes encoded;

    [[nodiscard]] std::size_t size() const { return count * stride; }
    [[noreturn]] void refuse(std::string_view fault) const {
        throw Malformed(std::format("has compressed data in bufferViews[{}] {}", view, fault));
    }
};

bool has_valid_stride(const Stream& stream) {
    const std::size_t stride = stream.stride;
    if (stream.mode != Stream::Mode::attributes) return stride == 2 || stride == 4;
    if (stream.filter == StreamFilter::quaternion) return stride == 8;
    if (stream.filter == StreamFilter::octahedral || stream.filter == StreamFilter::color)
        return stride == 4 || stride == 8;
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

/// The most that the codecs can make of so many bytes.
std::size_t most_decoded_size(const Stream& stream) {
    const std::size_t size = stream.encoded.size();
    if (stream.mode == Stream::Mode::triangles) return size * 3 * stream.stride;
    if (stream.mode == Stream::Mode::indices) return size * stream.stride;
    return size * (meshopt_decodeVertexVersion(stream.encoded.data(), size) == 0 ? 64 : 1024);
}

/// Checks all that meshoptimizer would assert.
Stream read_stream(std::size_t index, const Json& view, const Json& extension, Bytes encoded) {
    constexpr std::array<std::string_view, 3> modes{"ATTRIBUTES", "TRIANGLES", "INDICES"};
    Stream stream{.view = index,
                  .count = number(extension, "count"),
                  .stride = number(extension, "byteStride"),
                  .encoded = encoded};
    const auto* const mode = std::ranges::find(modes, text(extension, "mode"));
    if (mode == modes.end()) stream.refuse(std::format("of the unknown mode \"{:.20}\"", text(extension, "mode")));
    stream.mode = static_cast<Stream::Mode>(mode - modes.begin());
    if (const std::string_view name = text(extension, "filter"); !name.empty()) {
        const auto* const filter = std::ranges::find(filter_names, name);
        if (filter == filter_names.end()) stream.refuse(std::format("with the unknown filter \"{:.20}\"", name));
        stream.filter = static_cast<StreamFilter>(filter - filter_names.begin());
    }
    if (stream.mode != Stream::Mode::attributes && stream.filter != StreamFilter::none)
        stream.refuse("whose indices have a filter");
    if (!has_valid_stride(stream)) stream.refuse(std::format("whose byteStride can't be {}", stream.stride));
    if (stream.mode == Stream::Mode::triangles && stream.count % 3 != 0)
        stream.refuse(std::format("whose triangles have {}", counted(stream.count, "corner")));
    if (stream.size() == 0 || stream.size() != number(view, "byteLength")) {
        stream.refuse(std::format("that decodes to {}, for a view of {}", counted(stream.size(), "byte"),
                                  with_commas(number(view, "byteLength"))));
    }
    if (stream.size() > most_decoded_size(stream)) {
        stream.refuse(std::format("of {}, which can't hold the {} declared", counted(encoded.size(), "byte"),
                                  with_commas(stream.size())));
    }
    return stream;
}

std::vector<std::uint8_t> decode(const Stream& stream) {
    const auto decoder = stream.mode == Stream::Mode::attributes ? &meshopt_decodeVertexBuffer
                         : stream.mode == Stream::Mode::triangles
                             ? static_cast<decltype(&meshopt_decodeVertexBuffer)>(&meshopt_decodeIndexBuffer)
                             : static_cast<decltype(&meshopt_decodeVertexBuffer)>(&meshopt_decodeIndexSequence);
    std::vector<std::uint8_t> bytes(stream.size());
    if (decoder(bytes.data(), stream.count, stream.stride, stream.encoded.data(), stream.encoded.size()) != 0)
        stream.refuse("that is damaged");
    apply_filter(stream.filter, bytes, stream.stride);
    return bytes;
}

/// Views may overlap, so that a small file could otherwise ask for any amount of memory.
void check_total(const Document& document, const std::vector<Stream>& streams) {
    std::uint64_t stored = 0;
    for (const auto& store : document.stores) stored += store.size();
    std::uint64_t encoded = 0;
    std::uint64_t decoded = 0;
    for (const Stream& stream : streams) {
        encoded += stream.encoded.size();
        decoded += stream.size();
    }
    if (decoded > most_decoded_bytes) {
        throw Malformed(std::format("has compressed data that decodes to {}, and the most is {}", size_text(decoded),
                                    size_text(most_decoded_bytes)));
    }
    if (encoded > stored && decoded > (256 << 20)) {
        throw Malformed(std::format("has compressed views that overlap, and decode to {}", size_text(decoded)));
    }
}

}  // namespace

void apply_filter(StreamFilter filter, std::span<std::uint8_t> bytes, std::size_t stride) {
    constexpr std::array functions{&meshopt_decodeFilterOct, &meshopt_decodeFilterQuat, &meshopt_decodeFilterExp,
                                   &meshopt_decodeFilterColor};
    if (filter == StreamFilter::none) return;
    functions[static_cast<std::size_t>(filter) - 1](bytes.data(), bytes.size() / stride, stride);
}

const char* compression_of(const Json& view) {
    const Json::object_t& extensions = members(view, "extensions");
    const auto* const found =
        std::ranges::find_if(meshopt_extensions, [&](const char* name) { return extensions.contains(name); });
    return found == meshopt_extensions.end() ? nullptr : *found;
}

void decode_views(Document& document, Work& work) {
    std::vector<Stream> streams;
    const Json::array_t& views = list(document.json, "bufferViews");
    for (std::size_t index = 0; index < views.size(); ++index) {
        const char* const name = compression_of(views[index]);
        if (name == nullptr) continue;
        const Json& extension = views[index].at("extensions").at(name);
        if (const std::optional<Blob> encoded = document.find_data(extension)) {
            streams.push_back(read_stream(index, views[index], extension, document.bytes(*encoded)));
        } else if (is_fallback(document.get("buffers", number(extension, "buffer")))) {
            Stream{.view = index}.refuse("whose buffer has no data");
        }
    }
    check_total(document, streams);
    // In turn, so that the first damaged stream is the one that is named.
    for (const Stream& stream : streams) {
        work.check();
        document.decoded_views[stream.view] = document.keep(decode(stream));
    }
}

bool is_compressed(const Document& document) { return !document.decoded_views.empty(); }

bool is_compressed_and_rounded(const Document& document) {
    const auto has_filter = [&](const auto& decoded) {
        const Json& view = document.get("bufferViews", decoded.first);
        const std::string_view filter = text(view.at("extensions").at(compression_of(view)), "filter");
        return !filter.empty() && filter != filter_names.front();
    };
    return is_compressed(document) &&
           (document.uses(quantization_extension) || std::ranges::any_of(document.decoded_views, has_filter));
}

}  // namespace gltf

std::uint64_t decoded_model_size(const std::filesystem::path& file, Work& work) try {
    const ModelFormat format = read_model_format(file);
    if (format != ModelFormat::gltf && format != ModelFormat::glb) return 0;
    std::uint64_t size = 0;
    gltf::blaming(file, [&] {
        const std::string source = gltf::read_json_text(file, format, work);
        if (source.find("_meshopt_compression") == std::string::npos) return;
        const gltf::Json json = gltf::parse(source, work);
        for (const gltf::Json& view : gltf::list(json, "bufferViews")) {
            if (gltf::compression_of(view) != nullptr && size <= gltf::most_decoded_bytes)
                size += gltf::number(view, "byteLength");
        }
    });
    return size <= gltf::most_decoded_bytes ? size : 0;
} catch (const FileError&) {
    return 0;
}

}  // namespace tw
