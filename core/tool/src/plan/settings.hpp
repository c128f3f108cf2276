#pragma once

// The settings of each of a step's files, once its overrides are applied.

#include <any>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <tickwork/tool/request.hpp>

#include "records/records.hpp"
#include "scan/glob.hpp"

namespace tw {

struct ItemSettings {
    std::any options;
    std::vector<std::filesystem::path> paths;  ///< What its path options name, as they were given.
    StoredSetup setup;
    std::string rename;
    bool is_enabled = true;
    std::vector<std::uint32_t> overrides;  ///< The places of the request's overrides that matched by `files`.
    std::string problem;                   ///< Why they can't be used together. Then `options` is empty.
};

/// For a request without overrides. `origin` has all of the setup but the settings. Throws `UsageError`.
[[nodiscard]] ItemSettings settings_of(const BatchRequest& request, Setup origin = {});

/// An input's output, under `rename`.
[[nodiscard]] Name mirror_of(const Name& input, std::string_view rename, std::string_view extension);
/// The name that `rename` gives any other output. Where the output's own name starts with `stem`, only that part is
/// `{name}`.
[[nodiscard]] Name renamed(const Name& output, std::string_view pattern, std::string_view stem = {});

/// Files that match the same overrides share their settings, which last as long as this does. It is for one thread.
class SettingsTable {
public:
    /// `request` must outlive it. It uses the disk. Throws `UsageError`.
    SettingsTable(const BatchRequest& request, Setup origin, const std::filesystem::path& recipe);

    /// For a file that no override names.
    [[nodiscard]] const ItemSettings& common() const { return *common_; }
    [[nodiscard]] const ItemSettings& of(const Name& file);

    /// "tickwork.toml:12", for one of the request's overrides.
    [[nodiscard]] std::string place_of(std::uint32_t override_index) const;
    /// A warning for each override with globs that have matched no file so far.
    [[nodiscard]] std::vector<BatchNote> unmatched() const;

private:
    struct Condition {
        Glob glob;
        std::uint32_t override_index = 0;
        bool has_matched = false;
    };

    const ItemSettings& settings_for(std::vector<std::uint32_t> matched);

    const BatchRequest& request_;
    Setup origin_;
    std::string recipe_;
    std::vector<Condition> conditions_;
    // The editor writes a glob for each selected file, so those without wildcards are looked up rather than tried.
    std::multimap<Glob::Subject, std::size_t> exact_;
    std::vector<std::size_t> wild_;
    std::map<std::vector<std::uint32_t>, ItemSettings> settings_;
    const ItemSettings* common_ = nullptr;
};

}  // namespace tw
