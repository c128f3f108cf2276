#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/batch.hpp>

#include "records/record.hpp"

namespace tw {

/// Where a request's files really are: full paths without links.
struct Places {
    std::filesystem::path input;
    std::filesystem::path input_folder;  ///< `input`, or the folder that holds it if it is a file.
    std::filesystem::path output;        ///< Empty for a tool that writes nothing.
    std::filesystem::path working_folder;
    std::vector<std::filesystem::path> ignored;  ///< Output folders that the scan leaves out.

    [[nodiscard]] bool is_one_file() const { return input != input_folder; }
    /// Whether a real path is the input or lies where the scan looks.
    [[nodiscard]] bool is_input(const std::filesystem::path& path) const;
};

/// It uses the disk, but nothing needs to exist.
[[nodiscard]] Places locate(const BatchRequest& request);
/// Throws `UsageError` if the input is missing, or the two can't be what they are meant to be.
void check_places(const BatchRequest& request, const Places& places);

[[nodiscard]] Setup setup_of(const BatchRequest& request, const Places& places);

/// Names that differ only in letter case have one claim.
[[nodiscard]] std::uint64_t claim_of(std::string_view name);

struct Plan {
    std::vector<PlannedItem> items;     ///< By name.
    std::vector<std::uint64_t> claims;  ///< Sorted: each planned output, record key and item without outputs.

    [[nodiscard]] bool has_claim(std::string_view name) const;
};

/// Scans the input and makes the items. Those that can't run, such as two with one output, have a `problem`.
[[nodiscard]] Plan make_plan(const BatchRequest& request, const std::any& options, const Places& places,
                             const Setup& setup, Work& work);

/// The input's name with this extension in place of its own.
[[nodiscard]] std::string mirror_name(std::string_view input, std::string_view extension);
/// Whether a name stays inside OUT and out of its records.
[[nodiscard]] bool is_output_name(std::string_view name);
/// An item is known by its first output, so that its record holds wherever its input moves.
[[nodiscard]] std::string record_key(const PlannedItem& item, const Setup& setup);

}  // namespace tw
