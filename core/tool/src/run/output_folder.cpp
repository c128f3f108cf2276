#include "run/output_folder.hpp"

#include <algorithm>
#include <system_error>

#include "run/selection.hpp"

// Opening and pruning. freshness.cpp and delivery.cpp hold the rest.

namespace tw {

namespace fs = std::filesystem;

std::unique_ptr<OutputFolder> OutputFolder::try_open(Site& site, const Setup& setup, const Plan& plan, bool dry_run,
                                                     Work& work) {
    const fs::path folder = site.places.output / ".tickwork";
    std::unique_ptr<Records> records;
    const auto open_records = [&] { records = std::make_unique<Records>(folder / "records.db", setup, dry_run, work); };
    if (dry_run) {
        open_records();
        return std::make_unique<OutputFolder>(site, setup, plan, std::nullopt, std::move(records));
    }
    std::optional<Turn> turn = Turn::try_take(folder, plan.claims, open_records);
    if (!turn) return nullptr;
    site.staging = turn->folder();
    return std::make_unique<OutputFolder>(site, setup, plan, std::move(turn), std::move(records));
}

OutputFolder::OutputFolder(Site& site, const Setup& setup, const Plan& plan, std::optional<Turn> turn,
                           std::unique_ptr<Records> records)
    : site_(site),
      setup_(setup),
      plan_(plan),
      folder_(site.places.output),
      turn_(std::move(turn)),
      records_(std::move(records)) {}

std::vector<std::string> OutputFolder::prune(const BatchRequest& request, Work& work) {
    if (site_.places.is_one_file()) return {};
    const Selection selection(request);
    const auto has_gone = [&](const InputRecord& input) {
        return selection.takes(input.name) && site_.input.status(input.name).kind == FileKind::absent;
    };
    std::vector<std::string> pruned;
    std::vector<std::string> keys;
    const auto prune_record = [&](const Record& record) {
        work.check();
        const Setup* setup = records_->setup(record.setup);
        if (setup == nullptr || setup->tool != setup_.tool || setup->source != setup_.source) return;
        if (!std::ranges::all_of(record.inputs, has_gone)) return;
        if (!fs::is_directory(site_.places.input)) throw FileError(request.input, "went missing during the batch");
        bool is_all_gone = true;
        for (const OutputRecord& output : record.outputs) {
            if (plan_.has_claim(output.name) || !is_unedited(output, work)) {
                is_all_gone = is_all_gone && folder_.status(output.name).kind == FileKind::absent;
                continue;
            }
            if (!request.run.dry_run) remove(output.name);
            pruned.push_back(output.name);
        }
        if (is_all_gone) keys.push_back(record.key);
    };
    records_->visit([&](std::string_view key) { return !plan_.has_claim(key); }, prune_record);
    records_->erase(keys);
    return pruned;
}

bool OutputFolder::is_unedited(const OutputRecord& output, Work& work) const {
    if (!is_output_name(output.name)) return false;
    const Digest digest = current_content(folder_, output.name, {}, work).digest;
    return digest != Digest() && output.knows(digest);
}

void OutputFolder::remove(const std::string& output) const {
    std::error_code error;
    fs::remove(folder_.path() / output, error);
    if (error) throw FileError(folder_.path() / output, "can't be removed: " + error.message());
    for (fs::path above = fs::path(output).parent_path(); !above.empty(); above = above.parent_path()) {
        // This fails on a folder that still holds something.
        if (fs::is_symlink(folder_.path() / above, error) || !fs::remove(folder_.path() / above, error)) break;
    }
}

}  // namespace tw
