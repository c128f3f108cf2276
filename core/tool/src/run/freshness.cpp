#include <algorithm>

#include "run/output_folder.hpp"

namespace tw {
namespace {

std::string why_setup_differs(const Setup* then, const Setup& now) {
    if (then == nullptr) return "its record was lost";
    if (then->tool != now.tool) return "it was made by " + then->tool;
    if (then->version != now.version || then->settings.size() != now.settings.size()) return "the tool changed";
    const auto changed = std::ranges::mismatch(now.settings, then->settings).in1;
    return changed == now.settings.end() ? "" : "the setting " + changed->first + " changed";
}

/// Whether the content is the recorded one. If only the stamp has moved on, the record takes the new one.
bool still_holds(Fingerprint& recorded, const Fingerprint& now, bool& restamped) {
    if (now.digest != recorded.digest) return false;
    restamped = restamped || now.stamp != recorded.stamp;
    recorded = now;
    return true;
}

void describe_fresh(Record record, ItemResult& result) {
    result.status = ItemStatus::fresh;
    for (const InputRecord& input : record.inputs) result.input_size += input.content.stamp.size;
    for (OutputRecord& output : record.outputs) {
        result.output_size += output.content.stamp.size;
        result.outputs.push_back(std::move(output.name));
    }
    result.message = std::move(record.message);
    result.details = std::move(record.details);
    result.findings = std::move(record.findings);
}

}  // namespace

void OutputFolder::check(std::span<const PlannedItem> items, std::span<ItemResult> results, Work& work) {
    std::vector<Record> updates;
    for (std::size_t index = 0; index < items.size(); ++index) {
        work.check();
        ItemResult& result = results[index];
        if (result.status != ItemStatus::pending) continue;
        std::optional<Record> record = records_->find(record_key(items[index], setup_));
        bool restamped = false;
        result.reason = record ? why_stale(items[index], *record, restamped, work) : why_unknown(items[index]);
        if (!result.reason.empty()) continue;
        if (restamped) updates.push_back(*record);
        describe_fresh(std::move(*record), result);
    }
    records_->save(updates);
}

std::string OutputFolder::why_unknown(const PlannedItem& item) const {
    // A real run finds out when it delivers the item, but a dry run has only this to warn with.
    const bool is_dry = !turn_;
    for (const std::string& output : item.outputs) {
        if (is_dry && folder_.status(output).kind != FileKind::absent) return output + " exists, but has no record";
    }
    return "it is new";
}

/// Empty if the item is fresh.
std::string OutputFolder::why_stale(const PlannedItem& item, Record& record, bool& restamped, Work& work) {
    if (record.setup != records_->current_setup()) {
        if (auto reason = why_setup_differs(records_->setup(record.setup), setup_); !reason.empty()) return reason;
        record.setup = records_->current_setup();
        restamped = true;
    }
    if (!record.is_settled) return "a file changed while it was last being built";
    if (!std::ranges::equal(item.inputs, record.inputs, {}, {}, &InputRecord::name)) return "it has other inputs";

    for (InputRecord& input : record.inputs) {
        const Fingerprint now = current_content(site_.input, input.name, input.content, work);
        if (still_holds(input.content, now, restamped)) continue;
        return record.inputs.size() == 1 ? "the input changed" : input.name + " changed";
    }
    for (InputRecord& dependency : record.dependencies) {
        const Fingerprint now = site_.dependencies.current(dependency.name, dependency.content, work);
        if (!still_holds(dependency.content, now, restamped)) return dependency.name + " changed";
    }
    for (OutputRecord& output : record.outputs) {
        if (auto reason = why_output_stale(output, restamped, work); !reason.empty()) return reason;
    }
    return {};
}

std::string OutputFolder::why_output_stale(OutputRecord& output, bool& restamped, Work& work) const {
    const FileStatus status = folder_.status(output.name);
    if (status.kind != FileKind::file) return "the output " + output.name + " is missing";
    if (status.stamp.lasting() == output.content.stamp) return {};
    const Fingerprint now = current_content(folder_, output.name, {}, work);
    if (still_holds(output.content, {now.stamp.lasting(), now.digest}, restamped)) return {};
    return now.digest == output.previous ? "the output " + output.name + " is an earlier one"
                                         : "the output " + output.name + " was edited";
}

}  // namespace tw
