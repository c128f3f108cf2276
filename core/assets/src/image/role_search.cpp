#include <tickwork/assets/role_search.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "image/role_name.hpp"
#include "image/search_area.hpp"
#include "image/use_index.hpp"

namespace tw {
namespace {

/// The kinds that settle more come first.
constexpr std::array sibling_kinds{Siblings::states, Siblings::limbs, Siblings::maps};

bool needs_siblings(const RoleName& name) {
    return std::ranges::any_of(sibling_kinds, [&](Siblings kind) { return name.is_settled_by(kind); });
}

}  // namespace

struct RoleCache::Shared : SearchCaches {};

RoleCache::RoleCache() : shared_(std::make_shared<Shared>()) {}

void RoleCache::restore(std::string_view memo) const { restore_caches(memo, *shared_); }

class RoleSearch::State {
public:
    State(Name base, RoleCache cache, RoleSearchHost& host)
        : base_(std::move(base)), cache_(std::move(cache)), host_(host), areas_(*cache_.shared_, host) {}

    RoleEvidence evidence(const Name& file, Work& work) {
        const std::string_view leaf = file.leaf();
        const RoleName name = read_role_name(leaf);
        std::unique_lock lock(mutex_);
        TextureFolder& folder = folder_of(file, work);
        RoleEvidence evidence{.uses = uses_of(folder, leaf, UseIndex::Paths::exact, work)};
        if (evidence.uses.empty() && folder.outputs != nullptr) {
            // This may read the whole file.
            lock.unlock();
            if (const auto kind = host_.kind_passed_on(folder.real.joined(leaf), true, work)) evidence.uses = {{*kind}};
            lock.lock();
        }
        if (evidence.uses.empty()) evidence.uses = uses_of(folder, leaf, UseIndex::Paths::stray, work);
        if (!evidence.uses.empty() && evidence.uses.front().kind != MapKind::strength) return evidence;
        evidence.is_cut_short = folder.found.is_cut_short;
        evidence.unreadable = index_of(*folder.found.area, work).unreadable_near(folder.real);
        if (needs_siblings(name)) evidence.siblings = siblings_of(name, folder, is_made(folder, leaf, work), work);
        return evidence;
    }

    std::uint64_t signature(const Name& file, std::uint64_t last, Work& work) {
        std::unique_lock lock(mutex_);
        const TextureFolder& folder = folder_of(file, work);
        lock.unlock();
        std::uint64_t alone = folder.signature;
        if (alone == 0) return 0;
        if (folder.outputs != nullptr) {
            const auto kind = host_.kind_passed_on(folder.real.joined(file.leaf()), false, work);
            if (kind) alone += (static_cast<std::uint64_t>(*kind) + 1) << 3;
        }
        // A folder's signature is odd, so neither is 0, and the two always differ.
        const std::uint64_t with_siblings = alone + (folder.images_hash << 3 | 4);
        // The name picks one, and it is slow to read.
        if (last == alone || last == with_siblings) return last;
        return needs_siblings(read_role_name(file.leaf())) ? with_siblings : alone;
    }

    std::string memo() {
        const std::scoped_lock lock(mutex_);
        return areas_.memo();
    }

private:
    /// For each set and kind of sibling, whether people made any of them.
    using Sets = std::map<std::pair<std::string, Siblings>, bool>;

    struct TextureFolder {
        Name given;
        Name real;
        SearchAreas::Found found;
        const SearchArea* around_link = nullptr;  ///< If links lead to it.
        const SearchArea* outputs = nullptr;      ///< If tools write in it.
        std::uint64_t signature = 0;
        std::uint64_t images_hash = 0;
        std::optional<Sets> sets;
    };

    TextureFolder& folder_of(const Name& file, Work& work) {
        const std::string_view text = file.text();
        if (latest_ != nullptr && text.starts_with(latest_->first) &&
            text.find('/', latest_->first.size()) == std::string_view::npos) {
            return latest_->second;
        }
        const std::string_view key = text.substr(0, text.size() - file.leaf().size());
        auto known = folders_.find(key);
        if (known == folders_.end()) known = folders_.emplace(key, search_around(base_ / file.parent(), work)).first;
        latest_ = &*known;
        return known->second;
    }

    TextureFolder search_around(const Name& given, Work& work) {
        TextureFolder folder{.given = given, .real = real_folder(given)};
        folder.found = areas_.around(folder.real, work);
        const SearchArea& area = *folder.found.area;
        if (given != folder.real) folder.around_link = areas_.around(given, work).area;
        if (const Name output_folder = host_.output_folder_of(folder.real); !output_folder.empty()) {
            folder.outputs = &areas_.outputs_in(area, output_folder, work);
        }
        if (const auto listed = area.folders.find(folder.real); listed != area.folders.end()) {
            // The factor makes it change when an output becomes anyone's file.
            folder.images_hash = listed->second->totals.images_hash + 3 * listed->second->totals.made_images_hash;
        }
        std::uint64_t sum = folder.found.is_cut_short ? 3 : 1;
        for (const SearchArea* part : {&area, folder.around_link, folder.outputs}) {
            if (part == nullptr || part->materials.empty()) continue;
            if (part->signature == 0) return folder;
            sum += part->signature << 2;
        }
        folder.signature = sum;
        return folder;
    }

    const UseIndex& index_of(const SearchArea& area, Work& work) {
        return indexes_.try_emplace(&area, area, cache_.shared_->uses, host_, work).first->second;
    }

    bool is_made(const TextureFolder& folder, std::string_view leaf, Work& work) {
        return folder.outputs != nullptr && host_.is_made(folder.real.joined(leaf), work);
    }

    /// A material that a tool made speaks only for an image that a tool made, so a build changes no source's role.
    std::vector<RoleEvidence::Use> uses_of(const TextureFolder& folder, std::string_view leaf, UseIndex::Paths paths,
                                           Work& work) {
        std::vector<RoleEvidence::Use> uses = index_of(*folder.found.area, work).uses_of(folder.real, leaf, paths);
        for (const Name* name : {&folder.real, &folder.given}) {
            if (uses.empty() && folder.around_link != nullptr)
                uses = index_of(*folder.around_link, work).uses_of(*name, leaf, paths);
        }
        if (uses.empty() && is_made(folder, leaf, work)) {
            uses = index_of(*folder.outputs, work).uses_of(folder.real, leaf, paths);
        }
        return uses;
    }

    Sets read_sets(const TextureFolder& folder, Work& work) {
        Sets sets;
        list_images(folder.real, work, [&](std::string_view leaf) {
            const RoleName name = read_role_name(leaf);
            if (name.as_sibling() != Siblings::none)
                sets[{name.set, name.as_sibling()}] |= !is_made(folder, leaf, work);
        });
        return sets;
    }

    /// As with materials, an image that a tool made is a sibling only to an output.
    Siblings siblings_of(const RoleName& name, TextureFolder& folder, bool is_output, Work& work) {
        if (!folder.sets) folder.sets = read_sets(folder, work);
        for (const Siblings kind : sibling_kinds) {
            const auto found = folder.sets->find({name.set, kind});
            if (name.is_settled_by(kind) && found != folder.sets->end() && (found->second || is_output)) return kind;
        }
        return Siblings::none;
    }

    Name base_;
    RoleCache cache_;
    RoleSearchHost& host_;
    std::mutex mutex_;
    SearchAreas areas_;
    std::map<std::string, TextureFolder, std::less<>> folders_;
    std::pair<const std::string, TextureFolder>* latest_ = nullptr;
    std::map<const SearchArea*, UseIndex> indexes_;
};

RoleSearch::RoleSearch(Name folder, RoleCache cache, RoleSearchHost& host)
    : state_(std::make_unique<State>(std::move(folder), std::move(cache), host)) {}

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

bool is_evidence_for_namesakes(std::string_view leaf) { return is_image_name(leaf); }

}  // namespace tw
