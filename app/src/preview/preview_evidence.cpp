#include "preview_evidence.hpp"

#include <system_error>

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/made_files.hpp>

#include "role_survey.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

Name full_name_of(const fs::path& file) { return name_of(tidy(fs::absolute(file))); }

}  // namespace

FoundEvidence find_evidence(const fs::path& file, const RoleCache& cache, Work& work) {
    FoundEvidence found;
    SharedSearch search(cache, [&](const Name& folder) { found.folders.insert(folder); });
    found.evidence = search.evidence(file, work);
    return found;
}

RoleSurvey& SharedSearch::survey() {
    std::call_once(started_, [&] {
        SurveyContext context{.made_files = std::make_shared<MadeFiles>(), .on_folder = on_folder_};
        if (on_folder_) {
            context.on_link = [this](const Name& link) {
                std::error_code broken;
                const fs::path target = fs::canonical(path_of(link), broken);
                if (!broken) on_folder_(name_of(target.parent_path()));
            };
        }
        survey_ = std::make_shared<RoleSurvey>(context, cache_);
    });
    return *survey_;
}

RoleEvidence SharedSearch::evidence(const fs::path& file, Work& work) {
    return survey().evidence(full_name_of(file), work);
}

Digest SharedSearch::digest(const fs::path& file, Work& work) { return survey().digest(full_name_of(file), work); }

}  // namespace tw
