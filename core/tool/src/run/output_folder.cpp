#include "run/output_folder.hpp"

#include <algorithm>
#include <system_error>
#include <unordered_set>

#include "run/selection.hpp"

// Opening and pruning. freshness.cpp and delivery.cpp hold the rest.

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr const char* records_name = ".tickwork";

/// The other output folders, above this one or inside it, that the plan's outputs also lie in.
std::vector<Neighbour> neighbours_of(const fs::path& output, const Plan& plan) {
    std::vector<Neighbour> neighbours;
    // An output whose name starts with `ours` is known there by a name with `theirs` in its place.
    const auto consider = [&](const fs::path& folder, std::string_view ours, const std::string& theirs) {
        if (!Turn::is_in_use(folder / records_name)) return;
        std::vector<std::uint64_t> claims;
        for (const PlannedItem& item : plan.items) {
            for (const std::string& name : item.outputs) {
                if (name.starts_with(ours)) claims.push_back(claim_of(theirs + name.substr(ours.size())));
            }
        }
        std::ranges::sort(claims);
        neighbours.push_back({folder / records_name, std::move(claims)});
    };
    for (fs::path above = output; above.has_relative_path();) {
        above = above.parent_path();
        consider(above, "", output.lexically_relative(above).string() + "/");
    }
    std::unordered_set<std::string_view> seen;
    for (const PlannedItem& item : plan.items) {
        for (const std::string_view name : item.outputs) {
            for (std::size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
                const std::string_view prefix = name.substr(0, end + 1);
                if (seen.insert(prefix).second) consider(output / prefix, prefix, "");
            }
        }
    }
    return neighbours;
}

/// Tells whether the plan has a name. Letter case counts where it makes another file.
std::function<bool(std::string_view)> planned_names(const fs::path& output, const Plan& plan) {
    std::unordered_set<std::string_view> exact;
    for (const PlannedItem& item : plan.items) exact.insert(item.outputs.begin(), item.outputs.end());
    std::error_code missing;
    const bool ignores_case = fs::exists(output / ".TICKWORK", missing);
    return [&plan, ignores_case, exact = std::move(exact)](std::string_view name) {
        return ignores_case || !is_output_name(name) ? plan.has_claim(name) : exact.contains(name);
    };
}

/// What lies behind a broken link, as on a disk that isn't mounted, is out of reach and not gone.
bool is_behind_broken_link(const fs::path& folder, const std::string& name) {
    std::error_code unknown;
    for (fs::path part = name; part.has_relative_path(); part = part.parent_path()) {
        if (fs::exists(folder / part, unknown)) return false;
        if (fs::is_symlink(folder / part, unknown)) return true;
    }
    return false;
}

}  // namespace

std::unique_ptr<OutputFolder> OutputFolder::try_open(Site& site, const Setup& setup, const Plan& plan, bool dry_run,
                                                     Work& work) {
    const fs::path folder = site.places.output / records_name;
    std::unique_ptr<Records> records;
    const auto open_records = [&] { records = std::make_unique<Records>(folder / "records.db", setup, dry_run, work); };
    if (dry_run) {
        open_records();
        return std::make_unique<OutputFolder>(site, setup, plan, std::nullopt, std::move(records));
    }
    const auto find_neighbours = [&] { return neighbours_of(site.places.output, plan); };
    std::optional<Turn> turn = Turn::try_take(folder, plan.claims, find_neighbours, open_records);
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
        return selection.takes(input.name) && site_.input.status(input.name).kind == FileKind::absent &&
               !is_behind_broken_link(site_.input.path(), input.name);
    };
    const auto is_planned = planned_names(folder_.path(), plan_);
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
            if (is_planned(output.name) || !is_unedited(output, work)) {
                is_all_gone = is_all_gone && folder_.status(output.name).kind == FileKind::absent;
                continue;
            }
            if (!request.run.dry_run) remove(output.name);
            pruned.push_back(output.name);
        }
        if (is_all_gone) keys.push_back(record.key);
    };
    records_->visit([&](std::string_view key) { return !is_planned(key); }, prune_record);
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
