#include "image/search_area.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <system_error>

#include <tickwork/platform/user.hpp>

namespace tw {
namespace {

/// Every output folder has one.
constexpr std::string_view records_folder = ".tickwork";
constexpr std::string_view recipe_file = "tickwork.toml";
/// How far the search climbs where nothing shows that the folders belong together.
constexpr std::size_t most_levels = 3;
/// No file system's clock has a longer tick, in nanoseconds.
constexpr std::int64_t longest_tick = 2'000'000'000;

bool holds(const Name& folder, std::string_view leaf) {
    return status_of(folder.joined(leaf)).kind != FileKind::absent;
}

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

/// Fills in the materials and the signature from the folders.
void complete(SearchArea& area, Work& work) {
    const auto hash_in_area = [&](const Name& name, std::uint64_t seed) {
        return hash_of(std::string_view(name.text()).substr(area.root.text().size()), seed);
    };
    std::uint64_t sum = 0;
    bool is_too_new = false;
    for (const auto& [folder, listing] : area.folders) {
        if (listing->images_hash != 0) sum += hash_in_area(folder, listing->images_hash);
        for (const std::string& leaf : listing->materials) {
            work.check();
            const Name file = folder.joined(leaf);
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
    return is_among(leaf, names) || leaf.ends_with(".fbm");
}

SearchAreas::SearchAreas(StampedCache<Listing>& cache, std::function<void(const Name&)> on_folder)
    : cache_(cache), on_folder_(std::move(on_folder)), shared_folders_(find_shared_folders()) {}

bool SearchAreas::is_project(const Name& folder) {
    const auto [entry, is_new] = projects_.try_emplace(folder);
    if (is_new) entry->second = holds(folder, recipe_file);
    return entry->second;
}

SearchAreas::Climb SearchAreas::climb_from(const Name& folder) {
    const auto is_shared = [&](const Name& name) {
        return !name.has_parent() ||
               std::ranges::any_of(shared_folders_, [&](const Name& shared) { return shared.is_within(name); });
    };
    Climb climb{.near = 2};
    for (Name above = folder; !is_shared(above); above = above.parent()) {
        climb.folders.push_back(above);
        if (is_project(above)) return {climb.folders, climb.folders.size()};
        // No area that starts further up would take this folder in.
        if (is_never_entered(above.leaf()) || holds(above, records_folder)) break;
        if (is_texture_folder_name(above.leaf())) climb.near = climb.folders.size() + 1;
    }
    climb.near = std::min(climb.near, climb.folders.size());
    climb.folders.resize(std::min(climb.folders.size(), std::max(climb.near, most_levels + 1)));
    return climb;
}

std::shared_ptr<const Listing> SearchAreas::list(const Name& folder, std::size_t most, bool is_root, Work& work) {
    const auto will_do = [&](const std::shared_ptr<const Listing>& known) {
        return known && (!known->is_partial || known->entries > most || (known->is_output && !is_root));
    };
    std::shared_ptr<const Listing>& listing = listings_[folder.text()];
    if (!will_do(listing)) {
        const bool is_heard = on_folder_ && (is_root || !holds(folder, records_folder));
        if (is_heard) on_folder_(folder);
        const Stamp stamp = status_of(folder).stamp;
        const FileVersion version = FileVersion::of(folder, stamp);
        const bool is_settled = stamp_time() - stamp.changed > longest_tick;
        listing = cache_.find(version);
        if (!will_do(listing)) {
            const bool is_output = holds(folder, records_folder);
            Listing fresh = is_output && !is_root ? Listing{.is_partial = true} : read_listing(folder, most, work);
            fresh.is_output = is_output;
            listing = std::make_shared<Listing>(std::move(fresh));
            if (is_settled) cache_.keep(version, listing);
        }
        if (is_settled) save_listing(version, *listing, memo_);
    }
    return listing->entries <= most || (listing->is_output && !is_root) ? listing : nullptr;
}

const SearchArea* SearchAreas::tree(const Name& root, Limits limits, Work& work) {
    const auto walk = [&]() -> std::optional<SearchArea> {
        SearchArea area{.root = root};
        std::vector<Name> folders{root};
        for (std::size_t next = 0; next < folders.size(); ++next) {
            work.check();
            const Name folder = folders[next];
            const auto listing = list(folder, limits.entries - area.entries, next == 0, work);
            if (listing && listing->is_output && next > 0) continue;
            if (!listing || folders.size() + listing->folders.size() > limits.folders) return std::nullopt;
            area.entries += listing->entries;
            area.folders[folder] = listing;
            for (const std::string& leaf : listing->folders) folders.push_back(folder.joined(leaf));
        }
        complete(area, work);
        return area;
    };
    auto found = trees_.find({root, limits});
    if (found == trees_.end()) found = trees_.emplace(std::pair(root, limits), walk()).first;
    const std::optional<SearchArea>& area = found->second;
    return area ? &*area : nullptr;
}

std::string SearchAreas::memo() const {
    constexpr std::size_t worth_keeping = 2'000;
    std::size_t entries = 0;
    for (const SearchArea* area : near_areas_) entries += area->entries;
    return entries < worth_keeping ? "" : memo_;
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
        SearchArea alone{.root = folder, .folders = {{folder, list(folder, SIZE_MAX, true, work)}}};
        alone.entries = alone.folders.begin()->second->entries;
        complete(alone, work);
        found.area = &lone_folders_.try_emplace(folder, std::move(alone)).first->second;
    }
    near_areas_.insert(found.area);
    for (std::size_t level = climb.near; level < climb.folders.size() && !found.is_cut_short; ++level) {
        if (found.area->entries > far_limits.entries || found.area->folders.size() > far_limits.folders) break;
        const SearchArea* wider = tree(climb.folders[level], far_limits, work);
        if (wider == nullptr) break;
        found.area = wider;
    }
    return found;
}

}  // namespace tw
