#pragma once

#include <any>
#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/name.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {

/// The flags that every run takes.
struct RunOptions {
    bool force = false;
    bool overwrite = false;
    bool dry_run = false;
    bool prune = false;

    [[nodiscard]] bool operator==(const RunOptions&) const = default;
};

struct RunFlag {
    const char* name;  ///< Without its dashes.
    bool RunOptions::* member;
    const char* help;
};

/// Command lines and forms are made from this list.
inline constexpr auto run_flags = std::to_array<RunFlag>({
    {"force", &RunOptions::force, "Rebuilds even what is fresh."},
    {"overwrite", &RunOptions::overwrite, "Replaces files that Tickwork didn't write, or that were edited since."},
    {"dry-run", &RunOptions::dry_run, "Says what would be built, and changes nothing."},
    {"prune", &RunOptions::prune, "Removes unedited outputs that are no longer made."},
});

/// In `BatchRequest::rename`, this stands for the name that the output would have had.
inline constexpr std::string_view name_mark = "{name}";

/// Other settings for a step, where all its conditions hold.
struct Override {
    std::vector<std::string> profiles;  ///< If empty, every profile.
    std::vector<std::string> files;     ///< Globs, as in `include`. If empty, every file.
    Values keys;                        ///< As `BatchRequest::set` takes them.
    std::uint32_t line = 0;             ///< In its recipe.

    [[nodiscard]] bool operator==(const Override&) const = default;
};

/// Whether it is `input`, `output`, `include` or `exclude`, which can't differ from file to file.
[[nodiscard]] bool is_key_of_whole_step(std::string_view key);

/// A tool, its settings and its files: one command line, one form, or one step of a recipe.
struct BatchRequest {
    ToolRef tool;
    std::string name;  ///< For its row. If empty, the tool's title.
    std::filesystem::path input;
    std::filesystem::path output;
    Values values;
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    /// A selection. If not empty, IN counts as holding just these files and folders.
    std::vector<Name> only;
    RunOptions run;
    /// What relative paths in the values start from, and where programs run. If empty, the current folder.
    std::filesystem::path working_folder;
    /// Each output's file name, without its extension, such as "T_{name}". If empty, it is the input's.
    std::string rename;
    bool enabled = true;
    /// Those of one profile. Later ones win.
    std::vector<Override> overrides;

    [[nodiscard]] bool operator==(const BatchRequest&) const = default;
    /// `name`, or else the tool's title.
    [[nodiscard]] std::string title() const;
    /// The tool's own options struct, with each path in full. Throws `UsageError`.
    [[nodiscard]] std::any make_options() const;

    /// Takes the keys of a recipe's step: the tool's options, or else members. Throws `UsageError`.
    void set(const Values& keys);
    /// The request for one file, with no overrides left: those for every file are applied, and those at these places.
    [[nodiscard]] BatchRequest with_overrides(const std::vector<std::uint32_t>& matched = {}) const;
    /// Whether it may build any file, once its overrides are applied.
    [[nodiscard]] bool is_enabled() const;
};

/// A step to run, out of those that a build plans.
struct StepChoice {
    std::string title;
    /// A retry. If not empty, only these items run, and those with an input that is, or is under, one of these.
    std::vector<Name> items;
};

/// Steps that are planned together.
struct BuildRequest {
    /// Its steps are read as the build begins. The outputs are then this recipe's, which `prune` goes by.
    std::filesystem::path recipe;
    std::vector<BatchRequest> steps;  ///< Only if there is no recipe.
    RunOptions run;                   ///< For every step, in place of its own.
    std::vector<StepChoice> chosen;   ///< If empty, every step runs.
    bool with_readers = false;        ///< The steps that read a chosen one's outputs run too.
    std::string profile;              ///< One of the recipe's. If empty, its first.
};

/// What a batch has to say of its input as a whole, such as files that it passed over.
struct BatchNote {
    std::string text;
    bool is_warning = false;  ///< The request is likely to be mistaken.
};

/// Throws `UsageError` for a wrong request, without touching the disk. Cheap enough to call as the user types.
void validate(const BatchRequest& request);

/// Throws `UsageError` unless `rename` may be this.
void check_rename(std::string_view pattern);

/// The request as a line that a POSIX shell runs. It leaves out the overrides that name files.
[[nodiscard]] std::string command_line(const BatchRequest& request, std::string_view program = "tickwork");

/// A path as people type it, where `~` is `home`. Throws `UsageError` for one that would only make an oddly named
/// folder here: another system's drive, or a shell's variable.
[[nodiscard]] std::filesystem::path parse_path(std::string_view text, const std::filesystem::path& home);
/// The text that `parse_path` reads back as this path.
[[nodiscard]] std::string path_text(const std::filesystem::path& path);

}  // namespace tw
