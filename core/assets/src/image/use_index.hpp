#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "image/search_area.hpp"

namespace tw {

/// The uses that the materials of one area make of images. Letter case is ignored, as where most were made.
class UseIndex {
public:
    /// `area` and `host` must outlive it.
    UseIndex(const SearchArea& area, StampedCache<std::string>& cache, RoleSearchHost& host, Work& work);

    enum class Paths : std::uint8_t { exact, stray };

    [[nodiscard]] std::vector<RoleEvidence::Use> uses_of(const Name& folder, std::string_view leaf, Paths paths) const;
    /// A material that can't be read, in one of the places from which a stray path would reach this folder.
    [[nodiscard]] std::string unreadable_near(const Name& folder) const;

private:
    using Users = std::map<MapKind, const Name*>;
    using ByImage = std::unordered_map<std::string, Users>;

    void add(const Name& material, MapKind kind, std::string text, Work& work);
    /// The folder that holds the image and ends most like a stray path, beside the material or beside its folder.
    std::optional<Name> trace(const Name& beside, std::string_view folders, std::string_view leaf, Work& work);
    /// How many images that people made have this name, in any letter case.
    int count_in_area(const Name& folder, std::string_view leaf, Work& work);

    const SearchArea& area_;
    RoleSearchHost& host_;
    std::map<Name, Name> real_folders_;
    std::multimap<std::string, const Name*> folders_;  ///< These two are by a folder's folded name.
    std::map<std::string, std::unordered_map<std::string, int>> images_;
    ByImage exact_;
    ByImage by_case_;  ///< Not folded, for images that only letter case tells apart.
    /// Stray paths lead to no file, as those from another machine do. These are the ones that `trace` finds.
    ByImage traced_;
    /// The rest: as if in the material's folder, and unless a texture folder there has the image, in the one above.
    ByImage astray_;
    ByImage astray_from_below_;
    std::map<Name, const Name*> unreadable_;  ///< By its folder, and by the one above.
    std::map<Name, const Name*> unreadable_from_below_;
};

}  // namespace tw
