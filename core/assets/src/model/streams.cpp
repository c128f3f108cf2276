#include "model/streams.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <meshoptimizer.h>

#include "model/rewriter.hpp"

namespace tw::gltf {
namespace {

struct Stream {
    Use use = Use::other;
    StreamFilter filter = StreamFilter::none;
    std::size_t stride = 0;
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> encoded;
    std::size_t view = 0;

    [[nodiscard]] std::size_t count() const { return bytes.size() / stride; }
    /// Less the JSON that describes the compression.
    [[nodiscard]] std::ptrdiff_t saving() const {
        return std::ssize(bytes) - std::ssize(encoded) - (filter == StreamFilter::none ? 130 : 150);
    }
};

std::vector<std::uint8_t> encode_vertices(const Stream& stream) {
    // Version 0 is the only one that the extension allows.
    std::vector<std::uint8_t> encoded(meshopt_encodeVertexBufferBound(stream.count(), stream.stride));
    encoded.resize(meshopt_encodeVertexBufferLevel(encoded.data(), encoded.size(), stream.bytes.data(), stream.count(),
                                                   stream.stride, 0, 0));
    return encoded;
}

/// Empty if the codec can't hold them.
std::vector<std::uint8_t> encode_indices(const Stream& stream) {
    const std::vector<std::uint32_t> indices = to_indices(
        {.type = {.component = stream.stride == 2 ? Component::uint16 : Component::uint32}, .bytes = stream.bytes});
    const std::size_t vertices = std::size_t{std::ranges::max(indices)} + 1;
    std::vector<std::uint8_t> encoded;
    if (vertices >= 1U << 30) return encoded;
    if (stream.use == Use::triangles) {
        encoded.resize(meshopt_encodeIndexBufferBound(indices.size(), vertices));
        encoded.resize(meshopt_encodeIndexBuffer(encoded.data(), encoded.size(), indices.data(), indices.size()));
    } else {
        encoded.resize(meshopt_encodeIndexSequenceBound(indices.size(), vertices));
        encoded.resize(meshopt_encodeIndexSequence(encoded.data(), encoded.size(), indices.data(), indices.size()));
    }
    return encoded;
}

bool holds_indices(const Stream& stream) { return stream.use == Use::triangles || stream.use == Use::indices; }

void store(Document& document, Stream& stream, bool is_compressed) {
    const std::size_t count = stream.count();
    apply_filter(stream.filter, stream.bytes, stream.stride);
    const Blob decoded = document.keep(std::move(stream.bytes));
    Json& view = document.set_view(stream.view, decoded);
    if (stream.use == Use::vertices) view["byteStride"] = stream.stride;
    if (stream.use == Use::vertices) view["target"] = static_cast<int>(Target::vertices);
    if (holds_indices(stream)) view["target"] = static_cast<int>(Target::indices);
    if (!is_compressed) return;

    // The view's own buffer becomes one with no data, as it is in a file.
    document.buffers.back().reset();
    document.decoded_views[stream.view] = decoded;
    const char* const mode = stream.use == Use::triangles ? "TRIANGLES"
                             : stream.use == Use::indices ? "INDICES"
                                                          : "ATTRIBUTES";
    Json& compression = view["extensions"][meshopt_extensions.front()] = {{"buffer", document.buffers.size()},
                                                                          {"byteLength", stream.encoded.size()},
                                                                          {"byteStride", stream.stride},
                                                                          {"count", count},
                                                                          {"mode", mode}};
    if (stream.filter != StreamFilter::none)
        compression["filter"] = filter_names[static_cast<std::size_t>(stream.filter)];
    document.buffers.emplace_back(document.keep(std::move(stream.encoded)));
}

}  // namespace

std::vector<ColumnPlace> store_columns(Document& document, std::span<const ColumnRef> columns, Work& work) {
    // The codecs can't be interrupted, so a stream takes no further column past this size.
    constexpr std::size_t full_size = 16 << 20;
    std::vector<Stream> streams;
    std::map<std::tuple<Use, StreamFilter, std::size_t>, std::size_t> latest;
    std::vector<ColumnPlace> places;
    for (const ColumnRef& column : columns) {
        work.check();
        const auto [entry, is_new] = latest.try_emplace({column->use, column->filter, column->stride()});
        if (is_new || streams[entry->second].bytes.size() >= full_size) {
            entry->second = streams.size();
            streams.push_back({column->use, column->filter, column->stride()});
        }
        std::vector<std::uint8_t>& bytes = streams[entry->second].bytes;
        places.push_back({entry->second, bytes.size()});
        bytes.insert(bytes.end(), column->bytes.begin(), column->bytes.end());
    }
    work.for_range(streams.size(), [&](std::size_t index) {
        Stream& stream = streams[index];
        stream.encoded = holds_indices(stream) ? encode_indices(stream) : encode_vertices(stream);
    });

    // A stream with a filter is what shows a later run that the values are rounded already, so one always stays.
    const auto mark = std::ranges::max_element(streams, {}, [](const Stream& stream) {
        return std::pair(stream.filter != StreamFilter::none, stream.saving());
    });
    std::set<std::size_t> free_views = document.take_free_views();
    std::size_t next_view = list(document.json, "bufferViews").size();
    for (Stream& stream : streams)
        stream.view = free_views.empty() ? next_view++ : free_views.extract(free_views.begin()).value();
    document.clear_views(free_views);
    for (Stream& stream : streams) {
        const bool is_mark = &stream == &*mark && stream.filter != StreamFilter::none;
        store(document, stream, !stream.encoded.empty() && (stream.saving() > 0 || is_mark));
    }
    document.vacated_views = std::move(free_views);
    for (ColumnPlace& place : places) place.view = streams[place.view].view;
    return places;
}

void remove_views(Document& document, const std::set<std::size_t>& free_views) {
    if (free_views.empty()) return;
    Json::array_t views;
    std::map<std::size_t, Blob> decoded_views;
    std::vector<std::size_t> new_indices;
    for (Json& view : elements_of(document.json, "bufferViews")) {
        const std::size_t index = new_indices.size();
        new_indices.push_back(views.size());
        if (free_views.contains(index)) continue;
        if (document.decoded_views.contains(index)) decoded_views[views.size()] = document.decoded_views.at(index);
        views.push_back(std::move(view));
    }
    document.json["bufferViews"] = std::move(views);
    document.decoded_views = std::move(decoded_views);

    const auto renumber = [&](Json& place) {
        if (const auto view = optional_number(place, "bufferView")) place["bufferView"] = new_indices.at(*view);
    };
    std::ranges::for_each(elements_of(document.json, "images"), renumber);
    for (Json& accessor : elements_of(document.json, "accessors")) {
        renumber(accessor);
        if (!accessor.contains("sparse")) continue;
        renumber(accessor["sparse"]["indices"]);
        renumber(accessor["sparse"]["values"]);
    }
}

}  // namespace tw::gltf
