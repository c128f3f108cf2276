#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/tool/catalog.hpp>
#include <tickwork/tool/options_of.hpp>

namespace tw {

class CommandContext;

enum class SelectionUse : std::uint8_t {
    optional,
    required,  ///< It doesn't run with nothing selected.
    none,      ///< It isn't in the right-click menu, and its subcommand takes no files.
};

struct CommandInfo {
    std::string name;  ///< The subcommand: "retarget".
    std::string menu;  ///< Its path under Tools: "Materials/Retarget".
    std::string help;
    std::string shortcut;  ///< "Ctrl+Shift+M", "Alt+F5".
    /// The selected files that it takes, by lower-case extension with the dot. Empty is every file.
    std::vector<std::string> extensions;
    SelectionUse selection = SelectionUse::optional;
    bool is_script = false;
};

/// An editor script that is no file-to-file tool: a coroutine behind a menu item. Make one with `CommandOf`.
struct Command : std::enable_shared_from_this<Command> {
    CommandInfo info;
    std::vector<Parameter> parameters;
    /// Makes the command's own options struct. Throws `UsageError`.
    std::function<std::any(const Values&)> make_options;
    std::function<Task<>(const std::any&, CommandContext&)> body;

    /// Throws `std::logic_error` if the name is taken, by this command or by a flag that every command has.
    void add(Parameter parameter);
    [[nodiscard]] bool takes_name(std::string_view name) const;
    /// The last part of its menu path.
    [[nodiscard]] std::string_view title() const;

    /// Whether the host has a subcommand of this name.
    [[nodiscard]] static bool is_reserved(std::string_view name);
};

using CommandRef = CatalogRef<Command>;
using Commands = Catalog<Command>;

/// Declares a command whose settings are the members of `Options`. `OptionsOf` has `option`, `choice` and `check`.
/// It has a form only if it has options.
///
///     tw::CommandOf<Options>({.name = "retarget", .menu = "Materials/Retarget", .help = "..."})
///         .option("old", &Options::old, {.help = "The path to replace.", .required = true})
///         .run(retarget);
template <class Options = NoOptions>
class CommandOf : public OptionsOf<CommandOf<Options>, Command, Options> {
public:
    explicit CommandOf(CommandInfo info) { this->declared_.info = std::move(info); }

    /// Gives the coroutine, and completes the command.
    [[nodiscard]] Command run(std::function<Task<>(CommandContext&, const Options&)> body) {
        this->declared_.body = this->untyped_task(std::move(body));
        return this->finish();
    }
    [[nodiscard]] Command run(std::function<Task<>(CommandContext&)> body) {
        return run([body = std::move(body)](CommandContext& context, const Options&) { return body(context); });
    }
};

/// One run of a command: a command line, a form, or a click on its menu item.
struct CommandRequest {
    CommandRef command;
    std::filesystem::path project;  ///< In full.
    std::vector<Name> selection;    ///< The full names of files and folders.
    Values values;
    bool yes = false;      ///< Its edits and confirmations get a yes unasked.
    bool dry_run = false;  ///< Its edits are shown and not applied, and the tools that it starts change nothing.
};

/// Throws `UsageError` for a wrong request, without touching the disk.
void validate(const CommandRequest& request);

/// The request as a line that a POSIX shell runs.
[[nodiscard]] std::string command_line(const CommandRequest& request, std::string_view program = "tickwork");

}  // namespace tw
