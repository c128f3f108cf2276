#include "plan/items.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw {
namespace {

std::vector<Name> names_of(std::vector<std::string> texts) {
    return {std::make_move_iterator(texts.begin()), std::make_move_iterator(texts.end())};
}

struct Input {
    Name name;
    const ItemSettings* settings;
};

/// Leaves out those that an override disables.
std::vector<Input> with_settings(PlanStep& step, std::vector<Name> names, Work& work) {
    std::vector<Input> inputs;
    inputs.reserve(names.size());
    step.disabled.clear();
    for (Name& name : names) {
        work.check();
        const ItemSettings& settings = step.settings->of(name);
        if (settings.is_enabled) {
            inputs.push_back({std::move(name), &settings});
        } else {
            step.disabled.push_back({.name = std::move(name), .settings = &settings});
        }
    }
    if (!step.disabled.empty()) step.notes.push_back({"left out " + counted(step.disabled.size(), "disabled file")});
    if (step.request.only.empty()) std::ranges::move(step.settings->unmatched(), std::back_inserter(step.notes));
    return inputs;
}

std::vector<PlanItem> plan_with(const Tool& tool, const ItemSettings& settings, std::span<const std::string> inputs) {
    std::vector<PlanItem> items;
    for (PlannedItem& planned : (tool.plan ? tool.plan : tool.partial_plan)(settings.options, inputs)) {
        PlanItem& item = items.emplace_back(PlanItem{.name = std::move(planned.name),
                                                     .inputs = names_of(std::move(planned.inputs)),
                                                     .outputs = names_of(std::move(planned.outputs)),
                                                     .settings = &settings,
                                                     .problem = std::move(planned.problem),
                                                     .is_open_ended = !planned.is_complete,
                                                     .stem = std::move(planned.stem)});
        for (Name& output : item.outputs) output = renamed(output, settings.rename, item.stem);
    }
    return items;
}

/// Why the item can't have one set of settings, or else nothing.
std::string conflict_in(const PlanItem& item, SettingsTable& table) {
    const ItemSettings* first = nullptr;
    for (const Name& input : item.inputs) {
        const ItemSettings& settings = table.of(input);
        if (!settings.problem.empty()) return settings.problem;
        if (first == nullptr) first = &settings;
        if (settings.setup.id == first->setup.id) continue;
        std::vector<std::uint32_t> partial;
        std::ranges::set_symmetric_difference(settings.overrides, first->overrides, std::back_inserter(partial));
        return std::format("{}: it is made from {} and {} together, so an override must match both or neither",
                           table.place_of(partial.back()), item.inputs.front().text(), input.text());
    }
    return {};
}

/// Such an item speaks of the files that the tool was given, and makes nothing.
bool is_complaint(const PlanItem& item) { return item.outputs.empty() && !item.problem.empty(); }

struct FileGroup {
    const ItemSettings* settings;
    std::vector<std::string> names;  ///< Sorted.
};

/// Other settings may call for files that no item needed, as for a material's further map, so it offers those too.
std::vector<PlanItem> plan_group(const Tool& tool, const FileGroup& group, std::span<const std::string> spare) {
    std::vector<std::string> offered;
    std::ranges::set_union(group.names, spare, std::back_inserter(offered));
    std::vector<PlanItem> items = plan_with(tool, *group.settings, offered);
    const auto is_own = [&](const Name& input) { return std::ranges::binary_search(group.names, input.text()); };
    std::erase_if(
        items, [&](const PlanItem& item) { return !item.inputs.empty() && std::ranges::none_of(item.inputs, is_own); });
    return items;
}

/// The tool plans each group of files that share their settings. Its plan for them all shows where that would split an
/// item, which then fails.
std::vector<PlanItem> items_by_plan(PlanStep& step, const std::vector<Input>& inputs) {
    if (inputs.empty()) return {};
    const Tool& tool = *step.request.tool;
    std::vector<std::string> all;
    all.reserve(inputs.size());
    for (const Input& input : inputs) all.push_back(input.name.text());
    const ItemSettings& common = step.settings->common();
    std::vector<PlanItem> whole = plan_with(tool, common, all);
    if (std::ranges::count(inputs, &common, &Input::settings) == std::ssize(inputs)) return whole;

    std::vector<PlanItem> items;
    std::set<Name> split;
    for (PlanItem& item : whole) {
        std::string conflict = conflict_in(item, *step.settings);
        if (conflict.empty()) continue;
        split.insert(item.inputs.begin(), item.inputs.end());
        items.emplace_back(item).problem = std::move(conflict);
    }
    std::map<std::uint64_t, FileGroup> groups;
    for (const auto& [name, settings] : inputs) {
        if (split.contains(name) || !settings->problem.empty()) continue;
        groups.try_emplace(settings->setup.id, settings).first->second.names.push_back(name.text());
    }
    for (const PlanItem& item : whole) {
        if (!is_complaint(item)) split.insert(item.inputs.begin(), item.inputs.end());
    }
    std::erase_if(all, [&](const std::string& name) { return split.contains(name); });
    std::vector<PlanItem> complaints;
    for (const FileGroup& group : groups | std::views::values) {
        for (PlanItem& item : plan_group(tool, group, all))
            (is_complaint(item) ? complaints : items).push_back(std::move(item));
    }
    if (items.empty()) return complaints;
    // A group may hold only files that nothing needs, which is no fault.
    std::ranges::copy_if(complaints, std::back_inserter(items), [&](const PlanItem& item) {
        return item.inputs.empty() || std::ranges::any_of(whole, [&](const PlanItem& other) {
                   return is_complaint(other) && other.name == item.name && whole.size() > 1;
               });
    });
    return items;
}

/// Takes the files that `ToolOf::plan_if` is for out of `inputs`, and gives their items.
std::vector<PlanItem> take_planned_items(const Tool& tool, std::vector<Input>& inputs) {
    if (!tool.partial_plan) return {};
    std::map<std::uint64_t, FileGroup> groups;
    std::erase_if(inputs, [&](const Input& input) {
        const ItemSettings* settings = input.settings;
        if (!settings->problem.empty() || !tool.wants_partial_plan(settings->options)) return false;
        groups.try_emplace(settings->setup.id, settings).first->second.names.push_back(input.name.text());
        return true;
    });
    std::vector<PlanItem> items;
    for (const FileGroup& group : groups | std::views::values) {
        std::ranges::move(plan_with(tool, *group.settings, group.names), std::back_inserter(items));
    }
    return items;
}

std::vector<PlanItem> items_by_file(PlanStep& step, std::vector<Input> inputs) {
    const Tool& tool = *step.request.tool;
    std::vector<PlanItem> planned = take_planned_items(tool, inputs);
    step.has_planned_items = !planned.empty();
    std::vector<PlanItem> items(inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        PlanItem& item = items[index];
        const ItemSettings& settings = *inputs[index].settings;
        item.name = inputs[index].name;
        item.settings = &settings;
        item.problem = settings.problem;
        item.is_open_ended = tool.info.runs_foreign_code();
        item.inputs.push_back(std::move(inputs[index].name));
        if (!tool.writes) continue;
        // With a problem it keeps the output that it most likely had.
        const ItemSettings& usable = item.problem.empty() ? settings : step.settings->common();
        const std::string extension = tool.output_extension(usable.options, item.name.text());
        item.outputs.push_back(mirror_of(item.name, usable.rename, extension));
        if (!extension.empty() && usable.rename.ends_with(extension))
            item.problem = "rename gives the name without its extension, so leave out the " + extension;
    }
    std::ranges::move(planned, std::back_inserter(items));
    return items;
}

/// A link that only awaits an earlier step is none.
std::vector<Gap> gaps_of(const PlanStep& step) {
    std::vector<Gap> gaps = step.scan.gaps;
    std::erase_if(gaps, [&](const Gap& gap) {
        const auto next = std::ranges::lower_bound(step.made_inputs, gap.name, {}, &MadeInput::name);
        const auto below =
            std::ranges::lower_bound(step.made_inputs, Name(gap.name.text() + '/'), {}, &MadeInput::name);
        const auto is_made = [&](auto input) {
            return input != step.made_inputs.end() && input->name.is_within(gap.name);
        };
        return gap.is_link && (is_made(next) || is_made(below));
    });
    std::ranges::copy(step.inherited_gaps, std::back_inserter(gaps));
    return gaps;
}

/// Adds what the step made from the gaps to `kept`, and gives the gaps that it had inputs in.
std::set<Name> keep_outputs_of_gaps(const PlanStep& step, const std::vector<Gap>& gaps, std::vector<Name>& kept) {
    std::set<Name> names;
    for (const Gap& gap : gaps) names.insert(gap.name);
    std::set<Name> used;
    if (gaps.empty() || !step.output) return used;
    Records& records = step.output->records();
    records.visit([&](const Record& record) {
        const Setup* setup = records.setup(record.setup);
        if (setup == nullptr || !setup->has_origin_of(step.origin())) return;
        bool is_kept = false;
        for (const InputRecord& input : record.inputs) {
            if (!is_within_any(input.name, names) || !step.selection->takes(input.name)) continue;
            Name gap = input.name;
            while (!names.contains(gap)) gap = gap.parent();
            used.insert(std::move(gap));
            is_kept = record.state != RecordState::abandoned;
        }
        if (!is_kept) return;
        for (const OutputRecord& output : record.outputs) kept.push_back(output.name);
    });
    return used;
}

}  // namespace

StepItems make_items(PlanStep& step, std::vector<Name> names, Work& work) {
    const Tool& tool = *step.request.tool;
    std::vector<Input> inputs = with_settings(step, std::move(names), work);
    StepItems made{tool.plan ? items_by_plan(step, inputs) : items_by_file(step, std::move(inputs))};
    work.check();
    for (PlanItem& item : made.items) {
        const auto bad = std::ranges::find_if_not(item.outputs, is_output_name);
        if (bad == item.outputs.end()) continue;
        item.problem = "'" + bad->text() + "' is not a name inside the output folder";
        item.outputs.clear();
    }

    const std::vector<Gap> gaps = gaps_of(step);
    const std::set<Name> used = keep_outputs_of_gaps(step, gaps, made.kept_outputs);
    std::string first_problem;
    for (const Gap& gap : gaps) {
        const bool may_hold_inputs =
            gap.name.extension().empty() || step.selection->takes(gap.name) || used.contains(gap.name);
        if (gap.is_link && !may_hold_inputs) continue;
        if (!used.contains(gap.name)) made.unknown_outputs.push_back(gap.name);
        if (first_problem.empty())
            first_problem = gap.name.text() + (gap.is_link || gap.is_inherited ? " " : ": ") + gap.cause;
        if (gap.is_link && !tool.plan && !tool.conclude) {
            step.notes.push_back({"passed over the broken link " + gap.name.text(), true});
        } else if (!gap.is_inherited) {
            made.items.push_back({.name = gap.name, .settings = &step.settings->common(), .problem = gap.cause});
        }
    }
    for (PlanItem& item : made.items) {
        if (!tool.plan || first_problem.empty() || !item.is_open_ended || !item.problem.empty()) continue;
        item.problem = "part of its folder can't be read: " + first_problem;
    }
    if (!std::ranges::is_sorted(made.items, {}, &PlanItem::name))
        std::ranges::stable_sort(made.items, {}, &PlanItem::name);
    return made;
}

bool is_taken(const Selection& selection, const Name& file, Selection::Tally& tally) {
    const auto is_never_scanned = [](std::string_view part) { return is_passed_over(part) && !is_side_file(part); };
    if (std::ranges::any_of(file.parts(), is_never_scanned)) return false;
    // The scan has counted the files of other types that exist.
    auto passed_over = std::exchange(tally.passed_over, {});
    const bool takes = selection.takes(file, &tally);
    tally.passed_over = std::move(passed_over);
    return takes;
}

}  // namespace tw
