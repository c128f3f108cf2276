#include <algorithm>
#include <format>

#include <tickwork/assets/model_fbx.hpp>

namespace tw::fbx {
namespace {

/// A property has a name, two types and flags before its value.
constexpr std::size_t first_value = 4;

/// Text has "Model::Crate", and binary has "Crate", the bytes 0 and 1, and "Model".
std::string object_name(std::string_view written, bool is_text) {
    if (!is_text) return std::string(written.substr(0, written.find('\0')));
    if (const std::size_t end = written.find("::"); end != std::string_view::npos) written.remove_prefix(end + 2);
    std::string name;
    while (!written.empty()) {
        const bool is_quote = written.starts_with("&quot;");
        name += is_quote ? '"' : written.front();
        written.remove_prefix(is_quote ? 6 : 1);
    }
    return name;
}

bool matches(const Connection& input, std::string_view kind, std::string_view type) {
    return input.object->kind == kind && (type.empty() || input.object->type == type);
}

}  // namespace

Properties::Properties(const Record& owner, const Properties* defaults) : defaults_(defaults) {
    for (const Record& property : owner["Properties70"].children) own_[property.text()] = &property;
}

const Record* Properties::find(std::string_view name) const {
    const auto found = own_.find(name);
    if (found != own_.end() && found->second->values.size() > first_value) return found->second;
    return defaults_ != nullptr ? defaults_->find(name) : nullptr;
}

double Properties::number(std::string_view name, double otherwise) const {
    const Record* const property = find(name);
    return property != nullptr ? property->value(first_value).number : otherwise;
}

std::int64_t Properties::integer(std::string_view name, std::int64_t otherwise) const {
    const Record* const property = find(name);
    return property != nullptr ? property->value(first_value).integer : otherwise;
}

std::array<double, 3> Properties::triple(std::string_view name, std::array<double, 3> otherwise) const {
    const Record* const property = find(name);
    if (property == nullptr) return otherwise;
    const auto at = [&](std::size_t index) {
        return property->values[std::min(first_value + index, property->values.size() - 1)].number;
    };
    return {at(0), at(1), at(2)};
}

std::string_view Properties::text(std::string_view name) const {
    const Record* const property = find(name);
    return property != nullptr ? property->text(first_value) : std::string_view();
}

std::vector<const Object*> Object::all(std::string_view of_kind, std::string_view of_type) const {
    std::vector<const Object*> found;
    for (const Connection& input : inputs) {
        if (matches(input, of_kind, of_type)) found.push_back(input.object);
    }
    return found;
}

const Object* Object::first(std::string_view of_kind, std::string_view of_type) const {
    const auto found =
        std::ranges::find_if(inputs, [&](const auto& input) { return matches(input, of_kind, of_type); });
    return found == inputs.end() ? nullptr : found->object;
}

File::File(std::string_view bytes, Work& work) : tree_(parse(bytes, work)), settings_(tree_.root["GlobalSettings"]) {
    const Record& root = tree_.root;
    for (const char* const section : {"Objects", "Connections"}) {
        if (!root[section].exists()) throw Unreadable(std::format("it has no \"{}\", and may be cut short", section));
    }
    std::string_view attribute_class;
    for (const Record& kind : root["Definitions"].children) {
        defaults_.try_emplace(kind.text(), kind["PropertyTemplate"]);
        if (kind.text() == "NodeAttribute") attribute_class = kind["PropertyTemplate"].text();
    }

    std::unordered_map<std::int64_t, Object*> by_id{{0, &objects_.emplace_back(Object{.record = root})}};
    for (const Record& record : root["Objects"].children) {
        work.check();
        auto defaults = defaults_.find(record.name);
        // Cameras, lights and bones are of one kind, whose defaults are for only one of them: "FbxCamera".
        if (record.name == "NodeAttribute" && !attribute_class.ends_with(record.text(2))) defaults = defaults_.end();
        objects_.push_back(
            {.record = record,
             .kind = record.name,
             .type = record.text(2),
             .name = object_name(record.text(1), tree_.is_text),
             .properties = Properties(record, defaults == defaults_.end() ? nullptr : &defaults->second)});
        by_id.try_emplace(record.value().integer, &objects_.back());
    }
    for (const Record& connection : root["Connections"].children) {
        work.check();
        // "OO" is from an object to an object, and "OP" to a property of one.
        if (!connection.text().starts_with('O')) continue;
        const auto from = by_id.find(connection.value(1).integer);
        const auto to = by_id.find(connection.value(2).integer);
        if (from == by_id.end() || to == by_id.end()) continue;
        to->second->inputs.push_back({from->second, connection.text(3)});
        from->second->outputs.push_back({to->second, connection.text(3)});
    }
}

bool File::is_from_blender() const { return tree_.root["FBXHeaderExtension"]["Creator"].text().starts_with("Blender"); }

bool File::is_from_maya() const {
    return Properties(tree_.root["FBXHeaderExtension"]["SceneInfo"])
        .text("Original|ApplicationName")
        .starts_with("Maya");
}

}  // namespace tw::fbx
