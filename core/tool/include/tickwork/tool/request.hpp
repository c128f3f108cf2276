#pragma once

#include <any>
#include <array>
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

    [[nodiscard]] bool operator==(const BatchRequest&) const = default;
    /// `name`, or else the tool's title.
    [[nodiscard]] std::string title() const;
    /// The tool's own options struct, with each path in full. Throws `UsageError`.
    [[nodiscard]] std::any make_options() const;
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
};

/// What a batch has to say of its input as a whole, such as files that it passed over.
struct BatchNote {
    std::string text;
    bool is_warning = false;  ///< The request is likely to be mistaken.
};

/// Throws `UsageError` for a wrong request, without touching the disk. Cheap enough to call as the user types.
void validate(const BatchRequest& request);

/// The request as a line that a POSIX shell runs.
[[nodiscard]] std::string command_line(const BatchRequest& request, std::string_view program = "tickwork");

/// A path as people type it, where `~` is `home`. Throws `UsageError` for one that would only make an oddly named
/// folder here: another system's drive, or a shell's variable.
[[nodiscard]] std::filesystem::path parse_path(std::string_view text, const std::filesystem::path& home);
/// The text that `parse_path` reads back as this path.
[[nodiscard]] std::string path_text(const std::filesystem::path& path);

}  // namespace tw
