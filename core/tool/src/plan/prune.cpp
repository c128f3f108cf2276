#include "plan/prune.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "records/shared_file.hpp"

namespace tw {
namespace {

/// Every file that some step makes, by real name.
class CurrentOutputs {
public:
    struct File {
        Name real;
        bool is_built = false;  ///< In this build, or it was fresh.
    };

    CurrentOutputs(std::span<const PlanStep> steps, Owners& owners, Work& work) {
        for (std::uint32_t index = 0; index < steps.size(); ++index) {
            const PlanStep& step = steps[index];
            if (!step.output) continue;
            for (std::size_t item = 0; item < step.items.size(); ++item) {
                work.check();
                const bool is_built = step.has_ended && step.outcomes[item].kind != Outcome::Kind::unknown;
                for (const Name& output : step.expected_outputs(item)) add({owners.real_name(index, output), is_built});
            }
            for (const Name& output : step.kept_outputs) add({owners.real_name(index, output)});
        }
    }

    /// With `in_any_case`, another spelling counts if the file system takes it for the same file.
    [[nodiscard]] const File* find(const Name& real, bool in_any_case) const {
        const auto [first, last] = files_.equal_range(fold_case(real.text()));
        const auto found = std::find_if(first, last, [&](const auto& entry) {
            return entry.second.real == real || (in_any_case && status_of(entry.second.real) == status_of(real));
        });
        return found == last ? nullptr : &found->second;
    }

    [[nodiscard]] bool is_blocked_by(const Name& real) const {
        Name folded = fold_case(real.text());
        if (folders_.contains(folded.text())) return true;
        while (folded.has_parent() && !files_.contains(folded.text())) folded = folded.parent();
        return folded.has_parent();
    }

private:
    void add(File file) {
        const Name folded = fold_case(file.real.text());
        for (Name above = folded.parent(); above.has_parent() && folders_.insert(above.text()).second;)
            above = above.parent();
        files_.emplace(folded.text(), std::move(file));
    }

    std::unordered_multimap<std::string, File> files_;  ///< By name without letter case, as are the folders.
    std::unordered_set<std::string> folders_;
};

/// Whether an item has never been built, so that nobody knows all that it makes.
bool has_unknown_outputs(const PlanStep& step) {
    for (std::size_t index = 0; step.output && index < step.items.size(); ++index) {
        const PlanItem& item = step.items[index];
        if (!item.is_open_ended || item.later_owner) continue;
        if (step.has_ended && step.outcomes[index].kind != Outcome::Kind::unknown) continue;
        if (!step.output->records().find(step.key_of(item))) return true;
    }
    return false;
}

/// The steps that may make other files than the plan names, since some item has never been built.
std::vector<bool> steps_in_doubt(Plan& plan) {
    const auto steps = plan.steps();
    std::vector<bool> is_in_doubt(steps.size());
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (!has_unknown_outputs(steps[index])) continue;
        if (steps[index].request.tool->plan) is_in_doubt[index] = true;
        for (std::size_t reader = 0; reader < steps.size(); ++reader) {
            if (plan.is_downstream(reader, index)) is_in_doubt[reader] = true;
        }
    }
    return is_in_doubt;
}

bool is_all_known(Plan& plan, const OutputFolder& folder) {
    const std::vector<bool> is_in_doubt = steps_in_doubt(plan);
    return std::ranges::all_of(plan.steps(), [&](const PlanStep& step) {
        const bool writes_there = step.paths.output == folder.name() || (step.error && step.paths.output.empty());
        return !writes_there || (step.is_planned && !is_in_doubt[&step - plan.steps().data()]);
    });
}

class Pruner {
public:
    Pruner(Plan& plan, PruneScope scope, std::vector<StaleOutput>& found, Work& work)
        : plan_(plan), scope_(scope), found_(found), work_(work), is_in_doubt_(plan.steps().size()) {
        if (scope == PruneScope::all) is_in_doubt_ = steps_in_doubt(plan);
    }

    void prune(OutputFolder& folder) {
        const auto writes_there = [&](const PlanStep& step) { return step.output.get() == &folder; };
        if (plan_.is_of_other_profile(folder.name()) && std::ranges::none_of(plan_.steps(), writes_there)) return;
        other_profiles_.reset();
        shared_with_others_.clear();
        std::deque<Name> made_keys;
        std::vector<std::string_view> keys;
        for (const PlanStep& step : plan_.steps()) {
            if (step.output.get() != &folder) continue;
            for (const PlanItem& item : step.items) {
                if (item.later_owner) continue;
                keys.emplace_back(
                    (item.outputs.empty() ? made_keys.emplace_back(step.key_of(item)) : item.outputs.front()).text());
            }
        }
        std::ranges::sort(keys);
        std::vector<Record> saved;
        std::vector<Name> erased;
        std::vector<Record> sharing;
        bool has_own = false;
        bool has_others = false;
        const auto is_in_use = [&](const Record& record) {
            return std::ranges::binary_search(keys, std::string_view(record.key.text()));
        };
        const auto settle = [&](Record record, bool has_changed) {
            has_own = has_own || !record.outputs.empty();
            if (record.outputs.empty() && !is_in_use(record)) {
                erased.push_back(record.key);
            } else if (has_changed) {
                saved.push_back(std::move(record));
            }
        };
        folder.records().visit_unused(keys, [&](Record record) {
            work_.check();
            if (!plan_.authorship().is_the_builds(folder, record) || !is_for_this_run(folder, record)) {
                has_others = true;
                if (!is_in_use(record) && plan_.authorship().leave_to_others(folder, record))
                    saved.push_back(std::move(record));
                return;
            }
            const std::size_t dropped = std::erase_if(record.outputs, [&](const OutputRecord& output) {
                return !is_shared(output) && can_forget(folder, record, output);
            });
            if (std::ranges::any_of(record.outputs, is_shared)) return sharing.push_back(std::move(record));
            settle(std::move(record), dropped > 0);
        });
        prune_shared(folder, sharing);
        for (Record& record : sharing) settle(std::move(record), true);
        if (scope_ != PruneScope::all || plan_.options().run.dry_run) return;
        if (!saved.empty() || !erased.empty()) folder.open_for_writing();
        folder.records().change(saved, erased);
        if (plan_.folders().is_former(folder.name()) && is_whole_ && !has_own)
            plan_.folders().forget(folder, has_others);
    }

private:
    struct OtherProfile {
        CurrentOutputs outputs;
        bool is_known;  ///< It makes nothing else in the folder.
    };

    static bool is_shared(const OutputRecord& output) { return is_shared_file(output.name, output.content.digest); }

    /// An output that stays, such as an edited model, keeps the shared files that were written with it.
    void prune_shared(OutputFolder& folder, std::vector<Record>& records) {
        const auto keeps_them = [&](const Record& record) {
            return scope_ == PruneScope::all && !std::ranges::all_of(record.outputs, is_shared);
        };
        std::set<Name> kept;
        for (const Record& record : records) {
            if (!keeps_them(record)) continue;
            for (const OutputRecord& output : record.outputs) kept.insert(output.name);
        }
        for (Record& record : records) {
            work_.check();
            if (keeps_them(record)) continue;
            std::erase_if(record.outputs, [&](const OutputRecord& output) {
                return is_shared(output) && (kept.contains(output.name) || can_forget(folder, record, output));
            });
        }
    }

    /// A step that doesn't run has made nothing in place of its old outputs, so a partial build prunes only its own.
    [[nodiscard]] bool is_for_this_run(OutputFolder& folder, const Record& record) const {
        if (is_whole_) return true;
        const Setup& setup = *folder.records().setup(record.setup);
        bool has_maker = false;
        for (const PlanStep& step : plan_.steps()) {
            if (step.output.get() != &folder || !step.origin().has_origin_of(setup)) continue;
            if (!step.is_due) return false;
            has_maker = true;
        }
        return has_maker;
    }

    /// Whether a step that may yet make it again is waiting for inputs that nobody knows of.
    [[nodiscard]] bool is_in_doubt(const OutputFolder& folder, const Setup& setup) const {
        for (std::size_t index = 0; index < is_in_doubt_.size(); ++index) {
            const PlanStep& step = plan_.steps()[index];
            if (is_in_doubt_[index] && step.output.get() == &folder && step.origin().has_origin_of(setup)) return true;
        }
        return false;
    }

    /// Removes the output if it is stale. Says whether the record need no longer name it.
    bool can_forget(OutputFolder& folder, const Record& record, const OutputRecord& output) {
        if (!is_output_name(output.name)) return true;
        const FileStatus status = folder.files().status(output.name);
        if (status.kind != FileKind::file)
            return status.kind != FileKind::unreachable && !is_behind_broken_link(folder, output.name);
        if (!current_) plan_.with_owners([&](Owners& owners) { current_.emplace(plan_.steps(), owners, work_); });

        const Name real = name_of(real_path(path_of(folder.name() / output.name.parent()))).joined(output.name.leaf());
        const Setup& setup = *folder.records().setup(record.setup);
        // Until its new owner has written it, only this record shows that the file may be replaced.
        if (const auto* current = current_->find(real, scope_ == PruneScope::all)) return current->is_built;
        if (is_in_doubt(folder, setup) || (scope_ == PruneScope::in_the_way && !current_->is_blocked_by(real)))
            return false;
        if (other_profile_may_make(folder, real)) return false;
        if (output.name != record.key && is_shared_with_others(folder, output)) return true;

        const bool is_edited = !folder.is_unedited(output, work_);
        if (is_edited && scope_ == PruneScope::in_the_way) return false;
        if (!is_edited && !plan_.options().run.dry_run) folder.remove(output.name);
        // Two records may name one file, and only the later one knows its bytes.
        const auto [earlier, is_new] = listed_.try_emplace(real.text(), found_.size());
        if (is_new) found_.push_back({folder.name(), output.name, setup.tool, is_edited});
        found_[earlier->second].is_edited &= is_edited;
        return !is_edited;
    }

    /// Whether an item that this run doesn't prune has the very same file, as models have a texture.
    bool is_shared_with_others(OutputFolder& folder, const OutputRecord& output) {
        const auto [entry, is_new] = shared_with_others_.try_emplace(output.name, false);
        bool& is_found = entry->second;
        if (!is_new) return is_found;
        folder.records().visit_writers(output.name, [&](const Record& other, const OutputRecord& theirs) {
            if (is_found || other.state == RecordState::abandoned || !theirs.knows(output.content.digest)) return;
            is_found = !plan_.authorship().is_the_builds(folder, other) || !is_for_this_run(folder, other);
        });
        return is_found;
    }

    bool other_profile_may_make(const OutputFolder& folder, const Name& real) {
        if (!other_profiles_) {
            other_profiles_.emplace();
            for (const auto& plan : plan_.plan_other_profiles(folder.name(), work_)) {
                plan->with_owners([&](Owners& owners) {
                    other_profiles_->push_back({{plan->steps(), owners, work_}, is_all_known(*plan, folder)});
                });
            }
        }
        return std::ranges::any_of(*other_profiles_, [&](const OtherProfile& other) {
            return !other.is_known || other.outputs.find(real, true) != nullptr;
        });
    }

    static bool is_behind_broken_link(const OutputFolder& folder, const Name& output) {
        Name above = output.parent();
        while (!above.empty() && folder.files().status(above).kind == FileKind::absent) {
            if (is_link(folder.name() / above)) return true;
            above = above.parent();
        }
        return false;
    }

    Plan& plan_;
    PruneScope scope_;
    std::vector<StaleOutput>& found_;
    Work& work_;
    bool is_whole_ = std::ranges::all_of(plan_.steps(), &PlanStep::is_due);
    std::vector<bool> is_in_doubt_;  ///< By step.
    std::optional<CurrentOutputs> current_;
    std::map<Name, bool> shared_with_others_;                  ///< In the folder in hand.
    std::optional<std::vector<OtherProfile>> other_profiles_;  ///< Those that share the folder in hand.
    std::unordered_map<std::string, std::size_t> listed_;      ///< Where each real name is in `found_`.
};

}  // namespace

void prune(Plan& plan, PruneScope scope, std::vector<StaleOutput>& found, Work& work) {
    for (const auto& folder : plan.folders().all()) folder->load_records(work);
    Pruner pruner(plan, scope, found, work);
    for (const auto& folder : plan.folders().all()) pruner.prune(*folder);
}

}  // namespace tw
