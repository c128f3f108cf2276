#pragma once

// The evidence for a previewed texture's role, found as a tool finds it.

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include <tickwork/assets/role_search.hpp>
#include <tickwork/base/hash.hpp>

namespace tw {

class RoleSurvey;

struct FoundEvidence {
    RoleEvidence evidence;
    std::set<Name> folders;  ///< Where a change may alter it.
};

[[nodiscard]] FoundEvidence find_evidence(const std::filesystem::path& file, const RoleCache& cache, Work& work);

/// One search for many files, such as a screenful of thumbnails. It doesn't see changes after it has looked.
class SharedSearch {
public:
    using FolderListener = std::function<void(const Name& folder)>;
    /// `on_folder` hears of each folder where a change may alter the evidence.
    explicit SharedSearch(RoleCache cache, FolderListener on_folder = {})
        : cache_(std::move(cache)), on_folder_(std::move(on_folder)) {}

    /// These two are for any worker.
    [[nodiscard]] RoleEvidence evidence(const std::filesystem::path& file, Work& work);
    [[nodiscard]] Digest digest(const std::filesystem::path& file, Work& work);

private:
    RoleSurvey& survey();

    RoleCache cache_;
    FolderListener on_folder_;
    std::once_flag started_;
    std::shared_ptr<RoleSurvey> survey_;
};

}  // namespace tw
