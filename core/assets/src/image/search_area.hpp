#pragma once

// Where the evidence for a texture's role is looked for.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tickwork/assets/role_search.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/platform/files.hpp>

#include "image/listings.hpp"

namespace tw {

/// Whether a file of this name makes its folder a project.
[[nodiscard]] bool is_project_name(std::string_view leaf);
/// Such as "textures".
[[nodiscard]] bool is_texture_folder_name(std::string_view leaf);
/// A folder's name without links, or as it is if it can't be reached.
[[nodiscard]] Name real_folder(const Name& folder);

struct SearchArea {
    struct Material {
        Name file;
        Stamp stamp;  ///< `changed` is 0 if the file is too new for its stamp to show the next write.
    };

    Name root;
    std::map<Name, std::shared_ptr<const Listing>> folders;
    std::vector<Material> materials;  ///< By name.
    std::size_t entries = 0;          ///< These two count only what people made.
    std::size_t source_folders = 0;
    /// Of the materials' names and stamps, and the names of the images that they may mean. 0 if one is too new.
    std::uint64_t signature = 0;
};

/// Chooses and lists the areas. It is for one thread at a time. All names are full.
class SearchAreas {
public:
    SearchAreas(SearchCaches& caches, RoleSearchHost& host);

    struct Found {
        const SearchArea* area = nullptr;
        bool is_cut_short = false;
    };

    /// The area for the textures in a folder, with the materials that people made. It climbs through the links in
    /// that name. If there are none, the folder is always part of it.
    [[nodiscard]] Found around(const Name& folder, Work& work);
    /// The part of an area that lies in an output folder, with the materials that tools made.
    [[nodiscard]] const SearchArea& outputs_in(const SearchArea& area, const Name& output_folder, Work& work);
    /// What was used of the caches, for `restore_caches`. Empty if reading it again would cost next to nothing.
    [[nodiscard]] std::string memo() const;

private:
    struct Limits {
        std::size_t folders = 0;
        std::size_t entries = 0;

        [[nodiscard]] auto operator<=>(const Limits&) const = default;
    };
    struct Climb {
        std::vector<Name> folders;  ///< Real, from the texture's own upwards.
        std::size_t near = 0;       ///< How many of them surely belong with it.
    };

    [[nodiscard]] Climb climb_from(const Name& folder);
    [[nodiscard]] bool is_project(const Name& folder);
    /// These two give null for more than is allowed.
    [[nodiscard]] const SearchArea* tree(const Name& root, Limits limits, Work& work);
    [[nodiscard]] std::shared_ptr<const Listing> list(const Name& folder, std::size_t most, Work& work);
    /// Fills in the materials and the signature from the folders.
    void complete(SearchArea& area, std::vector<std::string> Listing::* materials, Work& work);

    SearchCaches& caches_;
    RoleSearchHost& host_;
    std::vector<Name> shared_folders_;  ///< These, and all above them, hold unrelated things.
    std::map<Name, bool> projects_;
    std::unordered_map<std::string, std::shared_ptr<const Listing>> listings_;
    std::string memo_;
    std::set<const SearchArea*> near_areas_;
    std::set<const SearchArea*> used_areas_;
    std::map<std::pair<Name, Limits>, std::optional<SearchArea>> trees_;
    std::map<Name, SearchArea> lone_folders_;
    std::map<std::pair<Name, Name>, SearchArea> outputs_;
};

}  // namespace tw
