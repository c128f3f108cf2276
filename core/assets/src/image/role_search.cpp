#include <tickwork/assets/role_search.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <tickwork/assets/material_uses.hpp>
#include <tickwork/base/text.hpp>

#include "image/role_name.hpp"
#include "image/search_area.hpp"

namespace tw {
namespace {

/// Nothing for a file that can't be read.
using Uses = std::optional<std::vector<MaterialUse>>;

/// The kinds that settle more come first.
constexpr std::array sibling_kinds{Siblings::states, Siblings::limbs, Siblings::maps};

/// Nothing for a slot that says nothing, as a specular map is either a colour or a strength.
std::optional<MapKind> kind_of(const MaterialUse& use) {
    if (use.role == Role::color) return use.is_solid ? MapKind::solid_color : MapKind::color;
    if (use.role == Role::normal) return MapKind::normal;
    const std::string slot = ascii_lower(use.slot);
    const auto has = [&](std::string_view word) { return slot.find(word) != std::string::npos; };
    if (has("displ") || slot.ends_with("disp") || has("height")) return MapKind::height;
    if (use.role == Role::data) return MapKind::data;
    if (has("bump") || has("normal")) return MapKind::bump;
    const bool is_opacity = slot == "map_d" || slot == "map_tr" || has("opacity") || has("transparen") || has("cutout");
    return is_opacity ? std::optional(MapKind::opacity) : std::nullopt;
}

/// A folder's name without links, or as it is if it can't be reached.
Name real_folder(const Name& folder) {
    try {
        return name_of(real_path(path_of(folder)));
    } catch (const FileError&) {
        return folder;
    }
}

/// The uses that the materials of one area make of its images. Letter case is ignored, as where most were made.
class UseIndex {
public:
    UseIndex(const SearchArea& area, StampedCache<Uses>& cache, Work& work) : area_(area) {
        for (const auto& [folder, listing] : area.folders) folders_.emplace(fold_case(folder.text()), &folder);
        for (const SearchArea::Material& material : area.materials) {
            work.check();
            const std::shared_ptr<const Uses> uses = read(material, cache, work);
            if (const Uses& known = *uses) {
                for (const MaterialUse& use : *known) add(material.file, use, work);
            } else {
                unreadable_.try_emplace(material.file.parent(), &material.file);
                unreadable_from_below_.try_emplace(material.file.parent().parent(), &material.file);
            }
        }
    }

    [[nodiscard]] std::vector<RoleEvidence::Use> uses_of(const Name& folder, std::string_view leaf) const {
        if (area_.materials.empty()) return {};
        Users users;
        const auto take = [&](const ByImage& index, const Name& in) {
            const auto found = index.find(fold_case(in.joined(leaf).text()));
            if (found != index.end()) users.insert(found->second.begin(), found->second.end());
        };
        if (const auto found = by_case_.find(folder.joined(leaf).text()); found != by_case_.end())
            users = found->second;
        take(exact_, folder);
        if (users.empty()) take(traced_, folder);
        if (users.empty()) take(astray_, folder);
        if (users.empty() && is_texture_folder_name(folder.leaf())) take(astray_, folder.parent());
        if (users.empty() && is_texture_folder_name(folder.leaf())) take(astray_from_below_, folder.parent());

        std::vector<RoleEvidence::Use> uses;
        for (const auto& [kind, material] : users) uses.push_back({kind, std::string(material->leaf())});
        return uses;
    }

    /// A material that can't be read, in one of the places from which a stray path would reach this folder.
    [[nodiscard]] std::string unreadable_near(const Name& folder) const {
        auto found = unreadable_.find(folder);
        if (found != unreadable_.end()) return std::string(found->second->leaf());
        if (!is_texture_folder_name(folder.leaf())) return {};
        for (const auto* index : {&unreadable_, &unreadable_from_below_}) {
            found = index->find(folder.parent());
            if (found != index->end()) return std::string(found->second->leaf());
        }
        return {};
    }

private:
    using Users = std::map<MapKind, const Name*>;
    using ByImage = std::unordered_map<std::string, Users>;

    static std::shared_ptr<const Uses> read(const SearchArea::Material& material, StampedCache<Uses>& cache,
                                            Work& work) {
        const FileVersion version = FileVersion::of(material.file, material.stamp);
        if (auto known = cache.find(version)) return known;
        std::shared_ptr<const Uses> uses;
        try {
            uses = std::make_shared<Uses>(read_material_uses(path_of(material.file), work));
        } catch (const FileError&) {
            uses = std::make_shared<Uses>();
        }
        if (material.stamp.changed != 0) cache.keep(version, uses);
        return uses;
    }

    void add(const Name& material, const MaterialUse& use, Work& work) {
        std::string text = use.path;
        std::ranges::replace(text, '\\', '/');
        const bool is_absolute = text.starts_with('/') || text.find(':') != std::string::npos;
        const std::string leaf = text.substr(text.rfind('/') + 1);
        text.resize(text.size() - leaf.size());
        const std::optional<MapKind> kind = kind_of(use);
        if (!kind || !is_image_name(leaf)) return;

        const Name beside = material.parent();
        const Name written = text.starts_with('/') ? Name(text) : beside.joined(text);
        const auto [entry, is_new] = real_folders_.try_emplace(written);
        if (is_new) entry->second = real_folder(name_of(tidy(path_of(written))));
        const Name& folder = entry->second;

        const auto note = [&](ByImage& index, const Name& in) {
            index[fold_case(in.joined(leaf).text())].try_emplace(*kind, &material);
        };
        const int matches = count_in_area(folder, leaf, work);
        if (matches > 1 && status_of(folder.joined(leaf)).kind == FileKind::file) {
            by_case_[folder.joined(leaf).text()].try_emplace(*kind, &material);
            return;
        }
        if (matches > 0) return note(exact_, folder);
        // It may well exist, out of sight.
        if (!is_absolute && !area_.folders.contains(folder) && status_of(folder.joined(leaf)).kind == FileKind::file)
            return;
        if (const std::optional<Name> traced = trace(beside, text, leaf, work)) return note(traced_, *traced);
        note(astray_, beside);
        note(astray_from_below_, beside.parent());
    }

    /// The folder that holds the image and ends most like a stray path, beside the material or beside its folder.
    std::optional<Name> trace(const Name& beside, std::string_view folders, std::string_view leaf, Work& work) {
        for (; !folders.empty(); folders.remove_prefix(folders.find('/') + 1)) {
            for (const Name& base : {beside, beside.parent()}) {
                Name folder = base.joined(folders.substr(0, folders.size() - 1));
                if (count_in_area(folder, leaf, work) > 0) return folder;
            }
        }
        return count_in_area(beside, leaf, work) > 0 ? std::optional(beside) : std::nullopt;
    }

    /// How many images have this name, in any letter case.
    int count_in_area(const Name& folder, std::string_view leaf, Work& work) {
        const auto [entry, is_new] = images_.try_emplace(fold_case(folder.text()));
        std::unordered_map<std::string, int>& counts = entry->second;
        if (is_new) {
            const auto [first, last] = folders_.equal_range(entry->first);
            for (auto real = first; real != last; ++real) {
                list_images(*real->second, work, [&](std::string_view image) { ++counts[fold_case(image)]; });
            }
        }
        const auto found = counts.find(fold_case(leaf));
        return found == counts.end() ? 0 : found->second;
    }

    const SearchArea& area_;
    std::map<Name, Name> real_folders_;
    std::multimap<std::string, const Name*> folders_;  ///< These two are by a folder's folded name.
    std::map<std::string, std::unordered_map<std::string, int>> images_;
    ByImage exact_;
    ByImage by_case_;  ///< Not folded, for images that only letter case tells apart.
    /// Stray paths lead to no file, as those from another machine do. These are the ones that `trace` finds.
    ByImage traced_;
    /// The rest: as if in the material's folder, and in the one above.
    ByImage astray_;
    ByImage astray_from_below_;
    std::map<Name, const Name*> unreadable_;  ///< By its folder, and by the one above.
    std::map<Name, const Name*> unreadable_from_below_;
};

bool needs_siblings(const RoleName& name) {
    return std::ranges::any_of(sibling_kinds, [&](Siblings kind) { return name.is_settled_by(kind); });
}

}  // namespace

struct RoleCache::Shared {
    StampedCache<Listing> listings;
    StampedCache<Uses> materials;
};

RoleCache::RoleCache() : shared_(std::make_shared<Shared>()) {}

void RoleCache::restore(std::string_view memo) const { restore_listings(memo, shared_->listings); }

class RoleSearch::State {
public:
    State(RoleCache cache, std::function<void(const Name&)> on_folder)
        : cache_(std::move(cache)), areas_(cache_.shared_->listings, std::move(on_folder)) {}

    RoleEvidence evidence(const Name& file, Work& work) {
        const RoleName name = read_role_name(file.leaf());
        const std::scoped_lock lock(mutex_);
        TextureFolder& folder = folder_of(file, work);
        const SearchArea& area = *folder.found.area;
        const UseIndex& index = indexes_.try_emplace(&area, area, cache_.shared_->materials, work).first->second;

        RoleEvidence evidence{.uses = index.uses_of(folder.real, file.leaf())};
        if (!evidence.uses.empty()) return evidence;
        evidence.is_cut_short = folder.found.is_cut_short;
        evidence.unreadable = index.unreadable_near(folder.real);
        if (needs_siblings(name)) evidence.siblings = siblings_of(name, folder, work);
        return evidence;
    }

    std::uint64_t signature(const Name& file, std::uint64_t last, Work& work) {
        std::unique_lock lock(mutex_);
        const TextureFolder& folder = folder_of(file, work);
        lock.unlock();
        if (folder.found.area->signature == 0) return 0;
        // An area's signature is odd, so neither is 0, and the two always differ.
        const std::uint64_t alone = folder.found.area->signature + (folder.found.is_cut_short ? 2 : 0);
        const std::uint64_t with_siblings = alone + (folder.listing->images_hash << 3 | 4);
        // The name picks one, and it is slow to read.
        if (last == alone || last == with_siblings) return last;
        return needs_siblings(read_role_name(file.leaf())) ? with_siblings : alone;
    }

    std::string memo() {
        const std::scoped_lock lock(mutex_);
        return areas_.memo();
    }

private:
    using Sets = std::set<std::pair<std::string, Siblings>>;

    struct TextureFolder {
        Name real;
        SearchAreas::Found found;
        const Listing* listing = nullptr;
        std::optional<Sets> sets;
    };

    TextureFolder& folder_of(const Name& file, Work& work) {
        static const Listing unreadable;
        const std::string_view key = std::string_view(file.text()).substr(0, file.text().size() - file.leaf().size());
        if (const auto known = folders_.find(key); known != folders_.end()) return known->second;
        TextureFolder folder{.real = real_folder(file.parent())};
        folder.found = areas_.around(folder.real, work);
        const auto listed = folder.found.area->folders.find(folder.real);
        folder.listing = listed == folder.found.area->folders.end() ? &unreadable : listed->second.get();
        return folders_.emplace(key, std::move(folder)).first->second;
    }

    static Sets read_sets(const Name& folder, Work& work) {
        Sets sets;
        list_images(folder, work, [&](std::string_view leaf) {
            const RoleName name = read_role_name(leaf);
            if (name.as_sibling() != Siblings::none) sets.emplace(name.set, name.as_sibling());
        });
        return sets;
    }

    static Siblings siblings_of(const RoleName& name, TextureFolder& folder, Work& work) {
        if (!folder.sets) folder.sets = read_sets(folder.real, work);
        for (const Siblings kind : sibling_kinds) {
            if (name.is_settled_by(kind) && folder.sets->contains({name.set, kind})) return kind;
        }
        return Siblings::none;
    }

    RoleCache cache_;
    std::mutex mutex_;
    SearchAreas areas_;
    std::map<std::string, TextureFolder, std::less<>> folders_;
    std::map<const SearchArea*, UseIndex> indexes_;
};

RoleSearch::RoleSearch(RoleCache cache, std::function<void(const Name&)> on_folder)
    : state_(std::make_unique<State>(std::move(cache), std::move(on_folder))) {}

RoleSearch::~RoleSearch() = default;

std::string RoleSearch::memo() { return state_->memo(); }
RoleEvidence RoleSearch::evidence(const Name& file, Work& work) { return state_->evidence(file, work); }
std::uint64_t RoleSearch::signature(const Name& file, std::uint64_t last, Work& work) {
    return state_->signature(file, last, work);
}

bool is_evidence_far_off(std::string_view leaf) { return is_material_name(leaf) || is_project_name(leaf); }

bool is_evidence_for_siblings(std::string_view leaf) {
    return is_image_name(leaf) && read_role_name(leaf).as_sibling() != Siblings::none;
}

RoleEvidence find_role_evidence(const std::filesystem::path& file, const RoleCache& cache, Work& work) {
    return RoleSearch(cache).evidence(name_of(std::filesystem::absolute(file)), work);
}

}  // namespace tw
