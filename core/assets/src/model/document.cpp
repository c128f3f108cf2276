#include "model/document.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>

#include "model/meshopt.hpp"

namespace tw {

Model::Model(std::unique_ptr<gltf::Document> document) : document_(std::move(document)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

std::span<const ModelReference> Model::references() const { return document_->references; }

namespace gltf {
namespace {

using namespace std::string_view_literals;

const Json* find(const Json& object, std::string_view key) {
    if (!object.is_object())
        throw Malformed(std::format("has something else where an object with \"{}\" belongs", key));
    const auto& all = object.get_ref<const Json::object_t&>();
    const auto found = all.find(key);
    return found == all.end() || found->second.is_null() ? nullptr : &found->second;
}

template <class T>
const T& typed_member(const Json& object, const char* key, std::string_view type) {
    static const T empty;
    const Json* const value = find(object, key);
    if (value == nullptr) return empty;
    if (const T* const typed = value->get_ptr<const T*>()) return *typed;
    throw Malformed(std::format("has a \"{}\" that is not {}", key, type));
}

/// Reads `count` elements from where an accessor, or one of its sparse parts, points.
Elements read_elements(const Document& document, const Json& place, ElementType type, std::size_t count) {
    Elements elements{.type = type, .bytes = std::vector<std::uint8_t>(count * type.size())};
    if (const std::optional<std::size_t> index = optional_number(place, "bufferView")) {
        const Json& view = document.get("bufferViews", *index);
        const Bytes bytes = document.bytes(*document.view_data(*index));
        copy_strided(&bytes[optional_number(place, "byteOffset").value_or(0)],
                     optional_number(view, "byteStride").value_or(type.size()), elements.bytes.data(), type.size(),
                     type.size(), count);
    }
    return elements;
}

}  // namespace

void blaming(const std::filesystem::path& file, const std::function<void()>& action) {
    try {
        action();
    } catch (const Malformed& error) {
        throw FileError(file, error.what());
    } catch (const Json::exception& error) {
        // "[json.exception.parse_error.101] parse error at line 3, column 9: ...; last read: '...'"
        std::string_view cause = error.what();
        cause.remove_prefix(cause.find(' ') + 1);
        cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
        throw FileError(file, std::format("is not valid glTF: {}", cause));
    }
}

Blob Document::keep(std::vector<std::uint8_t> bytes) {
    stores.push_back(std::move(bytes));
    return {.store = stores.size() - 1, .size = stores.back().size()};
}

Bytes Document::bytes(const Blob& blob) const { return Bytes(stores[blob.store]).subspan(blob.offset, blob.size); }

std::optional<Blob> Document::find_data(const Json& range) const {
    std::optional<Blob> blob = buffers[number(range, "buffer")];
    if (!blob) return std::nullopt;
    blob->offset += optional_number(range, "byteOffset").value_or(0);
    blob->size = number(range, "byteLength");
    return blob;
}

std::optional<Blob> Document::view_data(std::size_t view) const {
    if (const auto decoded = decoded_views.find(view); decoded != decoded_views.end()) return decoded->second;
    return find_data(get("bufferViews", view));
}

bool Document::has_other_extensions(std::size_t view) const {
    return members(get("bufferViews", view), "extensions").size() > decoded_views.count(view);
}

bool Document::uses(const char* extension) const {
    const Json::array_t& used = list(json, "extensionsUsed");
    return std::find(used.begin(), used.end(), extension) != used.end();
}

void Document::declare(const char* extension, Need need) {
    const auto add = [&](const char* key) {
        const Json::array_t& names = list(json, key);
        if (std::find(names.begin(), names.end(), extension) == names.end()) json[key].push_back(extension);
    };
    add("extensionsUsed");
    if (need == Need::required) add("extensionsRequired");
}

void Document::undeclare(const char* extension) {
    for (const char* const key : {"extensionsUsed", "extensionsRequired"}) {
        if (list(json, key).empty()) continue;
        std::erase(json[key].get_ref<Json::array_t&>(), extension);
        if (json[key].empty()) json.erase(key);
    }
}

Json& Document::set_view(std::size_t view, const Blob& blob) {
    Json& object = json["bufferViews"][view];
    if (decoded_views.erase(view) > 0) {
        object["extensions"].erase(compression_of(object));
        if (object["extensions"].empty()) object.erase("extensions");
    }
    object["buffer"] = buffers.size();
    object["byteLength"] = blob.size;
    for (const char* const key : {"byteOffset", "byteStride", "target"}) object.erase(key);
    buffers.emplace_back(blob);
    return object;
}

std::set<std::size_t> Document::take_free_views() {
    std::set<std::size_t> free = std::exchange(vacated_views, {});
    if (free.empty()) return free;
    for_each_member(json, [&](const std::string& key, const Json& value, bool /*in_extension*/) {
        if (key == "bufferView"sv && value.is_number()) free.erase(to_number(value, key));
    });
    std::erase_if(free, [&](std::size_t view) { return has_other_extensions(view); });
    return free;
}

void Document::clear_views(const std::set<std::size_t>& views) {
    if (views.empty()) return;
    const Blob filler = keep(std::vector<std::uint8_t>(4));
    for (const std::size_t view : views) set_view(view, filler);
}

const Json& Document::get(const char* list_name, std::size_t index) const {
    const Json::array_t& objects = list(json, list_name);
    if (index < objects.size()) return objects[index];
    throw Malformed(std::format("refers to {}[{}], but has {} of them", list_name, index, objects.size()));
}

void Document::require_buffers() const {
    for (const ModelReference& reference : references) {
        if (reference.kind == ModelReference::Kind::buffer && reference.file.empty()) {
            throw FileError(file, reference.describe());
        }
    }
}

std::string Document::image_name(std::size_t image) const {
    if (image_references.contains(image)) return references[image_references.at(image)].written;
    const std::string_view name = text(get("images", image), "name");
    return name.empty() ? std::format("image {}", image) : std::string(name);
}

std::vector<bool> Document::core_images() const {
    std::vector<bool> core(images.size());
    for (const Json& texture : list(json, "textures")) {
        if (const std::optional<std::size_t> source = optional_number(texture, "source")) core[*source] = true;
    }
    return core;
}

const Json::array_t& list(const Json& object, const char* key) {
    return typed_member<Json::array_t>(object, key, "a list");
}

const Json::object_t& members(const Json& object, const char* key) {
    return typed_member<Json::object_t>(object, key, "an object");
}

const Json& child(const Json& object, const char* key) {
    static const Json empty = Json::object();
    return members(object, key).empty() ? empty : object.at(key);
}

std::span<Json> elements_of(Json& object, const char* key) {
    return list(object, key).empty() ? std::span<Json>() : object[key].get_ref<Json::array_t&>();
}

std::string_view text(const Json& object, const char* key) { return typed_member<std::string>(object, key, "text"); }

std::optional<std::size_t> optional_number(const Json& object, const char* key) {
    const Json* const value = find(object, key);
    return value != nullptr ? std::optional(to_number(*value, key)) : std::nullopt;
}

std::size_t number(const Json& object, const char* key) {
    if (const std::optional<std::size_t> value = optional_number(object, key)) return *value;
    throw Malformed(std::format("lacks a \"{}\" where one is required", key));
}

std::size_t to_number(const Json& value, std::string_view what) {
    // Low enough that a count times a stride, plus an offset, can't overflow.
    constexpr double limit = 0x1p48;
    const double real = value.is_number() ? value.get<double>() : -1;
    if (real >= 0 && real < limit && real == std::floor(real)) return static_cast<std::size_t>(real);
    throw Malformed(std::format("has a \"{}\" that is not a valid count, offset or index", what));
}

std::string name_or_number(const Json& object, std::string_view kind, std::size_t index) {
    const std::string_view name = text(object, "name");
    return name.empty() ? std::format("{} {}", kind, index + 1) : std::string(name);
}

void for_each_member(const Json& value, const std::function<void(const std::string&, const Json&, bool)>& action,
                     bool in_extension) {
    if (value.is_array()) {
        for (const Json& element : value) for_each_member(element, action, in_extension);
    } else if (value.is_object()) {
        for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
            if (key == "extras"sv) continue;
            action(key, member, in_extension);
            if (member.is_structured()) for_each_member(member, action, in_extension || key == "extensions"sv);
        }
    }
}

bool is_fallback(const Json& buffer) {
    return std::ranges::any_of(members(buffer, "extensions"), [](const auto& extension) {
        return extension.second.contains("fallback") && extension.second.at("fallback") == true;
    });
}

ElementType element_type(const Json& accessor) {
    struct Shape {
        std::string_view name;
        std::size_t rows, columns;
    };
    // The indices of a sparse accessor have no type, and are scalars.
    constexpr std::array<Shape, 8> shapes{{{"", 1, 1},
                                           {"SCALAR", 1, 1},
                                           {"VEC2", 2, 1},
                                           {"VEC3", 3, 1},
                                           {"VEC4", 4, 1},
                                           {"MAT2", 2, 2},
                                           {"MAT3", 3, 3},
                                           {"MAT4", 4, 4}}};
    const auto* const shape = std::ranges::find(shapes, text(accessor, "type"), &Shape::name);
    const std::size_t component = number(accessor, "componentType");
    if (shape == shapes.end() || component < 5120 || component > 5126 || component == 5124) {
        throw Malformed("has an accessor of an unknown type");
    }
    return {static_cast<Component>(component), shape->rows, shape->columns, accessor.value("normalized", false)};
}

bool is_plain(const Document& document, const Json& accessor) {
    const auto is_plain_place = [&](const Json& place) {
        const std::optional<std::size_t> index = optional_number(place, "bufferView");
        if (!members(place, "extensions").empty()) return false;
        if (!index) return true;
        return !document.has_other_extensions(*index) && document.view_data(*index).has_value();
    };
    const Json* const sparse = find(accessor, "sparse");
    return is_plain_place(accessor) &&
           (sparse == nullptr || (is_plain_place(sparse->at("indices")) && is_plain_place(sparse->at("values"))));
}

Elements unpack(const Document& document, const Json& accessor) {
    const ElementType type = element_type(accessor);
    Elements elements = read_elements(document, accessor, type, number(accessor, "count"));
    const Json* const sparse = find(accessor, "sparse");
    if (sparse == nullptr) return elements;

    const std::size_t count = number(*sparse, "count");
    const Json& places = sparse->at("indices");
    const Elements values = read_elements(document, sparse->at("values"), type, count);
    const auto indices = to_indices(read_elements(document, places, element_type(places), count));
    for (std::size_t at = 0; at < count; ++at) {
        if (indices[at] >= elements.count()) throw Malformed("has a sparse accessor with an index past its end");
        std::ranges::copy(values.element(at), &elements.bytes[indices[at] * type.size()]);
    }
    return elements;
}

std::vector<std::uint32_t> unpack_indices(const Document& document, std::size_t accessor, std::size_t vertex_count) {
    std::vector<std::uint32_t> indices = to_indices(unpack(document, document.get("accessors", accessor)));
    const std::uint32_t largest = std::ranges::max(indices);
    if (largest < vertex_count) return indices;
    throw Malformed(std::format("has the index {} in accessors[{}], for a primitive whose vertices number {}",
                                with_commas(largest), accessor, with_commas(vertex_count)));
}

std::size_t vertex_count(const Document& document, const Json& primitive) {
    const Json::object_t& attributes = members(primitive, "attributes");
    if (attributes.empty()) return 0;
    const auto& [name, accessor] = *attributes.begin();
    return number(document.get("accessors", to_number(accessor, name)), "count");
}

std::vector<Attribute> attributes_of(const Json& primitive) {
    std::vector<Attribute> attributes;
    for (const auto& [name, accessor] : members(primitive, "attributes")) {
        attributes.push_back({name, to_number(accessor, name)});
    }
    const Json::array_t& targets = list(primitive, "targets");
    for (std::size_t target = 0; target < targets.size(); ++target) {
        for (const auto& [name, accessor] : targets[target].get_ref<const Json::object_t&>()) {
            attributes.push_back({name, to_number(accessor, name), target});
        }
    }
    return attributes;
}

}  // namespace gltf
}  // namespace tw
