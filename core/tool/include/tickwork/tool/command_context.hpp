#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/tool/batch.hpp>
#include <tickwork/tool/command_result.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw {

/// What a command's coroutine sees and does. That runs on the UI thread, so it only directs the work: what blocks, as
/// an `Edit` does, goes in `for_each_file` or `with_work`. A relative path starts at the project.
/// Members that return a task belong to the coroutine, and `note` and `add` may be called from a worker too.
class CommandContext {
public:
    using Files = std::span<const std::filesystem::path>;

    struct State;
    explicit CommandContext(State& state) : state_(state) {}

    [[nodiscard]] const std::filesystem::path& project() const;
    /// It has the selection as the user made it, folders included.
    [[nodiscard]] const CommandRequest& request() const;

    // These two give full paths, sorted, which last as long as the command. In folders they pass over hidden files and
    // the outputs of builds, and they throw `FileError` if one can't be read.

    /// The selected files that the command takes, and those in selected folders. It is empty only if nothing is
    /// selected: for a selection with no such file, it throws `UsageError`.
    Task<Files> selection();
    /// The project's files that match a glob, as `--include` takes it.
    Task<Files> files(std::string glob = "**");

    /// Calls `function` for each file, on all the workers at once, under a progress bar. An exception ends it.
    template <std::invocable<const std::filesystem::path&> F>
    Task<> for_each_file(Files files, F function) {
        using Result = std::invoke_result_t<F&, const std::filesystem::path&>;
        static_assert(
            !requires { typename Result::promise_type; },
            "for_each_file runs a plain function on workers: for a coroutine, use tw::for_each");
        return visit_files(files, std::move(function));
    }

    /// Begins an edit, which lasts as long as the command. End it with `apply` or `drop`.
    [[nodiscard]] Edit& edit(std::string title);
    /// Shows the edit's changes, and applies them on a yes. Gives false if they were declined, or in a dry run.
    /// Throws `FileError` if it can't be applied, and then nothing has changed.
    Task<bool> apply(Edit& edit);
    void drop(Edit& edit);

    /// Asks for a yes or a no. A terminal takes no, unless it has `--yes`. For other choices there is `tw::ask`.
    Task<bool> confirm(std::string question);
    /// Tells the user something: a line in a terminal, and in the editor's Results.
    void note(std::string text);
    /// A finding leads to its file. With an error among them, the command fails once its coroutine has ended.
    void add(const std::filesystem::path& file, Finding finding);
    /// Selects a file or a folder in the Assets pane. A terminal does nothing.
    void reveal(const std::filesystem::path& path);

    /// Runs one of the host's tools, and gives its results. Items that failed are in those, and throw nothing.
    Task<std::shared_ptr<Batch>> run(std::string tool, std::filesystem::path input, std::filesystem::path output = {},
                                     Values values = {});
    /// As above, for a request whose tool may come from `tool`.
    Task<std::shared_ptr<Batch>> run(BatchRequest request);
    /// Throws `UsageError` if the host has none of that name.
    Task<ToolRef> tool(std::string name) const;

private:
    Task<> visit_files(Files files, std::function<void(const std::filesystem::path&)> function);

    State& state_;
};

}  // namespace tw
