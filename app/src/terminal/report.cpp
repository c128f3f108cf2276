#include "terminal/report.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <system_error>

#include <tickwork/platform/files.hpp>
#include <tickwork/platform/whole_file.hpp>

#include "json_writer.hpp"

namespace tw {
namespace {

constexpr auto item_keys = std::to_array<std::string_view>(
    {"step", "input", "outputs", "status", "message", "reason", "input_size", "output_size", "log", "findings"});

JsonWriter& write_finding(JsonWriter& json, const Finding& finding) {
    json.key("severity").text(finding.severity == Finding::Severity::error ? "error" : "warning");
    json.key("kind").text(finding.kind).key("message").text(finding.message);
    return finding.line == 0 ? json : json.key("line").value(finding.line.number);
}

void write_item(JsonWriter& json, const ItemResult& item, std::int64_t step) {
    // An item is still pending only if its job was stuck when the run was given up.
    const ItemStatus status = item.status == ItemStatus::pending ? ItemStatus::cancelled : item.status;
    json.open('{').key("step").value(step).key("input").text(item.input).key("outputs").value(item.outputs);
    json.key("status").text(to_string(status)).key("message").text(item.message).key("reason").text(item.reason);
    json.key("input_size").value(item.input_size);
    json.key("output_size").value(item.output_size);
    if (!item.log.empty()) json.key("log").text(item.log);
    if (!item.findings.empty()) {
        json.key("findings").open('[');
        for (const Finding& finding : item.findings) write_finding(json.open('{'), finding).close();
        json.close();
    }
    for (const auto& [name, value] : item.details) {
        json.key(std::ranges::count(item_keys, name) > 0 ? "tool_" + name : name).value(value);
    }
    json.close();
}

void write_summary(JsonWriter& json, const Summary& summary) {
    json.open('{').key("title").text(summary.title).key("columns").value(summary.columns).key("rows").open('[');
    for (const std::vector<Value>& row : summary.rows) {
        json.open('[');
        for (const Value& cell : row) json.value(cell);
        json.close();
    }
    json.close().close();
}

void write_step(JsonWriter& json, const Batch& batch) {
    const BatchRequest& request = batch.request();
    const bool has_failures = batch.state() == State::done && batch.count(ItemStatus::failed) > 0;
    json.open('{').key("name").text(request.title()).key("tool").text(request.tool->info.name);
    json.key("input").text(request.input.string()).key("output").text(request.output.string());
    json.key("state").text(to_string(has_failures ? State::failed : batch.state())).key("message").text(batch.tally());
    json.key("notes").open('[');
    for (const BatchNote& note : batch.notes()) json.text(note.text);
    json.close().key("pruned").value(batch.pruned()).key("summaries").open('[');
    for (const Summary& summary : batch.summaries()) write_summary(json, summary);
    json.close().close();
}

void write_edit(JsonWriter& json, const ProposedEdit& edit) {
    json.open('{').key("title").text(edit.title).key("applied").value(edit.state == ProposedEdit::State::applied);
    json.key("changes").open('[');
    for (const FileChange& change : edit.changes) {
        json.open('{').key("change").text(to_string(change.kind)).key("file").text(change.name.text());
        if (change.kind == FileChange::Kind::rename) json.key("from").text(change.old_name.text());
        json.close();
    }
    json.close().close();
}

void write_command(JsonWriter& json, const CommandResult& result) {
    json.key("command").open('{').key("name").text(result.request().command->info.name).key("notes").open('[');
    for (std::size_t index = 0; index < result.note_count(); ++index) json.text(result.note(index));
    json.close().key("findings").open('[');
    for (std::size_t index = 0; index < result.finding_count(); ++index) {
        const auto& [file, finding] = result.finding(index);
        write_finding(json.open('{').key("file").text(file), finding).close();
    }
    json.close().key("edits").open('[');
    for (const auto& edit : result.edits()) write_edit(json, *edit);
    json.close().close();
}

bool is_report_or_trace(const std::filesystem::path& file) {
    std::string start(32, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start.starts_with(R"({"format":1,"state":")") || start.starts_with(R"({"format":1,"dropped":)");
}

}  // namespace

void check_report_file(const std::filesystem::path& file, std::span<const BatchRequest> steps,
                       const std::filesystem::path& recipe, bool overwrite) {
    const FileStatus status = status_of(name_of(file));
    // The standard output may lead to a log, which is added to and not replaced.
    if (status.kind != FileKind::file || status.stamp.size == 0 || standard_stream_at(file) || is_report_or_trace(file))
        return;
    const auto refuse = [&](std::string_view what, std::string_view hint = {}) {
        return UsageError(
            std::format("{} is {}, so a report or a trace can't replace it{}", file.string(), what, hint));
    };
    std::error_code missing;
    if (std::filesystem::equivalent(file, recipe, missing)) throw refuse("the recipe");
    for (const BatchRequest& step : steps) {
        const std::filesystem::path input = std::filesystem::canonical(step.input, missing);
        if (is_within(real_path(file), input) && step.tool->takes(file)) throw refuse("an input");
    }
    if (!overwrite) throw refuse("not an earlier report or trace", steps.empty() ? "" : " without --overwrite");
}

void write_report(const std::filesystem::path& file, State state, std::string_view profile,
                  std::span<const std::shared_ptr<Batch>> batches, const std::vector<std::string>& pruned,
                  const CommandResult* command) {
    write_whole_file(file, [&](Sink& sink) {
        JsonWriter json(sink);
        json.open('{').key("format").value(1).key("state").text(to_string(state));
        if (!profile.empty()) json.key("profile").text(profile);
        json.key("pruned").value(pruned).key("steps").open('[');
        for (const auto& batch : batches) write_step(json, *batch);
        json.close().key("items").open('[');
        std::int64_t step = 0;
        for (const auto& batch : batches) {
            for (std::size_t index = 0; index < batch->size(); ++index) write_item(json, batch->item(index), step);
            ++step;
        }
        json.close();
        if (command != nullptr) write_command(json, *command);
        json.close();
    });
}

}  // namespace tw
