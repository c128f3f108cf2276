#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <tickwork/assets/model.hpp>

#include "model/elements.hpp"

namespace tw::gltf {

using Json = nlohmann::json;

inline constexpr std::uint32_t glb_magic = 0x46546C67;   // "glTF"
inline constexpr std::uint32_t json_chunk = 0x4E4F534A;  // "JSON"
inline constexpr std::uint32_t data_chunk = 0x004E4942;  // "BIN"
inline constexpr int triangles_mode = 4;

/// What is wrong with a document. `blaming` adds the file's name.
class Malformed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Runs `action`, and turns its complaints about a document into a `FileError`.
void blaming(const std::filesystem::path& file, const std::function<void()>& action);

/// Part of one of a document's stores.
struct Blob {
    std::size_t store = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
};

/// Whether a loader that doesn't know an extension can still show the model.
enum class Need { optional, required };

struct Document {
    std::filesystem::path file;
    ModelFormat format = ModelFormat::gltf;
    Json json;
    /// Whole files, decoded data URIs, and data made here.
    std::deque<std::vector<std::uint8_t>> stores;
    /// The data of each of the JSON's buffers, if it has any, and then that of buffers made here.
    std::vector<std::optional<Blob>> buffers;
    /// The data of each image, if it could be had.
    std::vector<std::optional<Blob>> images;
    std::vector<ModelReference> references;
    /// What the importer left out of a converted model.
    std::vector<std::string> notes;
    /// For an image in a file of its own, its place in `references`.
    std::map<std::size_t, std::size_t> image_references;
    /// Buffer views that data has moved out of. Those that nothing uses any more can be reused, or emptied.
    std::set<std::size_t> vacated_views;
    /// The data of each view that is compressed with meshoptimizer's codecs. Its JSON still describes the stream.
    std::map<std::size_t, Blob> decoded_views;
    /// Whether any primitive has been rewritten.
    bool has_new_meshes = false;

    [[nodiscard]] Blob keep(std::vector<std::uint8_t> bytes);
    [[nodiscard]] Bytes bytes(const Blob& blob) const;
    /// The stored data of any checked object with a `buffer`, a `byteOffset` and a `byteLength`.
    [[nodiscard]] std::optional<Blob> find_data(const Json& range) const;
    /// The data of a buffer view, decoded if it is compressed.
    [[nodiscard]] std::optional<Blob> view_data(std::size_t view) const;
    /// Whether a view has any extension but the one that it was decoded by.
    [[nodiscard]] bool has_other_extensions(std::size_t view) const;
    /// Makes a view show this data and nothing else. `view` may be one past the last.
    Json& set_view(std::size_t view, const Blob& blob);
    /// Takes from `vacated_views` those that nothing names.
    [[nodiscard]] std::set<std::size_t> take_free_views();
    /// Makes these views show a few zeros, since a view can't be empty.
    void clear_views(const std::set<std::size_t>& views);
    /// The object at `index` in a top-level list.
    [[nodiscard]] const Json& get(const char* list, std::size_t index) const;

    // The extensions that it lists.
    [[nodiscard]] bool uses(const char* extension) const;
    void declare(const char* extension, Need need);
    void undeclare(const char* extension);

    [[nodiscard]] bool is_converted() const { return format == ModelFormat::fbx || format == ModelFormat::obj; }
    /// Throws `FileError` if the file of any buffer could not be had.
    void require_buffers() const;
    /// For people: its path, its name, or "image 2".
    [[nodiscard]] std::string image_name(std::size_t image) const;
    /// For each image, whether a texture shows it without the help of an extension.
    [[nodiscard]] std::vector<bool> core_images() const;
};

/// Reads only the JSON of a glTF or GLB file, unchecked.
[[nodiscard]] Json read_json(const std::filesystem::path& file, ModelFormat format, Work& work);
/// Its two halves.
[[nodiscard]] std::string read_json_text(const std::filesystem::path& file, ModelFormat format, Work& work);
[[nodiscard]] Json parse(std::string_view source, const Work& work);

/// Throws `Malformed` unless every buffer view lies within its buffer.
void check_views(const Document& document);
/// After `check_views`, throws `Malformed` unless every offset, count and index is in range. All else relies on it.
void check(const Document& document, Work& work);

// These read a member of an object, and throw `Malformed` if it has the wrong type. One that is absent is empty.
[[nodiscard]] const Json::array_t& list(const Json& object, const char* key);
[[nodiscard]] const Json::object_t& members(const Json& object, const char* key);
[[nodiscard]] std::string_view text(const Json& object, const char* key);
[[nodiscard]] std::optional<std::size_t> optional_number(const Json& object, const char* key);
/// A whole number that isn't negative. It must be present.
[[nodiscard]] std::size_t number(const Json& object, const char* key);
[[nodiscard]] std::size_t to_number(const Json& value, std::string_view what);

/// The elements of a list, to change.
[[nodiscard]] std::span<Json> elements_of(Json& object, const char* key);
/// The object at `key`, or an empty one.
[[nodiscard]] const Json& child(const Json& object, const char* key);
[[nodiscard]] inline const Json& extension(const Json& object, const char* name) {
    return child(child(object, "extensions"), name);
}

/// A list of exactly so many numbers, or `absent`.
template <std::size_t Count>
[[nodiscard]] std::array<double, Count> numbers(const Json& object, const char* key, std::array<double, Count> absent) {
    const Json::array_t& values = list(object, key);
    if (values.empty()) return absent;
    if (values.size() != Count) throw Malformed(std::format("has a \"{}\" that is not {} numbers", key, Count));
    for (std::size_t index = 0; index < Count; ++index) absent[index] = values[index].get<double>();
    return absent;
}

/// The object's name or, if it has none, one such as "Animation 2" for index 1.
[[nodiscard]] std::string name_or_number(const Json& object, std::string_view kind, std::size_t index);

/// Calls `action` with every member at any depth, but for the user's own `extras`.
/// Its last argument says whether the member is inside an extension.
void for_each_member(const Json& value, const std::function<void(const std::string&, const Json&, bool)>& action,
                     bool in_extension = false);

/// Whether a buffer only stands in for data that is stored compressed.
[[nodiscard]] bool is_fallback(const Json& buffer);

[[nodiscard]] ElementType element_type(const Json& accessor);
/// Whether an accessor's data is there, and no extension has a say in it.
[[nodiscard]] bool is_plain(const Document& document, const Json& accessor);
/// Reads a plain accessor.
[[nodiscard]] Elements unpack(const Document& document, const Json& accessor);
/// Reads a plain accessor of indices, and checks them.
[[nodiscard]] std::vector<std::uint32_t> unpack_indices(const Document& document, std::size_t accessor,
                                                        std::size_t vertex_count);
/// How many vertices a primitive has.
[[nodiscard]] std::size_t vertex_count(const Document& document, const Json& primitive);
/// A primitive's attributes and then those of its morph targets, each with its accessor.
struct Attribute {
    std::string_view name;
    std::size_t accessor = 0;
    std::optional<std::size_t> target;
};
[[nodiscard]] std::vector<Attribute> attributes_of(const Json& primitive);

}  // namespace tw::gltf
