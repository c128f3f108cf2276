#include <algorithm>
#include <stdexcept>
#include <system_error>

#include <tickwork/tool/files.hpp>

#include "run/output_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// The system writes a file to the disk in pages of this size, or of a multiple.
constexpr std::uint64_t page_size = 4096;

/// A power cut leaves an output's first pages or none, and may take its record too. Replacing those loses no byte.
bool is_cut_short(const Fingerprint& there, const StagedFile& file, Work& work) {
    return there.stamp.size % page_size == 0 && file.continues(there, work);
}

}  // namespace

std::optional<std::string> OutputFolder::deliver(const PlannedItem& item, Delivery& delivery, bool overwrite,
                                                 Work& work) {
    Record& record = delivery.record;
    record.key = record_key(item, setup_);
    record.setup = records_->current_setup();
    record.outputs.clear();

    std::vector<StagedFile*> moves;
    for (const auto& file : delivery.files) {
        claim(item, file->name());
        OutputRecord& output = record.outputs.emplace_back(file->name());
        const std::optional<Fingerprint> there = existing(item, file->name(), work);
        if (there && there->digest == file->digest()) {
            output.content = {there->stamp.lasting(), there->digest};
            continue;
        }
        if (there) {
            auto objection = why_not_ours(item, *file, *there, work);
            if (objection && !overwrite) return objection;
            if (!objection) output.previous = there->digest;
        }
        output.content = {file->store(), file->digest()};
        moves.push_back(file.get());
    }

    std::vector<OutputRecord> retired = records_->find(record.key).value_or(Record()).outputs;
    std::erase_if(retired, [&](const OutputRecord& old) {
        const bool is_kept = std::ranges::count(record.outputs, old.name, &OutputRecord::name) > 0;
        return is_kept || plan_.has_claim(old.name) || !is_unedited(old, work);
    });

    // The record goes first: wherever a kill falls after it, the next run knows every file here as its own.
    if (!retired.empty()) {
        Record interim = record;
        interim.is_settled = false;
        std::ranges::copy(retired, std::back_inserter(interim.outputs));
        records_->save({&interim, 1});
    } else {
        records_->save({&record, 1});
    }
    for (StagedFile* file : moves) file->move_into_place();
    for (const OutputRecord& old : retired) remove(old.name);
    if (!retired.empty()) records_->save({&record, 1});
    return std::nullopt;
}

/// The plan has ruled out collisions between the outputs that it names. This rules out the rest.
void OutputFolder::claim(const PlannedItem& item, const std::string& output) {
    if (std::ranges::count(item.outputs, output) > 0) return;
    if (plan_.has_claim(output)) throw std::runtime_error("its output " + output + " is also another item's");
    const std::scoped_lock lock(mutex_);
    const std::string& owner = unplanned_.try_emplace(fold_case(output), item.name).first->second;
    if (owner != item.name) throw std::runtime_error("its output " + output + " is also the output of " + owner);
}

/// What has the output's name now. Throws if that may not be replaced even with a yes.
std::optional<Fingerprint> OutputFolder::existing(const PlannedItem& item, const std::string& output,
                                                  Work& work) const {
    const Places& places = site_.places;
    const FileKind kind = folder_.status(output).kind;
    const bool is_free = kind == FileKind::absent || kind == FileKind::unreachable;
    if (is_free && !is_within(places.input, places.output)) return std::nullopt;

    const fs::path target = folder_.path() / output;
    std::error_code unknown;
    const auto is_same_file = [&](const std::string& input) {
        return fs::canonical(places.input_folder / input, unknown) == fs::weakly_canonical(target);
    };
    if (places.is_input(fs::weakly_canonical(target.parent_path(), unknown) / target.filename()) ||
        (!is_free && item.inputs.size() == 1 && is_same_file(item.inputs.front()))) {
        throw FileError(target, "is among the inputs, which are never changed");
    }
    if (is_free) return std::nullopt;
    if (kind != FileKind::file) throw FileError(target, "is in the way, and is not a file");
    return folder_.fingerprint(output, work);
}

std::optional<std::string> OutputFolder::why_not_ours(const PlannedItem& item, const StagedFile& file,
                                                      const Fingerprint& there, Work& work) {
    const std::string& output = file.name();
    const auto wrote_it = [&](const Record& record) {
        return std::ranges::any_of(record.outputs, [&](const OutputRecord& known) {
            return known.name == output && known.knows(there.digest);
        });
    };
    const std::optional<Record> own = records_->find(record_key(item, setup_));
    const std::vector<Record> writers = own && wrote_it(*own) ? std::vector{*own} : records_->writers_of(output);
    const auto writer = std::ranges::find_if(writers, wrote_it);
    if (writer == writers.end()) {
        if (is_cut_short(there, file, work)) return std::nullopt;
        return output +
               (writers.empty() ? " exists and was not written by Tickwork" : " was edited after Tickwork wrote it");
    }

    const Setup* setup = records_->setup(writer->setup);
    if (setup == nullptr || writer->inputs.empty()) return std::nullopt;
    // A tool's own plan may group the same folder's files another way from run to run.
    if (site_.tool.plan && setup->tool == setup_.tool && setup->source == setup_.source) return std::nullopt;
    const fs::path source = (folder_.path() / setup->source).lexically_normal();
    const auto is_shared = [&](const InputRecord& input) {
        const auto is_it = [&](const std::string& ours) {
            return site_.places.input_folder / ours == source / input.name;
        };
        return std::ranges::any_of(item.inputs, is_it);
    };
    const auto remains = [&](const InputRecord& input) {
        return folder_.status((source / input.name).string()).kind == FileKind::file;
    };
    const auto other = std::ranges::find_if(writer->inputs, remains);
    if (other == writer->inputs.end() || is_shared(*other)) return std::nullopt;
    return output + " is the output of " + (source / other->name).string();
}

}  // namespace tw
