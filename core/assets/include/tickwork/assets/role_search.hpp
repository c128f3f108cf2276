#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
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

/// Finds what other files say about textures. Where it looks depends only on where each texture is.
/// It lists each folder once, so it doesn't see later changes. Files that can't be read say nothing.
/// Any thread may call any member, with a file's full name.
class RoleSearch {
public:
    /// `on_folder` gets the real name of each folder that is about to be listed. It may be empty.
    explicit RoleSearch(RoleCache cache, std::function<void(const Name&)> on_folder = {});
    RoleSearch(const RoleSearch&) = delete;
    RoleSearch& operator=(const RoleSearch&) = delete;
    ~RoleSearch();

    [[nodiscard]] RoleEvidence evidence(const Name& file, Work& work);

    /// Changes whenever the evidence may have, and opens no file. It is 0 if a material is too new to tell.
    /// `last` is an earlier answer for this file, or 0.
    [[nodiscard]] std::uint64_t signature(const Name& file, std::uint64_t last, Work& work);

    /// Bytes that spare a later run from listing the folders that haven't changed.
    [[nodiscard]] std::string memo();

private:
    class State;
    std::unique_ptr<State> state_;
};

/// Whether a file of this name may be evidence for textures in any folder around it, or set where the search ends.
[[nodiscard]] bool is_evidence_far_off(std::string_view leaf);
/// Whether an image of this name is evidence for those beside it.
[[nodiscard]] bool is_evidence_for_siblings(std::string_view leaf);

/// One search for one file.
[[nodiscard]] RoleEvidence find_role_evidence(const std::filesystem::path& file, const RoleCache& cache, Work& work);

}  // namespace tw
