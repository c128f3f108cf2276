#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <tickwork/assets/role.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/work.hpp>

namespace tw {

/// Keeps listings and materials from one search to the next, while their files stay as they are.
/// A copy shares them, and any thread may use it.
class RoleCache {
public:
    RoleCache();

    /// Takes in what `RoleSearch::memo` gave in an earlier run.
    void restore(std::string_view memo) const;

private:
    friend class RoleSearch;
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

/// What a search asks of its caller, and tells it. Names are real and full.
class RoleSearchHost {
public:
    virtual ~RoleSearchHost() = default;

    /// The nearest folder that a folder is within and that a tool has written to, or the empty name.
    [[nodiscard]] virtual Name output_folder_of(const Name& folder) = 0;
    /// Whether a tool made the file.
    [[nodiscard]] virtual bool is_made(const Name& file, Work& work) = 0;
    /// What the tool that made it took its source for. With `if_unedited`, nothing for a file that has since changed.
    [[nodiscard]] virtual std::optional<MapKind> kind_passed_on(const Name& file, bool if_unedited, Work& work) = 0;

    /// These hear of each folder before it is listed, and of each material before its stamp is taken.
    virtual void on_folder(const Name& folder) = 0;
    virtual void on_material(const Name& file) = 0;
};

/// Finds what other files say about textures. Where it looks depends only on each texture's path.
/// It lists each folder once, so it doesn't see later changes. Files that can't be read say nothing.
/// Any thread may call any member.
class RoleSearch {
public:
    /// Files are named from `folder`, which is a full name, or empty if theirs are. `host` must outlive this.
    RoleSearch(Name folder, RoleCache cache, RoleSearchHost& host);
    RoleSearch(const RoleSearch&) = delete;
    RoleSearch& operator=(const RoleSearch&) = delete;
    ~RoleSearch();

    [[nodiscard]] RoleEvidence evidence(const Name& file, Work& work);

    /// Changes whenever the evidence may have, and opens no material. It is 0 if one is too new to tell.
    /// `last` is an earlier answer for this file, or 0.
    [[nodiscard]] std::uint64_t signature(const Name& file, std::uint64_t last, Work& work);

    /// Bytes that spare a later run from reading the folders and materials that haven't changed.
    [[nodiscard]] std::string memo();

private:
    class State;
    std::unique_ptr<State> state_;
};

/// Whether a file of this name may be evidence for textures in any folder around it, or set where the search ends.
[[nodiscard]] bool is_evidence_far_off(std::string_view leaf);
/// Whether an image of this name is evidence for those beside it.
[[nodiscard]] bool is_evidence_for_siblings(std::string_view leaf);
/// Whether a file of this name may decide which of the images with that name a material means.
[[nodiscard]] bool is_evidence_for_namesakes(std::string_view leaf);

}  // namespace tw
