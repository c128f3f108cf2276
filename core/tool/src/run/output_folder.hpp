#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "disk/staged_file.hpp"
#include "records/records.hpp"
#include "records/turn.hpp"
#include "run/site.hpp"

namespace tw {

/// All that an item has made, ready to appear. `record` lacks only its key, setup and outputs.
struct Delivery {
    Record record;
    std::vector<std::unique_ptr<StagedFile>> files;
};

/// OUT during one batch's turn: what is fresh in it, what may be replaced, and what may be removed.
/// Every member blocks, and workers may call them side by side.
class OutputFolder {
public:
    /// Null while another run's claims are in the way. A dry run never waits, and changes nothing.
    [[nodiscard]] static std::unique_ptr<OutputFolder> try_open(Site& site, const Setup& setup, const Plan& plan,
                                                                bool dry_run, Work& work);
    OutputFolder(Site& site, const Setup& setup, const Plan& plan, std::optional<Turn> turn,
                 std::unique_ptr<Records> records);

    /// Fills in each result: `fresh` with all that was recorded, or else only the `reason` to build it.
    /// Results that aren't pending are left alone.
    void check(std::span<const PlannedItem> items, std::span<ItemResult> results, Work& work);

    /// Records the item and moves its outputs into place. If one would replace a file that isn't its own to replace,
    /// it changes nothing and says why, unless `overwrite` is set.
    [[nodiscard]] std::optional<std::string> deliver(const PlannedItem& item, Delivery& delivery, bool overwrite,
                                                     Work& work);

    /// Removes this tool's unedited outputs whose inputs have gone from this input folder, and lists them.
    [[nodiscard]] std::vector<std::string> prune(const BatchRequest& request, Work& work);

private:
    [[nodiscard]] std::string why_unknown(const PlannedItem& item) const;
    std::string why_stale(const PlannedItem& item, Record& record, bool& restamped, Work& work);
    std::string why_output_stale(OutputRecord& output, bool& restamped, Work& work) const;

    void claim(const PlannedItem& item, const std::string& output);
    std::optional<Fingerprint> existing(const PlannedItem& item, const std::string& output, Work& work) const;
    std::optional<std::string> why_not_ours(const PlannedItem& item, const StagedFile& file, const Fingerprint& there,
                                            Work& work);

    [[nodiscard]] bool is_unedited(const OutputRecord& output, Work& work) const;
    void remove(const std::string& output) const;

    Site& site_;
    const Setup& setup_;
    const Plan& plan_;
    Folder folder_;
    std::optional<Turn> turn_;
    std::unique_ptr<Records> records_;

    std::mutex mutex_;
    std::map<std::string, std::string> unplanned_;  ///< The item that wrote each output that the plan didn't name.
};

}  // namespace tw
