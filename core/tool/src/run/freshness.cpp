#include "run/freshness.hpp"

#include <algorithm>

namespace tw {
namespace {

std::string why_setup_differs(const Setup* then, const Setup& now) {
    if (then == nullptr) return "its record was lost";
    if (then->tool != now.tool) return "it was made by " + then->tool;
    const bool is_same_code = then->version == now.version && then->code == now.code;
    if (!is_same_code) return "the tool changed";
    const auto [ours, theirs] = std::ranges::mismatch(now.settings, then->settings);
    if (ours != now.settings.end()) return "the setting " + ours->first + " changed";
    return theirs == then->settings.end() ? "" : "the setting " + theirs->first + " changed";
}

void describe_fresh(Record& record, ItemResult& result) {
    result.status = ItemStatus::fresh;
    for (const InputRecord& input : record.inputs) result.input_size += input.content.stamp.size;
    for (OutputRecord& output : record.outputs) {
        result.output_size += output.content.stamp.size;
        result.outputs.push_back(std::move(output.name).text());
    }
    result.message = std::move(record.message);
    result.details = std::move(record.details);
    result.findings = std::move(record.findings);
}

}  // namespace

void FreshnessCheck::check(std::uint32_t index, ItemResult& result) {
    const PlanItem& item = step_.items[index];
    record_.key = step_.key_of(item);
    const bool is_known = step_.output->records().find(record_, next_row_);
    is_restamped_ = false;
    result.reason = is_known ? why_stale(item, record_) : why_unknown(item);
    if (!result.reason.empty()) return;

    for (const OutputRecord& output : record_.outputs) {
        if (std::ranges::count(item.outputs, output.name) > 0) continue;
        result.message = plan_.with_owners(
            [&](Owners& owners) { return owners.claim({index_, index}, output.name, output.content.digest); });
        if (result.message.empty()) continue;
        result.status = ItemStatus::failed;
        return;
    }
    if (is_restamped_) {
        updates_.push_back(record_);
        if (std::ranges::count(setups_, &item.settings->setup) == 0) setups_.push_back(&item.settings->setup);
    }
    describe_fresh(record_, result);
}

void FreshnessCheck::save() { step_.output->records().change(updates_, {}, setups_); }

std::string FreshnessCheck::why_unknown(const PlanItem& item) const {
    // A real run finds out when it delivers the item, but a dry run has only this to warn with.
    for (const Name& output : item.outputs) {
        if (!plan_.options().run.dry_run || step_.output->files().status(output).kind == FileKind::absent) continue;
        bool is_known = false;
        plan_.visit_writers(step_.output->name() / output, [&](auto&&...) { is_known = true; });
        return is_known ? "it was made in another way" : output.text() + " exists, but has no record";
    }
    return "it is new";
}

/// Whether the content is the recorded one. If only the stamp has moved on, the record takes the new one.
bool FreshnessCheck::still_holds(Fingerprint& recorded, const Fingerprint& now) {
    if (now.digest != recorded.digest) return false;
    is_restamped_ = is_restamped_ || now.stamp != recorded.stamp;
    recorded = now;
    return true;
}

/// Empty if the item is fresh.
std::string FreshnessCheck::why_stale(const PlanItem& item, Record& record) {
    const StoredSetup& setup = item.settings->setup;
    if (record.setup != setup.id) {
        const Setup* then = step_.output->records().setup(record.setup);
        if (std::string reason = why_setup_differs(then, setup); !reason.empty()) return reason;
        record.setup = setup.id;
        is_restamped_ = true;
    }
    is_restamped_ |= plan_.authorship().sign(*step_.output, record);
    if (record.state == RecordState::abandoned) return std::string(was_skipped_last_time);
    if (record.state != RecordState::settled) return "a file changed while it was last being built";
    if (!std::ranges::equal(item.inputs, record.inputs, {}, {}, &InputRecord::name)) return "it has other inputs";

    for (InputRecord& input : record.inputs) {
        if (still_holds(input.content, files_.input.content(input.name, input.content, work_))) continue;
        return record.inputs.size() == 1 ? "the input changed" : input.name.text() + " changed";
    }
    for (InputRecord& dependency : record.dependencies) {
        if (dependency.name.text() == SurveyDependency::name) {
            if (still_holds(dependency.content, files_.survey.current(item.inputs, dependency.content, work_)))
                continue;
            return files_.tool.survey.subject + " changed";
        }
        const Fingerprint now = files_.dependencies.current(dependency.name, dependency.content, work_);
        if (!still_holds(dependency.content, now)) return files_.dependencies.describe(dependency.name) + " changed";
    }
    for (OutputRecord& output : record.outputs) {
        if (std::string reason = why_output_stale(output); !reason.empty())
            return "the output " + output.name.text() + reason;
    }
    return {};
}

std::string FreshnessCheck::why_output_stale(OutputRecord& output) {
    const Folder& folder = step_.output->files();
    const FileStatus status = folder.status(output.name);
    if (status.kind != FileKind::file) return " is missing";
    if (status.stamp.lasting() == output.content.stamp) return {};
    const Fingerprint now = folder.content(output.name, {}, work_);
    if (still_holds(output.content, {now.stamp.lasting(), now.digest})) return {};
    return now.digest == output.previous ? " is an earlier one" : " was edited";
}

}  // namespace tw
