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
    const SurveyContext context{.made_files = std::make_shared<MadeFiles>(),
                                .on_folder = [&](const Name& folder) { found.folders.insert(folder); },
                                .on_link =
                                    [&](const Name& link) {
                                        std::error_code broken;
                                        const fs::path target = fs::canonical(path_of(link), broken);
                                        if (!broken) found.folders.insert(name_of(target.parent_path()));
                                    }};
    found.evidence = RoleSurvey(context, cache).evidence(full_name_of(file), work);
    return found;
}

RoleEvidence SharedSearch::evidence(const fs::path& file, Work& work) {
    std::call_once(started_, [&] {
        survey_ = std::make_shared<RoleSurvey>(SurveyContext{.made_files = std::make_shared<MadeFiles>()}, cache_);
    });
    return survey_->evidence(full_name_of(file), work);
}

}  // namespace tw
