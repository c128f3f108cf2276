#include "plan/steps.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <system_error>

namespace tw {
namespace {

namespace fs = std::filesystem;

Name real_name(const fs::path& path) try { return name_of(real_path(path)); } catch (const FileError& error) {
    throw UsageError(error.what());
}

bool lies_inside(const Name& inner, const Name& folder) {
    return !inner.empty() && inner != folder && inner.is_within(folder);
}

bool is_source(const PlanStep& writer, const PlanStep& reader) {
    if (&writer == &reader || writer.paths.output.empty() || !reader.selection) return false;
    // Steps that each work inside one output folder go in the recipe's order.
    if (writer.paths.output == reader.paths.output && &writer > &reader) return false;
    return std::ranges::any_of(reader.scan.area.parts_of(writer.paths.output), [&](const Name& part) {
        return reader.selection->enters(part) || reader.selection->takes(part);
    });
}

/// Whether a setting, or a word in one, is a path into that real folder, as a script's or a palette's may be.
bool names_path_in(const PlanStep& step, const Name& folder) {
    const auto leads_there = [&](std::string_view word) {
        return !word.empty() && std::ranges::any_of(std::array{&step.paths.working_folder, &step.paths.input_folder},
                                                    [&](const Name* base) {
                                                        return !base->is_within(folder) &&
                                                               name_of(tidy(path_of(*base) / word)).is_within(folder);
                                                    });
    };
    std::vector<std::pair<std::string, Value>> values(step.request.values.begin(), step.request.values.end());
    for (const Override& each : step.request.overrides) {
        std::ranges::copy_if(each.keys, std::back_inserter(values),
                             [&](const auto& key) { return step.request.tool->parameter(key.first) != nullptr; });
    }
    for (const auto& [name, value] : values) {
        const auto* list = std::get_if<std::vector<std::string>>(&value);
        for (const std::string& text : list != nullptr ? *list : std::vector{to_string(value)}) {
            if (leads_there(text)) return true;
            for (std::string_view rest = text; !rest.empty();) {
                const std::string_view word = rest.substr(0, rest.find_first_of(" \t\n\"'=,;|&<>()"));
                if (leads_there(word)) return true;
                rest.remove_prefix(std::min(rest.size(), word.size() + 1));
            }
        }
    }
    return false;
}

std::set<std::uint32_t> steps_behind(std::span<const PlanStep> steps, std::uint32_t reader) {
    std::set<std::uint32_t> found{reader};
    for (std::vector left{reader}; !left.empty();) {
        const PlanStep& step = steps[left.back()];
        left.pop_back();
        std::ranges::copy_if(step.sources, std::back_inserter(left),
                             [&](std::uint32_t source) { return found.insert(source).second; });
    }
    return found;
}

/// Such a word may be no path at all, so it counts only for an earlier step, and never closes a circle.
void add_sources_from_settings(std::span<PlanStep> steps) {
    for (std::uint32_t reader = 0; reader < steps.size(); ++reader) {
        for (std::uint32_t writer = 0; writer < reader && !steps[reader].error; ++writer) {
            const Name& output = steps[writer].paths.output;
            if (output.empty() || steps[reader].reads(writer) || !names_path_in(steps[reader], output)) continue;
            if (!steps_behind(steps, writer).contains(reader)) steps[reader].sources.push_back(writer);
        }
    }
}

}  // namespace

BatchPaths locate(const BatchRequest& request) {
    BatchPaths paths;
    const FileKind kind = status_of(name_of(request.input)).kind;
    if (kind == FileKind::other) throw UsageError(request.input.string() + ": the input must be a file or a folder");
    if (kind == FileKind::file) {
        // A link to a file keeps its own name, which is the one that its output mirrors.
        paths.input_folder = real_name(fs::absolute(request.input).parent_path());
        paths.input = paths.input_folder / name_of(request.input.filename());
    } else {
        paths.input = paths.input_folder = real_name(request.input);
    }
    const Name given = name_of(tidy(fs::absolute(kind == FileKind::file ? request.input / ".." : request.input)));
    // A ".." after a link leads elsewhere than it seems to.
    if (given != paths.input_folder && real_name(path_of(given)) == paths.input_folder) paths.given_folder = given;
    paths.working_folder = real_name(request.working_folder.empty() ? "." : request.working_folder);
    if (!request.tool->writes) return paths;

    paths.output = real_name(request.output);
    const FileKind there = status_of(paths.output).kind;
    if (there == FileKind::file || there == FileKind::other) {
        throw UsageError(request.output.string() + ": the output must be a folder");
    }
    if (there == FileKind::absent && is_link(name_of(tidy(request.output)))) {
        throw UsageError(request.output.string() + ": is a broken link");
    }
    std::error_code missing;
    if (paths.input == paths.output || fs::equivalent(request.input, request.output, missing)) {
        throw UsageError("the output folder must differ from the input folder");
    }
    return paths;
}

void check_input(const BatchRequest& request) {
    std::error_code error;
    std::ignore = fs::status(request.input, error);
    if (error) throw UsageError(request.input.string() + ": " + error.message());
}

const Setup& PlanStep::origin() const {
    static const Setup none;
    return settings ? settings->common().setup : none;
}

Name PlanStep::key_of(const PlanItem& item) const {
    if (!item.outputs.empty()) return item.outputs.front();
    const Setup& setup = item.settings->setup;
    return std::format("/{}/{}/{}/{}", setup.tool, setup.source, twins_before == 0 ? "" : std::to_string(twins_before),
                       item.name.text());
}

std::vector<Name> PlanStep::expected_outputs(std::size_t index) const {
    const PlanItem& item = items[index];
    if (item.later_owner) return {};
    if (has_ended && outcomes[index].kind == Outcome::Kind::made) return outcomes[index].outputs;
    std::optional<Record> record = output->records().find(key_of(item));
    if (!record) return item.outputs;
    std::vector<Name> names;
    if (record->state == RecordState::abandoned) return names;
    for (OutputRecord& written : record->outputs) names.push_back(std::move(written.name));
    return names;
}

bool PlanStep::runs(const PlanItem& item) const {
    const auto is_retried = [&](const Name& name) { return is_within_any(name, retried); };
    return is_due && (retried.empty() || is_retried(item.name) || std::ranges::any_of(item.inputs, is_retried));
}

bool PlanStep::reads(std::size_t step) const { return std::ranges::count(sources, step) > 0; }

void make_titles_distinct(std::vector<BatchRequest>& steps) {
    std::set<std::string> titles;
    for (BatchRequest& step : steps) {
        const std::string title = step.title();
        for (int number = 2; !titles.insert(step.title()).second; ++number) {
            step.name = std::format("{} ({})", title, number);
        }
    }
}

void leave_out_outputs(std::span<PlanStep> steps) {
    for (PlanStep& reader : steps) {
        const BatchPaths& ours = reader.paths;
        for (const PlanStep& writer : steps) {
            const BatchPaths& theirs = writer.paths;
            if (ours.input.empty() || !lies_inside(theirs.output, ours.input)) continue;
            // Two steps that each hold the other's output would feed on each other too.
            if (ours.input_holds_output() || lies_inside(ours.output, theirs.input)) {
                reader.scan.area.leave_out(theirs.output);
            }
        }
    }
}

std::vector<std::vector<std::uint32_t>> order_steps(std::span<PlanStep> steps) {
    std::set<std::uint32_t> left;
    for (std::uint32_t index = 0; index < steps.size(); ++index) {
        left.insert(index);
        for (PlanStep& reader : steps) {
            if (is_source(steps[index], reader)) reader.sources.push_back(index);
        }
    }
    add_sources_from_settings(steps);
    const auto is_left = [&](std::uint32_t index) { return left.contains(index); };
    std::vector<std::vector<std::uint32_t>> groups;
    while (!left.empty()) {
        std::vector<std::uint32_t>& group = groups.emplace_back();
        std::ranges::copy_if(left, std::back_inserter(group),
                             [&](std::uint32_t index) { return std::ranges::none_of(steps[index].sources, is_left); });
        for (const std::uint32_t index : group) left.erase(index);
        if (!group.empty()) continue;

        const auto source_of = [&](std::uint32_t step) { return *std::ranges::find_if(steps[step].sources, is_left); };
        std::uint32_t index = *left.begin();
        for (std::size_t hop = 0; hop < steps.size(); ++hop) index = source_of(index);
        throw UsageError(std::format("the steps '{}' and '{}' read each other's output, in a circle",
                                     steps[index].request.title(), steps[source_of(index)].request.title()));
    }
    return groups;
}

}  // namespace tw
