#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/script/panel.hpp>
#include <tickwork/script/stack.hpp>
#include <tickwork/tool/command.hpp>
#include <tickwork/tool/tool.hpp>

namespace tw {

inline constexpr std::string_view scripts_folder_name = "editor-scripts";

/// Something that a script declares.
struct ScriptEntry {
    enum class Kind : std::uint8_t { tool, command, panel };

    Kind kind = Kind::tool;
    std::string name;
    std::string menu;  ///< Or a panel's title.
    std::uint32_t line = 0;
    bool is_overridden = false;  ///< A script of the user's or of the project's has this name too, and goes first.
};

[[nodiscard]] std::string_view to_string(ScriptEntry::Kind kind);

struct ScriptMistake {
    std::string message;  ///< It starts with its place: "cut.py:12: ".
    StackFrame place;
    std::string traceback;
};

[[nodiscard]] ScriptMistake mistake_at(const std::filesystem::path& file, std::uint32_t line, const std::string& cause);
/// It is placed in `script` if the error names no line.
[[nodiscard]] ScriptMistake mistake_of(const ScriptError& error, const std::filesystem::path& script);

struct ScriptFile {
    /// Where two have a name in common, the later of these goes first.
    enum class Owner : std::uint8_t { standard, user, project };

    std::filesystem::path path;
    Owner owner = Owner::project;
    bool is_trusted = true;  ///< If not, none of it has run.
    std::vector<ScriptEntry> entries;
    std::vector<ScriptMistake> mistakes;
    AnyJob loading;  ///< Unfinished while its top level runs. Meanwhile the rest is that of its last version.
};

struct ScriptOptions {
    std::filesystem::path user_folder;   ///< The user's own scripts.
    std::filesystem::path cache_folder;  ///< Keeps what each script declares, so that knowing it starts no Python.
    std::string python;                  ///< The user's setting. If empty, TICKWORK_PYTHON or our own.
    /// Gets what scripts print, as whole lines, on any thread.
    std::function<void(JobId root, std::string_view lines)> log;
    /// How long a top level may run.
    std::chrono::milliseconds load_limit = std::chrono::seconds(10);
};

/// The scripts of a project, of the user and our standard ones. It keeps what they declare among a host's tools and
/// commands. It belongs to the runner's thread, which it never blocks, and no script code runs in this process.
class Scripts {
public:
    /// What it is given must outlive it.
    Scripts(Runner& runner, Registry& tools, Commands& commands, ScriptOptions options);
    Scripts(const Scripts&) = delete;
    Scripts& operator=(const Scripts&) = delete;
    /// Kills every script's process. The runner must not be updated again while a job of a script is left.
    ~Scripts();

    /// The last project's scripts go at once. An empty path is no project.
    void set_project(const std::filesystem::path& folder, bool is_trusted);

    /// Brings up to date the scripts that may declare these names, or all if there are none.
    /// Throws `UsageError` if a name is then missing because of a mistake, a lack of trust or a broken Python.
    Task<> load(std::vector<std::string> names = {});
    /// Keeps every script up to date as files are saved, and Python ready, until it is cancelled.
    Task<> follow();
    /// While it follows: loads every script again, in a new Python.
    void reload();

    [[nodiscard]] const std::vector<ScriptFile>& files() const;
    [[nodiscard]] const std::vector<std::shared_ptr<ScriptPanel>>& panels() const;
    /// Why Python doesn't start, or else empty.
    [[nodiscard]] const std::string& python_problem() const;
    [[nodiscard]] const std::filesystem::path& user_folder() const;

    /// Where the script of this job, or of one under it, is now, innermost first. Call it in each frame: it gives the
    /// last answer, and asks again four times a second.
    [[nodiscard]] std::vector<StackFrame> stack_of(const JobView& job) const;

private:
    class Library;
    std::unique_ptr<Library> library_;
};

/// Writes a new script of this kind into a folder of scripts, under a free name, and gives its path. It blocks.
std::filesystem::path create_script(const std::filesystem::path& folder, ScriptEntry::Kind kind);
/// Puts a copy of our package there, for a text editor to complete names from. Scripts never import that copy.
void add_completion(const std::filesystem::path& folder);

}  // namespace tw
