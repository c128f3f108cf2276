#include "plan/owners.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// A link that loops stands for itself, and writing there fails with the cause.
Name resolved(const Name& name) try { return name_of(real_path(path_of(name))); } catch (const FileError&) {
    return name;
}

}  // namespace

const Owners::OutputSubfolder& Owners::subfolder_of(std::uint32_t step, const Name& output) {
    Subfolders& known = folders_[step];
    const std::string_view text = output.text();
    if (known.latest != nullptr) {
        const std::string& latest = known.latest->first.text();
        const std::size_t leaf = latest.empty() ? 0 : latest.size() + 1;
        const bool is_below = leaf == 0 || (text.size() > leaf && text[leaf - 1] == '/' && text.starts_with(latest));
        if (is_below && text.find('/', leaf) == std::string_view::npos) return known.latest->second;
    }

    const auto [entry, is_new] = known.by_name.try_emplace(output.parent());
    if (is_new) {
        const Name& name = entry->first;
        OutputSubfolder& folder = entry->second;
        folder.real = name.empty() ? steps_[step].paths.output : real_name(step, name);
        if (is_link(folder.real)) folder.real = resolved(folder.real);
        folder.hash = hash_of(fold_case(folder.real.text()));
        folder.may_hold_inputs = std::ranges::any_of(steps_, [&](const PlanStep& any) {
            return any.scan.area.has_root_within(folder.real) || !any.scan.area.names_of(folder.real).empty();
        });
    }
    known.latest = &*entry;
    return entry->second;
}

Name Owners::real_name(std::uint32_t step, const Name& output) {
    return subfolder_of(step, output).real.joined(output.leaf());
}

std::uint64_t Owners::hash_of_output(std::uint32_t step, const Name& output) {
    return hash_of(fold_case(output.leaf()), subfolder_of(step, output).hash);
}

std::string Owners::why_among_inputs(std::uint32_t step, const Name& output) {
    const OutputSubfolder& folder = subfolder_of(step, output);
    if (!folder.may_hold_inputs) return {};
    const PlanStep& own = steps_[step];
    // Inside its own OUT, another step reads it as an output. Where a link leads out, it would pass for a source.
    const bool has_left_output = !folder.real.is_within(own.paths.output);
    if (!has_left_output && !own.scan.area.has_root_within(folder.real) && own.scan.area.names_of(folder.real).empty())
        return {};
    const Name real = folder.real.joined(output.leaf());
    const auto holds_it = [&](const PlanStep& any) {
        const bool counts = &any == &own || (has_left_output && any.request.tool->writes);
        return counts && !any.scan.area.names_of(real).empty();
    };
    return std::ranges::any_of(steps_, holds_it) ? real.text() + ": is among the inputs, which are never changed" : "";
}

void Owners::add_claims(std::uint32_t step) {
    std::vector<PlanItem>& items = steps_[step].items;
    claims_.reserve(claims_.size() + items.size());
    for (std::uint32_t index = 0; index < items.size(); ++index) {
        PlanItem& item = items[index];
        for (std::uint32_t output = 0; output < item.outputs.size(); ++output) {
            claims_.push_back({hash_of_output(step, item.outputs[output]), {step, index}, output});
            if (item.problem.empty()) item.problem = why_among_inputs(step, item.outputs[output]);
        }
    }
}

void Owners::settle(std::span<const std::uint32_t> planned) {
    std::erase_if(claims_, [&](const Claim& claim) { return std::ranges::count(planned, claim.item.step) > 0; });
    const auto kept = std::ssize(claims_);
    for (const std::uint32_t step : planned) add_claims(step);
    std::sort(claims_.begin() + kept, claims_.end());
    std::inplace_merge(claims_.begin(), claims_.begin() + kept, claims_.end());

    for (PlanStep& step : steps_) {
        if (step.has_started) continue;
        for (PlanItem& item : step.items) {
            item.clash.clear();
            item.later_owner.reset();
        }
    }
    for (auto first = claims_.begin(); first != claims_.end();) {
        const auto last =
            std::find_if(first, claims_.end(), [&](const Claim& next) { return next.hash != first->hash; });
        if (last - first > 1 || late_claims_.contains(first->hash)) settle_rivals({first, last});
        first = last;
    }
}

/// The rivals come in the recipe's order.
void Owners::settle_rivals(std::span<const Claim> rivals) {
    std::vector<std::pair<ItemId, const Name*>> left;
    for (const Claim& claim : rivals) {
        for (const Claim& later : rivals | std::views::reverse) {
            if (later.item.step == claim.item.step || steps_[claim.item.step].has_started) break;
            if (!is_remade_by(claim.item, later.item)) continue;
            at(claim.item).later_owner = later.item.step;
            break;
        }
        if (!at(claim.item).later_owner) left.emplace_back(claim.item, &at(claim.item).outputs[claim.output]);
    }
    if (const auto late = late_claims_.find(rivals.front().hash); late != late_claims_.end()) {
        left.emplace_back(late->second.item, &late->second.output);
    }
    if (left.size() < 2) return;
    for (const auto& [item, output] : left) {
        const auto& [rival, theirs] = left[item == left.front().first ? 1 : 0];
        fail(item, describe_clash(item, *output, rival, *theirs, left.size() - 2));
    }
}

bool Owners::is_remade_by(ItemId earlier, ItemId later) {
    const auto is_same_input = [&](const Name& one, const Name& other) {
        const Name first = steps_[earlier.step].paths.input_folder / one;
        const Name second = steps_[later.step].paths.input_folder / other;
        return first == second || (first.leaf() == second.leaf() && resolved(first) == resolved(second));
    };
    const auto is_remade = [&](const Name& output) {
        const Name real = real_name(earlier.step, output);
        return std::ranges::any_of(at(later).outputs,
                                   [&](const Name& theirs) { return real_name(later.step, theirs) == real; });
    };
    return std::ranges::equal(at(earlier).inputs, at(later).inputs, is_same_input) &&
           std::ranges::all_of(at(earlier).outputs, is_remade);
}

std::string Owners::describe_clash(ItemId item, const Name& output, ItemId rival, const Name& theirs,
                                   std::size_t others) {
    std::string who = at(rival).name.text();
    if (rival.step != item.step) {
        const PlanStep& step = steps_[rival.step];
        const bool is_file = std::ranges::count(at(rival).inputs, at(rival).name) > 0;
        const Name input = is_file ? step.paths.input_folder / at(rival).name : at(rival).name;
        who = std::format("{} in the step '{}'", input.relative_to(step.paths.working_folder).value_or(input).text(),
                          step.request.title());
    }
    const bool is_same = real_name(item.step, output) == real_name(rival.step, theirs);
    return std::format("its output {} is also the output of {}{}{}", output.text(), who,
                       others > 0 ? " and " + counted(others, "other file") : "",
                       is_same ? "" : ", but for letter case");
}

void Owners::fail(ItemId item, std::string cause) {
    if (steps_[item.step].has_started) {
        late_clashes_.push_back({item, std::move(cause)});
    } else {
        at(item).clash = std::move(cause);
    }
}

std::string Owners::claim(ItemId item, const Name& output, const Digest& digest) {
    if (std::string cause = why_among_inputs(item.step, output); !cause.empty()) return cause;
    const auto clash_with = [&](ItemId rival, const Name& theirs) {
        fail(rival, describe_clash(rival, theirs, item, output, 0));
        return describe_clash(item, output, rival, theirs, 0);
    };
    const std::uint64_t hash = hash_of_output(item.step, output);
    const auto [late, is_new] = late_claims_.try_emplace(hash, item, output, digest);
    for (const Claim& claim : std::ranges::equal_range(claims_, hash, {}, &Claim::hash)) {
        if (!at(claim.item).later_owner) return clash_with(claim.item, at(claim.item).outputs[claim.output]);
    }
    const LateClaim& first = late->second;
    const bool is_same_file = is_new || real_name(first.item.step, first.output) == real_name(item.step, output);
    if (is_same_file && (first.item == item || first.digest == digest)) return {};
    return clash_with(first.item, first.output);
}

std::string Owners::clash_with_idle(ItemId item, const Name& output, const OutputFolder& folder, const Name& key,
                                    const Name& theirs) {
    for (std::uint32_t index = 0; index < steps_.size(); ++index) {
        const PlanStep& step = steps_[index];
        if (step.output.get() != &folder || (step.is_due && step.retried.empty())) continue;
        for (std::uint32_t place = 0; place < step.items.size(); ++place) {
            const PlanItem& other = step.items[place];
            if (other.later_owner || step.key_of(other) != key || step.runs(other)) continue;
            return describe_clash(item, output, {index, place}, theirs, 0);
        }
    }
    return {};
}

bool Owners::is_claimed(std::uint32_t step, const Name& output) {
    const std::uint64_t hash = hash_of_output(step, output);
    return late_claims_.contains(hash) || std::ranges::binary_search(claims_, hash, {}, &Claim::hash);
}

}  // namespace tw
