#pragma once

// The evidence for a previewed texture's role, found as a tool finds it.

#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include <tickwork/assets/role_search.hpp>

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
    explicit SharedSearch(RoleCache cache) : cache_(std::move(cache)) {}

    /// For any worker.
    [[nodiscard]] RoleEvidence evidence(const std::filesystem::path& file, Work& work);

private:
    RoleCache cache_;
    std::once_flag started_;
    std::shared_ptr<RoleSurvey> survey_;
};

}  // namespace tw
