#include "image/search_area.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <system_error>

#include <tickwork/assets/image_read.hpp>
#include <tickwork/base/text.hpp>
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

struct TooLarge {};

bool is_among(std::string_view text, std::span<const std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return equals_lower(text, word); });
}

std::string_view extension_of(std::string_view leaf) { return leaf.substr(std::min(leaf.size(), leaf.rfind('.'))); }

bool is_never_entered(std::string_view leaf) {
    return leaf.starts_with('.') || leaf == "node_modules" || leaf == "__MACOSX";
}

bool holds(const Name& folder, std::string_view leaf) {
    return status_of(folder.joined(leaf)).kind != FileKind::absent;
}

Listing read_listing(const Name& folder, std::size_t most, Work& work) {
    Listing listing;
    try {
        list_folder(path_of(folder), [&](std::string_view leaf, FileKind kind) {
            work.check();
            if (is_never_entered(leaf)) return;
            if (++listing.entries > most) throw TooLarge();
            if (kind == FileKind::folder) {
                listing.folders.emplace_back(leaf);
            } else if (is_image_name(leaf)) {
                listing.images.emplace_back(leaf);
                listing.images_hash += hash_of(leaf);
            } else if (is_material_name(leaf)) {
                listing.materials.emplace_back(leaf);
            }
        });
    } catch (const FileError&) {
        return {};
    }
    return listing;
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
        if (!listing->images.empty()) sum += hash_in_area(folder, listing->images_hash);
        for (const std::string& leaf : listing->materials) {
            work.check();
            const Name file = folder.joined(leaf);
            const std::optional<Stamp> stamp = stamp_of_material(file, work);
            if (!stamp) continue;
            area.materials.push_back({file, *stamp});
            sum += hash_in_area(file, hash_of({reinterpret_cast<const char*>(&*stamp), sizeof *stamp}));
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

bool is_material_name(std::string_view leaf) {
    return is_among(extension_of(leaf), std::to_array<std::string_view>({".gltf", ".glb", ".mtl", ".fbx"}));
}

bool is_image_name(std::string_view leaf) { return is_among(extension_of(leaf), image_extensions()); }

bool is_project_name(std::string_view leaf) { return leaf == recipe_file; }

bool is_texture_folder_name(std::string_view leaf) {
    constexpr auto names =
        std::to_array<std::string_view>({"textures", "texture", "tex", "maps", "images", "sourceimages", "materials"});
    return is_among(leaf, names) || equals_lower(extension_of(leaf), ".fbm");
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

std::shared_ptr<const Listing> SearchAreas::list(const Name& folder, std::size_t most, Work& work) {
    std::shared_ptr<const Listing>& listing = listings_[folder];
    if (!listing) {
        if (on_folder_) on_folder_(folder);
        const Stamp stamp = status_of(folder).stamp;
        const bool is_settled = stamp_time() - stamp.changed > longest_tick;
        listing = cache_.find(folder, stamp);
        try {
            if (!listing) listing = std::make_shared<Listing>(read_listing(folder, most, work));
        } catch (const TooLarge&) {
            return nullptr;
        }
        if (is_settled) cache_.keep(folder, stamp, listing);
    }
    return listing->entries <= most ? listing : nullptr;
}

const SearchArea* SearchAreas::tree(const Name& root, Limits limits, Work& work) {
    const auto walk = [&]() -> std::optional<SearchArea> {
        SearchArea area{.root = root};
        std::vector<Name> folders{root};
        for (std::size_t next = 0; next < folders.size(); ++next) {
            work.check();
            const Name folder = folders[next];
            if (next > 0 && holds(folder, records_folder)) continue;
            const auto listing = list(folder, limits.entries - area.entries, work);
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
        SearchArea alone{.root = folder, .folders = {{folder, list(folder, SIZE_MAX, work)}}};
        complete(alone, work);
        found.area = &lone_folders_.try_emplace(folder, std::move(alone)).first->second;
    }
    for (std::size_t level = climb.near; level < climb.folders.size() && !found.is_cut_short; ++level) {
        if (found.area->entries > far_limits.entries || found.area->folders.size() > far_limits.folders) break;
        const SearchArea* wider = tree(climb.folders[level], far_limits, work);
        if (wider == nullptr) break;
        found.area = wider;
    }
    return found;
}

}  // namespace tw
