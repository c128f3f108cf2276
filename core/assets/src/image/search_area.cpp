#include "image/search_area.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <system_error>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/user.hpp>

namespace tw {
namespace {

constexpr std::string_view recipe_file = "tickwork.toml";
/// How far the search climbs where nothing shows that the folders belong together.
constexpr std::size_t most_levels = 3;
/// No file system's clock has a longer tick, in nanoseconds.
constexpr std::int64_t longest_tick = 2'000'000'000;

/// Nothing for what is no file, or can't be read.
std::optional<Stamp> stamp_of_material(const Name& file, Work& work) {
    const FileStatus status = status_of(file);
    if (status.kind != FileKind::file) return std::nullopt;
    if (stamp_time() - status.stamp.changed > longest_tick) return status.stamp;
    try {
        return fingerprint_of(path_of(file), work, 0).stamp;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

std::vector<Name> find_shared_folders() {
    std::error_code error;
    std::vector<Name> folders;
    for (const std::filesystem::path& folder :
         {user_folders().home, std::filesystem::temp_directory_path(error), {"/tmp"}, {"/var/tmp"}}) {
        const std::filesystem::path real = std::filesystem::canonical(folder, error);
        if (!error) folders.push_back(name_of(real));
    }
    return folders;
}

}  // namespace

bool is_project_name(std::string_view leaf) { return leaf == recipe_file; }

bool is_texture_folder_name(std::string_view leaf) {
    constexpr auto names =
        std::to_array<std::string_view>({"textures", "texture", "tex", "maps", "images", "sourceimages", "materials"});
    return is_among(leaf, names) || ascii_lower(leaf).ends_with(".fbm");
}

Name real_folder(const Name& folder) {
    try {
        return name_of(real_path(path_of(folder)));
    } catch (const FileError&) {
        return folder;
    }
}

SearchAreas::SearchAreas(SearchCaches& caches, RoleSearchHost& host)
    : caches_(caches), host_(host), shared_folders_(find_shared_folders()) {}

void SearchAreas::complete(SearchArea& area, std::vector<std::string> Listing::* materials, Work& work) {
    const auto hash_in_area = [&](const Name& name, std::uint64_t seed) {
        return hash_of(std::string_view(name.text()).substr(area.root.text().size()), seed);
    };
    std::uint64_t sum = 0;
    bool is_too_new = false;
    for (const auto& [folder, listing] : area.folders) {
        if (listing->totals.images_hash != 0) sum += hash_in_area(folder, listing->totals.images_hash);
        for (const std::string& leaf : (*listing).*materials) {
            work.check();
            const Name file = folder.joined(leaf);
            host_.on_material(file);
            const std::optional<Stamp> stamp = stamp_of_material(file, work);
            if (!stamp) continue;
            area.materials.push_back({file, *stamp});
            sum += hash_in_area(file, FileVersion::of(file, *stamp).stamp);
            is_too_new = is_too_new || stamp->changed == 0;
        }
    }
    std::ranges::sort(area.materials, {}, &SearchArea::Material::file);
    if (!is_too_new) area.signature = area.materials.empty() ? 1 : sum | 1;
}

bool SearchAreas::is_project(const Name& folder) {
    const auto [entry, is_new] = projects_.try_emplace(folder);
    if (is_new) entry->second = status_of(folder.joined(recipe_file)).kind != FileKind::absent;
    return entry->second;
}

SearchAreas::Climb SearchAreas::climb_from(const Name& folder) {
    const auto is_shared = [&](const Name& name) {
        return !name.has_parent() ||
               std::ranges::any_of(shared_folders_, [&](const Name& shared) { return shared.is_within(name); });
    };
    Climb climb{.near = 2};
    bool is_real = false;
    for (Name above = folder;; above = above.parent()) {
        const Name real = is_real ? above : real_folder(above);
        is_real = real == above;
        if (is_shared(above) || is_shared(real)) break;
        climb.folders.push_back(real);
        if (is_project(real)) return {climb.folders, climb.folders.size()};
        // No area that starts further up would take this folder in.
        if (is_never_entered(above.leaf())) break;
        if (is_texture_folder_name(above.leaf())) climb.near = climb.folders.size() + 1;
    }
    climb.near = std::min(climb.near, climb.folders.size());
    climb.folders.resize(std::min(climb.folders.size(), std::max(climb.near, most_levels + 1)));
    return climb;
}

std::shared_ptr<const Listing> SearchAreas::list(const Name& folder, std::size_t most, Work& work) {
    const auto will_do = [&](const std::shared_ptr<const Listing>& known) {
        return known && (known->totals.is_partial == 0 || known->totals.entries > most);
    };
    std::shared_ptr<const Listing>& listing = listings_[folder.text()];
    if (!will_do(listing)) {
        host_.on_folder(folder);
        const Stamp stamp = status_of(folder).stamp;
        const Name output_folder = host_.output_folder_of(folder);
        FileVersion version = FileVersion::of(folder, stamp);
        // Outputs become anyone's files when the records above them go.
        version.stamp = hash_of(output_folder.text(), version.stamp);
        const bool is_settled = stamp_time() - stamp.changed > longest_tick;
        listing = caches_.listings.find(version);
        if (!will_do(listing)) {
            const IsMade is_made = [&](std::string_view leaf) { return host_.is_made(folder.joined(leaf), work); };
            listing =
                std::make_shared<Listing>(read_listing(folder, most, output_folder.empty() ? IsMade() : is_made, work));
            if (is_settled) caches_.listings.keep(version, listing);
        }
        if (is_settled) save_listing(version, *listing, memo_);
    }
    return listing->totals.entries <= most ? listing : nullptr;
}

const SearchArea* SearchAreas::tree(const Name& root, Limits limits, Work& work) {
    const auto walk = [&]() -> std::optional<SearchArea> {
        SearchArea area{.root = root, .source_folders = 1};
        std::vector<Name> folders{root};
        for (std::size_t next = 0; next < folders.size(); ++next) {
            work.check();
            const Name folder = folders[next];
            const auto listing = list(folder, limits.entries - area.entries, work);
            if (!listing) return std::nullopt;
            // A build must not shrink the area, so what it adds counts towards no limit.
            if (listing->totals.made_entries == 0) area.source_folders += listing->folders.size();
            if (area.source_folders > limits.folders) return std::nullopt;
            area.entries += listing->totals.entries;
            area.folders[folder] = listing;
            for (const std::string& leaf : listing->folders) folders.push_back(folder.joined(leaf));
        }
        complete(area, &Listing::materials, work);
        return area;
    };
    auto found = trees_.find({root, limits});
    if (found == trees_.end()) found = trees_.emplace(std::pair(root, limits), walk()).first;
    const std::optional<SearchArea>& area = found->second;
    return area ? &*area : nullptr;
}

const SearchArea& SearchAreas::outputs_in(const SearchArea& area, const Name& output_folder, Work& work) {
    const std::pair key(area.root, output_folder);
    if (const auto known = outputs_.find(key); known != outputs_.end()) return known->second;
    SearchArea part{.root = output_folder};
    for (const auto& entry : area.folders) {
        if (entry.first.is_within(output_folder)) part.folders.insert(entry);
    }
    complete(part, &Listing::made_materials, work);
    return **used_areas_.insert(&outputs_.emplace(key, std::move(part)).first->second).first;
}

std::string SearchAreas::memo() const {
    constexpr std::size_t many_entries = 2'000;
    constexpr std::uint64_t many_bytes = 1'000'000;
    std::size_t entries = 0;
    for (const SearchArea* area : near_areas_) {
        for (const auto& [folder, listing] : area->folders)
            entries += listing->totals.entries + listing->totals.made_entries;
    }
    std::map<Name, Stamp> materials;
    for (const SearchArea* area : used_areas_) {
        for (const auto& [file, stamp] : area->materials) materials.try_emplace(file, stamp);
    }
    std::string memo = memo_;
    std::uint64_t bytes = 0;
    for (const auto& [file, stamp] : materials) {
        const FileVersion version = FileVersion::of(file, stamp);
        if (const auto uses = caches_.uses.find(version)) save_uses(version, *uses, memo);
        bytes += stamp.size;
    }
    return entries < many_entries && bytes < many_bytes ? "" : memo;
}

SearchAreas::Found SearchAreas::around(const Name& folder, Work& work) {
    constexpr Limits near_limits{.folders = 20'000, .entries = 500'000};
    constexpr Limits far_limits{.folders = 1'000, .entries = 20'000};
    const Climb climb = climb_from(folder);

    Found found;
    for (std::size_t level = climb.near; level > 0 && found.area == nullptr; --level) {
        found.area = tree(climb.folders[level - 1], near_limits, work);
        found.is_cut_short = found.is_cut_short || found.area == nullptr;
    }
    if (found.area == nullptr) {
        const Name real = real_folder(folder);
        SearchArea alone{.root = real, .folders = {{real, list(real, SIZE_MAX, work)}}};
        alone.entries = alone.folders.begin()->second->totals.entries;
        complete(alone, &Listing::materials, work);
        found.area = &lone_folders_.try_emplace(real, std::move(alone)).first->second;
    }
    near_areas_.insert(found.area);
    for (std::size_t level = climb.near; level < climb.folders.size() && !found.is_cut_short; ++level) {
        if (found.area->entries > far_limits.entries || found.area->source_folders > far_limits.folders) break;
        const SearchArea* wider = tree(climb.folders[level], far_limits, work);
        if (wider == nullptr) break;
        found.area = wider;
    }
    used_areas_.insert(found.area);
    return found;
}

}  // namespace tw
