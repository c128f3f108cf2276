#include "image/use_index.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include <tickwork/assets/material_uses.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// A material's uses are packed as a letter for the kind, the path and a zero byte each, or else as this.
constexpr std::string_view unreadable = "?";
constexpr char first_kind = 'a';

/// Nothing for a slot that says nothing, as most specular maps are either a colour or a strength.
std::optional<MapKind> kind_of(const MaterialUse& use) {
    if (use.is_clear) return MapKind::clear_color;
    if (use.role == Role::color) return use.is_solid ? MapKind::solid_color : MapKind::color;
    if (use.role == Role::normal) return MapKind::normal;
    if (use.is_strength) return MapKind::strength;
    const std::string slot = ascii_lower(use.slot);
    const auto has = [&](std::string_view word) { return slot.find(word) != std::string::npos; };
    if (has("displ") || slot.ends_with("disp") || has("height")) return MapKind::height;
    if (use.role == Role::data) return MapKind::data;
    if (has("bump") || has("normal")) return MapKind::bump;
    const bool is_opacity = slot == "map_d" || slot == "map_tr" || has("opacity") || has("transparen") || has("cutout");
    return is_opacity ? std::optional(MapKind::opacity) : std::nullopt;
}

std::string read_packed_uses(const Name& material, Work& work) try {
    std::string packed;
    for (const MaterialUse& use : read_material_uses(path_of(material), work)) {
        const std::optional<MapKind> kind = kind_of(use);
        if (!kind || !is_image_name(use.path) || use.path.find('\0') != std::string::npos) continue;
        packed.append(1, static_cast<char>(first_kind + static_cast<int>(*kind))).append(use.path).push_back('\0');
    }
    return packed;
} catch (const FileError&) {
    return std::string(unreadable);
}

}  // namespace

UseIndex::UseIndex(const SearchArea& area, StampedCache<std::string>& cache, RoleSearchHost& host, Work& work)
    : area_(area), host_(host) {
    if (area.materials.empty()) return;
    for (const auto& [folder, listing] : area.folders) folders_.emplace(fold_case(folder.text()), &folder);
    for (const auto& [file, stamp] : area.materials) {
        work.check();
        const FileVersion version = FileVersion::of(file, stamp);
        std::shared_ptr<const std::string> packed = cache.find(version);
        if (!packed) packed = std::make_shared<std::string>(read_packed_uses(file, work));
        if (stamp.changed != 0) cache.keep(version, packed);
        if (*packed == unreadable) {
            unreadable_.try_emplace(file.parent(), &file);
            unreadable_from_below_.try_emplace(file.parent().parent(), &file);
            continue;
        }
        for (const auto use : std::views::split(*packed, '\0')) {
            if (use.empty()) continue;
            add(file, static_cast<MapKind>(use.front() - first_kind), {use.begin() + 1, use.end()}, work);
        }
    }
}

std::vector<RoleEvidence::Use> UseIndex::uses_of(const Name& folder, std::string_view leaf, Paths paths) const {
    if (area_.materials.empty()) return {};
    Users users;
    const auto take = [&](const ByImage& index, const Name& in) {
        const auto found = index.find(fold_case(in.joined(leaf).text()));
        if (found != index.end()) users.insert(found->second.begin(), found->second.end());
    };
    if (paths == Paths::exact) {
        if (const auto found = by_case_.find(folder.joined(leaf).text()); found != by_case_.end())
            users = found->second;
        take(exact_, folder);
    } else {
        take(traced_, folder);
        if (users.empty()) take(astray_, folder);
        if (users.empty() && is_texture_folder_name(folder.leaf())) take(astray_, folder.parent());
        if (users.empty() && is_texture_folder_name(folder.leaf())) take(astray_from_below_, folder.parent());
    }

    std::vector<RoleEvidence::Use> uses;
    for (const auto& [kind, material] : users) uses.push_back({kind, std::string(material->leaf())});
    return uses;
}

std::string UseIndex::unreadable_near(const Name& folder) const {
    auto found = unreadable_.find(folder);
    if (found != unreadable_.end()) return std::string(found->second->leaf());
    if (!is_texture_folder_name(folder.leaf())) return {};
    for (const auto* index : {&unreadable_, &unreadable_from_below_}) {
        found = index->find(folder.parent());
        if (found != index->end()) return std::string(found->second->leaf());
    }
    return {};
}

void UseIndex::add(const Name& material, MapKind kind, std::string text, Work& work) {
    std::ranges::replace(text, '\\', '/');
    const bool is_absolute = text.starts_with('/') || text.find(':') != std::string::npos;
    const std::string leaf = text.substr(text.rfind('/') + 1);
    text.resize(text.size() - leaf.size());

    const Name beside = material.parent();
    const Name written = text.starts_with('/') ? Name(text) : beside.joined(text);
    const auto [entry, is_new] = real_folders_.try_emplace(written);
    if (is_new) entry->second = real_folder(name_of(tidy(path_of(written))));
    const Name& folder = entry->second;

    const auto note = [&](ByImage& index, const Name& in) {
        index[fold_case(in.joined(leaf).text())].try_emplace(kind, &material);
    };
    const int matches = count_in_area(folder, leaf, work);
    if (matches > 1 && status_of(folder.joined(leaf)).kind == FileKind::file) {
        by_case_[folder.joined(leaf).text()].try_emplace(kind, &material);
        return;
    }
    // The image may be one that a tool makes, or that lies behind a link.
    note(exact_, folder);
    if (matches > 0) return;
    // It may well exist, out of sight.
    if (!is_absolute && !area_.folders.contains(folder) && status_of(folder.joined(leaf)).kind == FileKind::file)
        return;
    if (const std::optional<Name> traced = trace(beside, text, leaf, work)) return note(traced_, *traced);
    note(astray_, beside);
    const auto holds_it = [&](const std::string& inner) {
        return is_texture_folder_name(inner) && count_in_area(beside.joined(inner), leaf, work) > 0;
    };
    if (std::ranges::none_of(area_.folders.at(beside)->folders, holds_it)) note(astray_from_below_, beside.parent());
}

std::optional<Name> UseIndex::trace(const Name& beside, std::string_view folders, std::string_view leaf, Work& work) {
    for (; !folders.empty(); folders.remove_prefix(folders.find('/') + 1)) {
        for (const Name& base : {beside, beside.parent()}) {
            Name folder = base.joined(folders.substr(0, folders.size() - 1));
            if (count_in_area(folder, leaf, work) > 0) return folder;
        }
    }
    return count_in_area(beside, leaf, work) > 0 ? std::optional(beside) : std::nullopt;
}

int UseIndex::count_in_area(const Name& folder, std::string_view leaf, Work& work) {
    const auto [entry, is_new] = images_.try_emplace(fold_case(folder.text()));
    std::unordered_map<std::string, int>& counts = entry->second;
    if (is_new) {
        const auto [first, last] = folders_.equal_range(entry->first);
        for (auto real = first; real != last; ++real) {
            const Name& in = *real->second;
            const Listing::Totals& totals = area_.folders.at(in)->totals;
            if (totals.images_hash == 0) continue;
            list_images(in, work, [&](std::string_view image) {
                if (totals.made_images_hash == 0 || !host_.is_made(in.joined(image), work)) ++counts[fold_case(image)];
            });
        }
    }
    const auto found = counts.find(fold_case(leaf));
    return found == counts.end() ? 0 : found->second;
}

}  // namespace tw
