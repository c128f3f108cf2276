#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include <tickwork/assets/model_optimize.hpp>

#include "model/document.hpp"
#include "model/meshopt.hpp"

namespace tw {
namespace {

using namespace gltf;

/// A buffer view, or an extension of one that says where its compressed data is.
std::vector<Json*> find_ranges(Json& json) {
    std::vector<Json*> ranges;
    for (std::size_t index = 0; index < list(json, "bufferViews").size(); ++index) {
        Json& view = json["bufferViews"][index];
        ranges.push_back(&view);
        if (members(view, "extensions").empty()) continue;
        for (Json& extension : view["extensions"]) {
            if (extension.contains("buffer")) ranges.push_back(&extension);
        }
    }
    return ranges;
}

void set_offset(Json& range, std::size_t offset) {
    range["byteOffset"] = offset;
    if (offset == 0) range.erase("byteOffset");
}

struct Layout {
    struct Run {
        Blob blob;
        std::size_t offset = 0;
    };

    std::vector<Run> runs;
    std::size_t size = 0;
};

/// Gives each range its place in one buffer. Bytes that no range covers are left out, and shared ones stay shared.
Layout lay_out(std::vector<std::pair<Blob, Json*>> ranges) {
    std::ranges::stable_sort(ranges, {},
                             [](const auto& range) { return std::tie(range.first.store, range.first.offset); });
    Layout layout;
    for (const auto& [blob, range] : ranges) {
        const Blob* const last = layout.runs.empty() ? nullptr : &layout.runs.back().blob;
        const bool overlaps = last != nullptr && last->store == blob.store && blob.offset < last->offset + last->size;
        // Eight suits the 64-bit values of some extensions. Vertices, indices and compressed streams have none.
        const std::size_t alignment = range->contains("target") || range->contains("mode") ? 4 : 8;
        if (!overlaps) layout.runs.push_back({blob, align(layout.size, alignment) + blob.offset % 4});
        Layout::Run& run = layout.runs.back();
        const std::size_t inside = blob.offset - run.blob.offset;
        run.blob.size = std::max(run.blob.size, inside + blob.size);
        layout.size = run.offset + run.blob.size;
        (*range)["buffer"] = 0;
        set_offset(*range, run.offset + inside);
    }
    return layout;
}

/// Gives each compressed view with no data of its own a place in a buffer that has none, and lists their extension.
void add_stand_ins(Document& document, Json::array_t& buffers, const std::vector<Json*>& views) {
    for (const char* const name : meshopt_extensions) {
        const auto is_its = [&](const Json& view) { return compression_of(view) == name; };
        std::size_t size = 0;
        for (Json* const view : views) {
            if (!is_its(*view)) continue;
            (*view)["buffer"] = buffers.size();
            set_offset(*view, size);
            size = align(size + number(*view, "byteLength"), 4);
        }
        if (size > 0) {
            buffers.push_back({{"byteLength", size}, {"extensions", {{name, {{"fallback", true}}}}}});
            document.declare(name, Need::required);
        } else if (std::ranges::none_of(list(document.json, "bufferViews"), is_its)) {
            document.undeclare(name);
        }
    }
}

/// Makes the first buffer hold all the data. Buffers that only stand in for compressed data follow it.
Layout merge_buffers(Document& document) {
    document.clear_views(document.take_free_views());

    const Json::array_t& old_buffers = list(document.json, "buffers");
    const auto first = std::ranges::find_if_not(old_buffers, is_fallback);
    Json::array_t buffers{first == old_buffers.end() ? Json::object() : *first};
    std::map<std::size_t, std::size_t> new_indices;
    std::vector<std::pair<Blob, Json*>> stored;
    std::vector<Json*> compressed;
    for (Json* const range : find_ranges(document.json)) {
        if (const std::optional<Blob> blob = document.find_data(*range)) {
            stored.emplace_back(*blob, range);
            continue;
        }
        if (compression_of(*range) != nullptr) {
            compressed.push_back(range);
            continue;
        }
        const auto [entry, is_new] = new_indices.try_emplace(number(*range, "buffer"), buffers.size());
        if (is_new) buffers.push_back(old_buffers[entry->first]);
        (*range)["buffer"] = entry->second;
    }
    add_stand_ins(document, buffers, compressed);
    Layout layout = lay_out(std::move(stored));
    buffers.front()["byteLength"] = layout.size;
    if (layout.size > 0) {
        document.json["buffers"] = std::move(buffers);
    } else if (list(document.json, "bufferViews").empty()) {
        document.json.erase("buffers");
    } else {
        throw Malformed("has buffer views, but no data");
    }
    return layout;
}

/// The text of an object, which is emptied. Writing and freeing long lists is slow, so members are shared out.
std::string dump_and_free(Json& object, Work& work) {
    std::vector<Json::object_t::value_type*> members;
    for (auto& member : object.get_ref<Json::object_t&>()) members.push_back(&member);
    std::vector<std::string> values(members.size());
    work.for_range(members.size(),
                   [&](std::size_t index) { values[index] = std::exchange(members[index]->second, nullptr).dump(); });
    std::string whole = "{";
    for (std::size_t index = 0; index < members.size(); ++index) {
        whole += (index > 0 ? "," : "") + Json(members[index]->first).dump() + ":";
        whole += values[index];
    }
    whole += '}';
    return whole;
}

void write_words(Sink& sink, std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) {
        const std::array bytes{std::uint8_t(word), std::uint8_t(word >> 8), std::uint8_t(word >> 16),
                               std::uint8_t(word >> 24)};
        sink.write(bytes);
    }
}

void write_data(const Document& document, const Layout& layout, Sink& sink, Work& work) {
    constexpr std::size_t piece_size = 4 << 20;
    constexpr std::array<std::uint8_t, 16> zeros{};
    std::size_t written = 0;
    for (const auto& [blob, offset] : layout.runs) {
        sink.write(Bytes(zeros).first(offset - written));
        for (std::size_t start = 0; start < blob.size; start += piece_size) {
            work.check();
            sink.write(document.bytes(blob).subspan(start, std::min(piece_size, blob.size - start)));
        }
        written = offset + blob.size;
    }
    sink.write(Bytes(zeros).first(align(written, 4) - written));
}

}  // namespace

void write_glb(Model model, Sink& sink, Work& work) {
    Document& document = model.document();
    document.require_buffers();
    blaming(document.file, [&] {
        const Layout layout = merge_buffers(document);
        std::string json = dump_and_free(document.json, work);
        json.resize(align(json.size(), 4), ' ');
        const std::size_t data_size = align(layout.size, 4);
        const std::size_t size = 12 + 8 + json.size() + (data_size > 0 ? 8 + data_size : 0);
        if (size > std::numeric_limits<std::uint32_t>::max()) throw Malformed("is over the 4 GB that GLB holds");

        write_words(sink, {glb_magic, 2, size, json.size(), json_chunk});
        sink.write(json);
        if (data_size == 0) return;
        write_words(sink, {data_size, data_chunk});
        write_data(document, layout, sink, work);
    });
}

}  // namespace tw
