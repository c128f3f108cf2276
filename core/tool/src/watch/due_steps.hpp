#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <tickwork/tool/folder_watch.hpp>

#include "plan/plan.hpp"

namespace tw {

/// Watches all that a build reads, and tells which of its steps a change concerns. Every member is for a worker.
class DueSteps final : public ReadListener {
public:
    explicit DueSteps(const FolderWatch& watch) : watch_(watch) {}

    /// Forgets any earlier steps. Until a plan is learnt, every change counts.
    void set_steps(std::span<const BatchRequest> steps, const Name& recipe, const Work& work);
    /// Call the first as each round ends, and the second once its plan has let go of the output folders.
    void learn(Plan& plan);
    void stamp_own_changes();

    /// Drops the changes that concern no step, and those that the builds themselves made.
    void keep_relevant(std::vector<Change>& changes) const;
    /// The steps to run, or none if every step is to.
    [[nodiscard]] std::vector<StepChoice> choose(std::span<const Change> changes) const;

    void on_folder(const Name& real) override;
    void on_link(std::size_t step, const Name& link, bool is_file) override;
    void on_dependency(std::size_t step, const Name& file) override;
    void on_surveyed(std::size_t step, const Name& folder) override;

private:
    struct Step {
        std::string title;
        Name input_folder;
        Name output;
        ScanArea area;
        std::optional<Selection> selection;
        std::set<Name> followed;      ///< Its IN, its links and its dependencies.
        std::set<Name> read_folders;  ///< The dependencies that are folders, whose entries count too.
        std::set<Name> surveyed;      ///< The folders that its survey has listed.
        std::function<SurveyReach(std::string_view)> reach_of;
        std::unordered_multimap<std::string, Name> by_leaf;  ///< With a survey, its inputs by their folded leaves.
        bool is_large = false;

        [[nodiscard]] bool follows(const Name& name) const {
            return followed.contains(name) || read_folders.contains(name.parent());
        }
        /// The names from IN that the change has, where the step would take it.
        [[nodiscard]] std::vector<Name> inputs_of(const Change& change) const;
        [[nodiscard]] SurveyReach reach_in_survey(const Change& change) const;
        /// The files and folders, from IN, that the change concerns through the survey. The empty name is all of IN.
        [[nodiscard]] std::vector<Name> surveyed_inputs_of(const Change& change) const;
    };
    struct Known {
        std::set<Name> definitions;
        std::vector<Step> steps;

        [[nodiscard]] bool concerns(const Change& change) const;
    };

    void follow(std::size_t step, const Name& name, FolderWatch::Depth depth);
    void list_own_changes(Plan& plan);

    const FolderWatch& watch_;
    std::set<Name> definitions_;  ///< The recipe, and the sources of its scripts.
    std::mutex mutex_;
    std::vector<std::set<Name>> followed_;  ///< By step, as are the next two.
    std::vector<std::set<Name>> read_folders_;
    std::vector<std::set<Name>> surveyed_;
    std::size_t file_links_ = 0;
    std::shared_ptr<const Known> known_;  ///< The watch's filter shares it.
    std::set<Name> unstamped_;
    std::map<Name, FileStatus> own_changes_;  ///< As the builds left them.
};

}  // namespace tw
