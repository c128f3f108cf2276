#pragma once

// Where the evidence for a texture's role is looked for.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/platform/files.hpp>

#include "image/listings.hpp"

namespace tw {

/// Whether a file of this name makes its folder a project.
[[nodiscard]] bool is_project_name(std::string_view leaf);
/// Such as "textures".
[[nodiscard]] bool is_texture_folder_name(std::string_view leaf);

struct SearchArea {
    struct Material {
        Name file;
        Stamp stamp;  ///< `changed` is 0 if the file is too new for its stamp to show the next write.
    };

    Name root;
    std::map<Name, std::shared_ptr<const Listing>> folders;
    std::vector<Material> materials;  ///< By name.
    std::size_t entries = 0;
    /// Of the materials' names and stamps, and the names of the images that they may mean. 0 if one is too new.
    std::uint64_t signature = 0;
};

/// Chooses and lists the areas. It is for one thread at a time. All names are real and full.
class SearchAreas {
public:
    SearchAreas(StampedCache<Listing>& cache, std::function<void(const Name&)> on_folder);

    struct Found {
        const SearchArea* area = nullptr;
        bool is_cut_short = false;
    };

    /// The area for the textures in a folder, which is always part of it.
    [[nodiscard]] Found around(const Name& folder, Work& work);
    /// The listings that were used, for `restore_listings`. Empty if listing again would cost next to nothing.
    [[nodiscard]] std::string memo() const;

private:
    struct Limits {
        std::size_t folders = 0;
        std::size_t entries = 0;

        [[nodiscard]] auto operator<=>(const Limits&) const = default;
    };
    struct Climb {
        std::vector<Name> folders;  ///< From the texture's own, upwards.
        std::size_t near = 0;       ///< How many of them surely belong with it.
    };

    [[nodiscard]] Climb climb_from(const Name& folder);
    [[nodiscard]] bool is_project(const Name& folder);
    /// These two give null for more than is allowed. An output folder is listed only as a root.
    [[nodiscard]] const SearchArea* tree(const Name& root, Limits limits, Work& work);
    [[nodiscard]] std::shared_ptr<const Listing> list(const Name& folder, std::size_t most, bool is_root, Work& work);

    StampedCache<Listing>& cache_;
    std::function<void(const Name&)> on_folder_;
    std::vector<Name> shared_folders_;  ///< These, and all above them, hold unrelated things.
    std::map<Name, bool> projects_;
    std::unordered_map<std::string, std::shared_ptr<const Listing>> listings_;
    std::string memo_;
    std::set<const SearchArea*> near_areas_;
    std::map<std::pair<Name, Limits>, std::optional<SearchArea>> trees_;
    std::map<Name, SearchArea> lone_folders_;
};

}  // namespace tw
