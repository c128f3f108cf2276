#include "plan/plan.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_set>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/process.hpp>

#include "plan/items.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

std::vector<PlanStep> steps_of(std::vector<BatchRequest> requests) {
    std::vector<PlanStep> steps(requests.size());
    for (std::size_t index = 0; index < steps.size(); ++index) steps[index].request = std::move(requests[index]);
    return steps;
}

/// A step that can't run holds back only those that read its outputs.
void attempt(PlanStep& step, const std::function<void()>& part) {
    try {
        if (!step.error) part();
    } catch (const Stopped&) {
        throw;
    } catch (...) {
        step.error = std::current_exception();
    }
}

std::string name_from(const Name& folder, const fs::path& path) {
    return name_of(path.lexically_relative(path_of(folder))).text();
}

std::string code_of(const Tool& tool, Work& work) {
    if (!tool.info.libraries.empty()) return tool.info.libraries;
    static const std::string program = own_code_digest(work).hex();
    return program;
}

/// "3 stale outputs: a.png, b.png and 1 more".
std::string listed(std::span<const Name> names, std::string_view noun) {
    constexpr std::size_t most = 3;
    std::string text = counted(names.size(), noun);
    for (const Name& name : names | std::views::take(most)) text += (&name == names.data() ? ": " : ", ") + name.text();
    return names.size() > most ? text + " and " + with_commas(names.size() - most) + " more" : text;
}

}  // namespace

Plan::Plan(BuildSteps steps, PlanOptions options)
    : options_(std::move(options)), steps_(steps_of(std::move(steps.enabled))), owners_(steps_) {
    for (PlanStep& step : steps_) attempt(step, [&] { step.paths = locate(step.request); });
    check_inputs(steps.disabled);
    std::vector<OutputFolders::Wanted> wanted;
    for (const PlanStep& step : steps_) {
        if (step.paths.output.empty()) continue;
        const bool is_to_be_written = !step.error && !options_.run.dry_run && options_.may_run[&step - steps_.data()];
        wanted.push_back({tidy(fs::absolute(step.request.output)), step.paths.output,
                          is_to_be_written ? OutputFolders::Use::write : OutputFolders::Use::read});
    }
    for (std::vector<BatchRequest>& others : steps.other_profiles) add_other_profile(std::move(others), wanted);
    folders_.emplace(std::move(wanted), options_.recipe);
}

void Plan::check_inputs(std::span<const BatchRequest> disabled) {
    for (PlanStep& step : steps_) {
        const auto may_make_input = [&](const PlanStep& other) {
            const Name& theirs = other.paths.output;
            const Name& ours = step.paths.input;
            if (&other == &step || theirs.empty()) return false;
            return ours.is_within(theirs) || (theirs.is_within(ours) && !step.paths.input_holds_output());
        };
        if (std::ranges::any_of(steps_, may_make_input)) continue;
        attempt(step, [&] {
            const auto maker = std::ranges::find_if(disabled, [&](const BatchRequest& other) {
                return !other.output.empty() && is_within(step.request.input, other.output);
            });
            if (maker != disabled.end() && status_of(step.paths.input).kind == FileKind::absent)
                throw UsageError(std::format("its input comes from '{}', which is disabled", maker->title()));
            check_input(step.request);
        });
    }
}

/// Its folders stay free for a build of that profile, except where a step would take their outputs for sources.
void Plan::add_other_profile(std::vector<BatchRequest> steps, std::vector<OutputFolders::Wanted>& wanted) {
    OtherProfile& profile = other_profiles_.emplace_back(std::move(steps));
    for (const BatchRequest& other : profile.steps) {
        if (other.output.empty()) continue;
        Name real = name_of(other.output);
        try {
            real = name_of(real_path(other.output));
        } catch (const FileError&) {
            continue;  // That profile's own build says so.
        }
        const bool is_met = std::ranges::any_of(steps_, [&](const PlanStep& step) {
            const auto overlaps = [&](const Name& ours) {
                return !ours.empty() && (ours.is_within(real) || real.is_within(ours));
            };
            return overlaps(step.paths.output) || (overlaps(step.paths.input) && !step.paths.input_holds_output());
        });
        wanted.push_back({other.output, real, is_met ? OutputFolders::Use::read : OutputFolders::Use::remember});
        profile.outputs.insert(std::move(real));
    }
}

bool Plan::is_of_other_profile(const Name& folder) const {
    return std::ranges::any_of(other_profiles_,
                               [&](const OtherProfile& other) { return other.outputs.contains(folder); });
}

std::vector<std::unique_ptr<Plan>> Plan::plan_other_profiles(const Name& folder, Work& work) const {
    std::vector<std::unique_ptr<Plan>> plans;
    for (const OtherProfile& other : other_profiles_) {
        if (!other.outputs.contains(folder)) continue;
        const PlanOptions options{.recipe = options_.recipe, .run = {.dry_run = true}};
        Plan& plan = *plans.emplace_back(std::make_unique<Plan>(BuildSteps{other.steps}, options));
        plan.look_on(folders_->all());
        plan.make(work);
    }
    return plans;
}

void Plan::make(Work& work) {
    leave_out_outputs(steps_);
    const auto folders = folders_->all();
    authorship_.emplace(options_.recipe, steps_);
    std::vector<std::exception_ptr> unreadable(folders.size());
    work.for_range(steps_.size() + folders.size(), [&](std::size_t index) {
        if (index < steps_.size()) return attempt(steps_[index], [&] { scan(index, work); });
        index -= steps_.size();
        try {
            folders[index]->load_records(work);
        } catch (const FileError&) {
            unreadable[index] = std::current_exception();
        }
    });
    for (PlanStep& step : steps_) {
        step.output = folders_->find(step.paths.output);
        const auto folder = std::ranges::find(folders, step.output);
        if (!step.error && folder != folders.end()) step.error = unreadable[folder - folders.begin()];
        attempt(step, [&] {
            set_up(step, work);
            drop_other_runs_outputs(step, work);
        });
    }
    groups_ = order_steps(steps_);
    plan_groups([](std::uint32_t) { return true; }, work);
    if (!options_.run.dry_run) folders_->remember();
}

void Plan::scan(std::size_t index, Work& work) {
    PlanStep& step = steps_[index];
    const BatchPaths& paths = step.paths;
    step.selection.emplace(step.request);
    step.scan.area.add({}, paths.input);
    if (paths.is_one_file()) {
        if (is_link(paths.input)) step.scan.area.add({}, name_of(real_path(path_of(paths.input))));
        step.scan.files.emplace_back(paths.input.leaf());
        return;
    }
    if (status_of(paths.input).kind == FileKind::absent) return;

    ScanOptions options{.input = paths.input, .output = paths.output};
    if (paths.input_holds_output()) {
        options.has_records = [&](const Name& real) { return !paths.input.is_within(real) && has_records(real); };
    }
    if (ReadListener* listener = options_.listener) {
        options.on_folder = [=](const Name& real) { listener->on_folder(real); };
        options.on_link = [=](const Name& link, bool is_file) { listener->on_link(index, link, is_file); };
    }
    scan_folder(options, *step.selection, step.scan, work);
}

/// A folder that another run once wrote to may hold sources too, so only the outputs in it are left out.
void Plan::drop_other_runs_outputs(PlanStep& step, Work& work) const {
    std::unordered_set<std::string> outputs;
    std::vector<Name> unreadable;
    for (const Name& real : step.scan.recorded_folders) {
        std::shared_ptr<OutputFolder> folder = folders_->find(real);
        if (!folder) {
            folder = std::make_shared<OutputFolder>(real, nullptr);
            if (!folder->records().load_copy(work)) unreadable.push_back(real);
        }
        const std::vector<Name> names = step.scan.area.names_of(real);
        folder->records().visit([&](const Record& record) {
            for (const OutputRecord& output : record.outputs) {
                for (const Name& name : names) outputs.insert((name / output.name).text());
            }
        });
    }
    std::set<Name> whole_folders;
    for (const Name& real : unreadable) {
        for (const Name& name : step.scan.area.names_of(real))
            step.scan.output_folders.push_back(*whole_folders.insert(name).first);
    }
    if (step.scan.recorded_folders.empty()) return;
    const auto is_source = [&](const Name& file) {
        return !outputs.contains(file.text()) && !is_within_any(file, whole_folders);
    };
    const auto dropped = std::ranges::stable_partition(step.scan.files, is_source);
    step.scan.other_outputs.assign(dropped.begin(), dropped.end());
    step.scan.files.erase(dropped.begin(), dropped.end());
}

void Plan::set_up(PlanStep& step, Work& work) {
    const Tool& tool = *step.request.tool;
    Setup origin;
    if (tool.writes) {
        origin = {.tool = tool.info.name,
                  .version = tool.info.version,
                  .source = name_from(step.paths.output, path_of(step.paths.input_folder)),
                  .code = code_of(tool, work)};
    }
    step.twins_before = std::count_if(steps_.data(), &step, [&](const PlanStep& earlier) {
        return earlier.output == step.output && earlier.origin().has_origin_of(origin);
    });
    step.settings.emplace(step.request, std::move(origin), options_.recipe);
}

void Plan::plan_groups(const std::function<bool(std::uint32_t)>& is_wanted, Work& work) {
    for (const std::vector<std::uint32_t>& group : groups_) {
        std::vector<std::uint32_t> planned;
        std::ranges::copy_if(group, std::back_inserter(planned), is_wanted);
        // The claims name items by their place, so a cancel must not fall between the new items and their claims.
        std::vector<StepItems> made(planned.size());
        for (std::size_t place = 0; place < planned.size(); ++place) {
            PlanStep& step = steps_[planned[place]];
            if (!std::ranges::all_of(step.sources, [&](std::uint32_t source) { return steps_[source].is_planned; }))
                continue;
            attempt(step, [&] { made[place] = make_items(step, gather_inputs(step, work), work); });
            step.is_planned = !step.error;
        }
        for (std::size_t place = 0; place < planned.size(); ++place) {
            steps_[planned[place]].items = std::move(made[place].items);
            steps_[planned[place]].kept_outputs = std::move(made[place].kept_outputs);
            steps_[planned[place]].unknown_outputs = std::move(made[place].unknown_outputs);
        }
        if (!planned.empty()) owners_.settle(planned);
    }
}

/// The sources, less every file that the recipe once wrote, and then all that the steps before it make.
std::vector<Name> Plan::gather_inputs(PlanStep& step, Work& work) {
    Selection::Tally tally = step.scan.tally;
    step.made_inputs.clear();
    step.inherited_gaps.clear();
    for (const std::uint32_t source : step.sources) add_made_inputs(step, source, tally, work);
    std::ranges::stable_sort(step.made_inputs, {}, &MadeInput::name);
    const auto repeats = std::ranges::unique(step.made_inputs, {}, &MadeInput::name);
    step.made_inputs.erase(repeats.begin(), repeats.end());

    const std::vector<Name> stale = stale_inputs(step, work);
    step.notes = step.paths.is_one_file() ? std::vector<BatchNote>() : step.selection->notes(tally);
    if (!stale.empty())
        step.notes.push_back(
            {"left out " +
             listed(stale, other_profiles_.empty() ? "stale output" : "stale or other profile's output")});
    if (!step.scan.output_folders.empty())
        step.notes.push_back({"left out " + listed(step.scan.output_folders, "output folder")});
    if (!step.scan.other_outputs.empty())
        step.notes.push_back({"left out " + listed(step.scan.other_outputs, "earlier output")});
    // Only a step with sources is ever planned again.
    if (step.sources.empty() && stale.empty()) return std::move(step.scan.files);

    std::vector<Name> sources;
    std::ranges::set_difference(step.scan.files, stale, std::back_inserter(sources));
    std::vector<Name> inputs;
    std::ranges::set_union(sources, step.made_inputs | std::views::transform(&MadeInput::name),
                           std::back_inserter(inputs));
    return inputs;
}

void Plan::add_made_inputs(PlanStep& step, std::uint32_t source, Selection::Tally& tally, Work& work) {
    const auto add = [&](const Name& output, std::optional<std::uint32_t> item) {
        for (Name& name : step.scan.area.names_of(owners_.real_name(source, output))) {
            if (name.empty() && !step.paths.is_one_file()) {
                // IN didn't exist, and turns out to be a file.
                step.paths.input_folder = step.paths.input.parent();
                step.paths.given_folder = {};
                set_up(step, work);
            }
            const bool is_scanned = std::ranges::binary_search(step.scan.files, name);
            if (name.empty()) {
                step.made_inputs.push_back({Name(step.paths.input.leaf()), source, item});
            } else if (is_scanned || is_taken(*step.selection, name, tally)) {
                step.made_inputs.push_back({std::move(name), source, item});
            }
        }
    };
    const PlanStep& writer = steps_[source];
    for (std::uint32_t item = 0; item < writer.items.size(); ++item) {
        work.check();
        for (const Name& output : writer.expected_outputs(item)) add(output, item);
    }
    for (const Name& output : writer.kept_outputs) add(output, std::nullopt);
    for (const Name& output : writer.unknown_outputs) {
        // A tool's own plan may put a part's outputs anywhere.
        const Name real = writer.request.tool->plan ? writer.paths.output : owners_.real_name(source, output);
        for (const Name& name : step.scan.area.parts_of(real)) {
            if (name.empty() || !step.selection->enters(name)) continue;
            step.inherited_gaps.push_back(
                {name, "comes from an input that '" + writer.request.title() + "' can't read", false, true});
        }
    }
}

std::vector<Name> Plan::stale_inputs(const PlanStep& step, Work& work) const {
    std::vector<Name> stale;
    const ScanArea& area = step.scan.area;
    const auto is_scanned = [&](const auto& folder) { return !area.parts_of(folder->name()).empty(); };
    if (options_.recipe.empty() || std::ranges::none_of(folders_->all(), is_scanned)) return stale;
    for (const Name& file : step.scan.files) {
        work.check();
        if (std::ranges::binary_search(step.made_inputs, file, {}, &MadeInput::name)) continue;
        const Name full = step.paths.input_folder / file;
        bool is_stale = false;
        const auto judge = [&](OutputFolder& folder, const Record& record, const OutputRecord&) {
            is_stale = is_stale || authorship_->is_the_builds(folder, record);
        };
        visit_writers(area.has_links() ? name_of(real_path(path_of(full))) : full, judge);
        if (is_stale) stale.push_back(file);
    }
    return stale;
}

void Plan::start(std::size_t step) {
    const std::scoped_lock lock(mutex_);
    steps_[step].has_started = true;
    steps_[step].outcomes.resize(steps_[step].items.size());
    for (MadeInput& input : steps_[step].made_inputs) input.has_run = steps_[input.step].has_ended;
}

void Plan::finish(std::size_t step, Work& work) {
    const std::scoped_lock lock(mutex_);
    PlanStep& ended = steps_[step];
    bool is_as_expected = true;
    if (std::ranges::any_of(steps_, [&](const PlanStep& other) { return other.reads(step); })) {
        for (std::size_t index = 0; index < ended.items.size() && is_as_expected; ++index) {
            const Outcome& outcome = ended.outcomes[index];
            is_as_expected = outcome.kind != Outcome::Kind::made || outcome.outputs == ended.expected_outputs(index);
        }
    }
    ended.has_ended = true;
    if (is_as_expected) return;
    plan_groups([&](std::uint32_t other) { return !steps_[other].has_started && is_downstream(other, step); }, work);
}

bool Plan::is_downstream(std::size_t reader, std::size_t writer) const {
    std::vector<bool> is_reached(steps_.size());
    for (const std::vector<std::uint32_t>& group : groups_) {
        for (const std::uint32_t step : group) {
            is_reached[step] = std::ranges::any_of(
                steps_[step].sources, [&](std::uint32_t source) { return source == writer || is_reached[source]; });
        }
    }
    return is_reached[reader];
}

void Plan::visit_writers(const Name& full_name, const WriterVisitor& visit) const {
    for (const auto& folder : folders_->all()) {
        const std::optional<Name> name = full_name.relative_to(folder->name());
        if (name)
            folder->records().visit_writers(
                *name, [&](const Record& record, const OutputRecord& output) { visit(*folder, record, output); });
    }
}

}  // namespace tw
