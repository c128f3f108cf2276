#include "model/packer.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "model/streams.hpp"

namespace tw::gltf {
namespace {

using namespace std::string_view_literals;

/// Those that name no accessor but where `for_each_place` looks, and no view, channel or sampler.
bool is_known_extension(std::string_view name) {
    constexpr std::array known{
        "KHR_lights_punctual"sv, "KHR_mesh_quantization"sv,   "KHR_meshopt_compression"sv, "KHR_node_visibility"sv,
        "KHR_xmp_json_ld"sv,     "EXT_meshopt_compression"sv, "EXT_mesh_gpu_instancing"sv, "MSFT_lod"sv,
        "MSFT_texture_dds"sv};
    return name.starts_with("KHR_materials_") || name.starts_with("KHR_texture_") || name.starts_with("EXT_texture_") ||
           std::ranges::count(known, name) > 0;
}

/// Is given a member that names an accessor, how that is read, and whether glTF requires its bounds.
using PlaceAction = std::function<void(Json& place, Use use, bool has_bounds)>;

void visit_attributes(Json& attributes, Use use, const PlaceAction& action) {
    if (!attributes.is_object()) return;
    for (auto& [name, place] : attributes.get_ref<Json::object_t&>()) action(place, use, name == "POSITION");
}

void for_each_place(Json& json, const PlaceAction& action) {
    for (Json& mesh : elements_of(json, "meshes")) {
        for (Json& primitive : elements_of(mesh, "primitives")) {
            if (primitive.contains("attributes")) visit_attributes(primitive["attributes"], Use::vertices, action);
            for (Json& target : elements_of(primitive, "targets")) visit_attributes(target, Use::vertices, action);
            if (!optional_number(primitive, "indices")) continue;
            // The codec for triangles may start each at another of its corners.
            const bool are_triangles = optional_number(primitive, "mode").value_or(triangles_mode) == triangles_mode &&
                                       !unknown_extension_of(mesh, primitive);
            action(primitive["indices"], are_triangles ? Use::triangles : Use::indices, false);
        }
    }
    for (Json& skin : elements_of(json, "skins")) {
        if (optional_number(skin, "inverseBindMatrices")) action(skin["inverseBindMatrices"], Use::matrices, false);
    }
    for (Json& node : elements_of(json, "nodes")) {
        if (members(extension(node, "EXT_mesh_gpu_instancing"), "attributes").empty()) continue;
        visit_attributes(node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"], Use::other, action);
    }
    for (Json& animation : elements_of(json, "animations")) {
        for (Json& sampler : elements_of(animation, "samplers")) {
            action(sampler.at("input"), Use::other, true);
            action(sampler.at("output"), Use::other, false);
        }
    }
}

/// For an accessor that only an extension reads.
Use use_of(const Document& document, const Json& accessor) {
    const std::optional<std::size_t> view = optional_number(accessor, "bufferView");
    const Target target = view ? target_of(document.get("bufferViews", *view)) : Target::none;
    const ElementType type = element_type(accessor);
    const bool are_indices = target == Target::indices && type.rows == 1 && type.component != Component::float32 &&
                             type.component != Component::int8 && type.component != Component::int16;
    return are_indices ? Use::indices : target == Target::vertices ? Use::vertices : Use::other;
}

/// Columns with the same key can be one accessor.
using ColumnKey = std::tuple<std::uint64_t, std::uint64_t, std::size_t, Use, StreamFilter, Component, std::size_t,
                             std::size_t, bool, std::optional<std::size_t>>;

ColumnKey key_of(const Column& column, std::optional<std::size_t> identity) {
    const ElementType& type = column.type;
    return {column.digest.low, column.digest.high, column.count, column.use,      column.filter,
            type.component,    type.rows,          type.columns, type.normalized, identity};
}

void describe(Json& accessor, const Column& column, bool has_bounds) {
    for (const char* const key : {"bufferView", "byteOffset", "sparse", "normalized", "min", "max"})
        accessor.erase(key);
    accessor["count"] = column.count;
    accessor["componentType"] = static_cast<int>(column.type.component);
    if (column.type.normalized) accessor["normalized"] = true;
    if (has_bounds) set_bounds(accessor, column.decoded());
}

}  // namespace

std::optional<std::string> unknown_extension_of(const Json& mesh, const Json& primitive) {
    for (const Json* const owner : {&mesh, &primitive}) {
        for (const auto& [name, value] : members(*owner, "extensions")) {
            if (name != "KHR_materials_variants" && name != "KHR_xmp_json_ld") return name;
        }
    }
    return std::nullopt;
}

std::set<std::size_t> accessors_of_extensions(const Document& document) {
    std::set<std::size_t> accessors;
    for_each_member(document.json, [&](const std::string& key, const Json& value, bool in_extension) {
        if (!in_extension) return;
        const bool is_plural = key == "attributes" || key == "accessors";
        const bool is_core = key == "indices" || key == "input" || key == "output" || key == "inverseBindMatrices";
        if (!is_plural && !is_core && key != "accessor" && !key.ends_with("Accessor")) return;
        for (const Json& element : value) {
            if (element.is_number_unsigned()) accessors.insert(element.get<std::size_t>());
        }
    });
    return accessors;
}

Packer::Packer(Document& document, Work& work) : document_(document), work_(work), allowance_(document) {
    for_each_member(document.json, [&](const std::string& key, const Json& value, bool /*in_extension*/) {
        if (key != "extensions"sv || !value.is_object()) return;
        for (const auto& member : value.get_ref<const Json::object_t&>())
            may_renumber_ &= is_known_extension(member.first);
    });
    // An accessor that nothing seems to name is there for something, such as the user's extras.
    std::vector<bool> is_named(list(document.json, "accessors").size());
    for_each_place(document.json, [&](const Json& place, Use, bool) {
        const std::size_t index = to_number(place, "accessor");
        std::ignore = document.get("accessors", index);
        is_named[index] = true;
    });
    may_renumber_ &= std::count(is_named.begin(), is_named.end(), false) == 0;
}

bool Packer::is_worth_reading(const Json& accessor) const {
    if (!is_plain(document_, accessor)) return false;
    if (const std::optional<std::size_t> view = optional_number(accessor, "bufferView"))
        return !document_.decoded_views.contains(*view);
    // Compressed, even zeros take a 64th of their size. Two views of its own cost a sparse accessor some more.
    constexpr std::size_t views_cost = 16;
    const Json& sparse = child(accessor, "sparse");
    return !sparse.empty() && (number(sparse, "count") + views_cost) * 48 > number(accessor, "count");
}

const Elements* Packer::read(std::size_t index) {
    const auto [entry, is_new] = elements_.try_emplace(index);
    if (is_new) {
        work_.check();
        const Json& accessor = document_.get("accessors", index);
        if (is_worth_reading(accessor) && allowance_.take(unpacked_size(accessor)))
            entry->second = unpack(document_, accessor);
    }
    return entry->second ? &*entry->second : nullptr;
}

ColumnRef Packer::exact(std::size_t accessor, Use use) {
    const auto [entry, is_new] = exact_columns_.try_emplace({accessor, use});
    if (const Elements* const elements = is_new ? read(accessor) : nullptr)
        entry->second = exact_column(*elements, use);
    return entry->second;
}

/// Points each place at the accessor that will hold its column.
std::vector<Packer::Packed> Packer::assign_accessors() {
    const Json::array_t& old = list(document_.json, "accessors");
    Json::array_t accessors = may_renumber_ ? Json::array_t() : old;
    std::vector<std::optional<std::size_t>> new_indices(old.size());
    std::vector<Packed> packed;
    std::map<ColumnKey, std::size_t> by_content;
    const auto assign = [&](std::size_t original, const ColumnRef& column, bool has_bounds) -> std::size_t {
        std::optional<std::size_t>& first = new_indices[original];
        if (!column) {
            if (may_renumber_ && !first) accessors.push_back(old[original]);
            return may_renumber_ ? *(first = first.value_or(accessors.size() - 1)) : original;
        }
        const bool is_unique = !may_renumber_ || old[original].contains("name") || old[original].contains("extras");
        const auto [entry, is_new] =
            by_content.try_emplace(key_of(*column, is_unique ? std::optional(original) : std::nullopt), packed.size());
        if (is_new) {
            const bool is_in_place = !may_renumber_ && !std::exchange(first, original);
            packed.push_back({is_in_place ? original : accessors.size(), column});
            if (!is_in_place) accessors.push_back(old[original]);
        }
        packed[entry->second].has_bounds |= has_bounds;
        return packed[entry->second].accessor;
    };
    const auto keep_exactly = [&](std::size_t index) {
        if (index >= old.size() || new_indices[index]) return;
        assign(index, exact(index, use_of(document_, old[index])), old[index].contains("min"));
    };

    if (!may_renumber_) std::ranges::for_each(accessors_of_extensions(document_), keep_exactly);
    for_each_place(document_.json, [&](Json& place, Use use, bool has_bounds) {
        const std::size_t original = to_number(place, "accessor");
        const auto given = columns_.find(&place);
        place = assign(original, given != columns_.end() ? given->second : exact(original, use), has_bounds);
    });
    for (std::size_t index = 0; !may_renumber_ && index < old.size(); ++index) keep_exactly(index);

    for_each_member(document_.json["accessors"], [&](const std::string& key, const Json& value, bool in_extension) {
        if (key == "bufferView"sv && !in_extension && value.is_number())
            document_.vacated_views.insert(to_number(value, key));
    });
    document_.json["accessors"] = std::move(accessors);
    return packed;
}

void Packer::store(const std::vector<Packed>& packed) {
    Json& accessors = document_.json["accessors"];
    std::vector<ColumnRef> columns;
    for (const auto& [accessor, column, has_bounds] : packed) {
        work_.check();
        describe(accessors[accessor], *column, has_bounds);
        columns.push_back(column);
    }
    const std::vector<ColumnPlace> places = store_columns(document_, columns, work_);
    for (std::size_t index = 0; index < packed.size(); ++index) {
        Json& accessor = accessors[packed[index].accessor];
        accessor["bufferView"] = places[index].view;
        if (places[index].offset > 0) accessor["byteOffset"] = places[index].offset;
    }
}

void Packer::finish() {
    if (list(document_.json, "accessors").empty()) return;
    const std::vector<Packed> packed = assign_accessors();
    elements_.clear();
    store(packed);
    const std::set<std::size_t> free_views = std::exchange(document_.vacated_views, {});
    if (may_renumber_) remove_views(document_, free_views);
}

}  // namespace tw::gltf
