#include "plan/items.hpp"

#include <algorithm>
#include <set>

#include <tickwork/tool/walk.hpp>

namespace tw {
namespace {

std::vector<Name> names_of(std::vector<std::string> texts) {
    return {std::make_move_iterator(texts.begin()), std::make_move_iterator(texts.end())};
}

std::vector<PlanItem> items_by_plan(const PlanStep& step, std::vector<Name> inputs) {
    std::vector<PlanItem> items;
    if (inputs.empty()) return items;
    std::vector<std::string> texts;
    texts.reserve(inputs.size());
    for (Name& input : inputs) texts.push_back(std::move(input).text());
    for (PlannedItem& planned : step.request.tool->plan(step.settings.options, texts)) {
        items.push_back({.name = std::move(planned.name),
                         .inputs = names_of(std::move(planned.inputs)),
                         .outputs = names_of(std::move(planned.outputs)),
                         .settings = &step.settings,
                         .problem = std::move(planned.problem),
                         .is_open_ended = !planned.is_complete});
    }
    return items;
}

std::vector<PlanItem> items_by_file(const PlanStep& step, std::vector<Name> inputs) {
    const Tool& tool = *step.request.tool;
    std::vector<PlanItem> items(inputs.size());
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        PlanItem& item = items[index];
        item.name = inputs[index];
        item.settings = &step.settings;
        item.is_open_ended = tool.info.runs_foreign_code();
        if (tool.writes) {
            item.outputs.push_back(
                item.name.with_extension(tool.output_extension(item.settings->options, item.name.text())));
        }
        item.inputs.push_back(std::move(inputs[index]));
    }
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
        if (setup == nullptr || !setup->has_origin_of(step.settings.setup)) return;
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

StepItems make_items(PlanStep& step, std::vector<Name> inputs, Work& work) {
    const Tool& tool = *step.request.tool;
    StepItems made{tool.plan ? items_by_plan(step, std::move(inputs)) : items_by_file(step, std::move(inputs))};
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
            made.items.push_back({.name = gap.name, .settings = &step.settings, .problem = gap.cause});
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
    if (std::ranges::any_of(file.parts(), is_passed_over)) return false;
    // The scan has counted the files of other types that exist.
    auto passed_over = std::exchange(tally.passed_over, {});
    const bool takes = selection.takes(file, &tally);
    tally.passed_over = std::move(passed_over);
    return takes;
}

}  // namespace tw
