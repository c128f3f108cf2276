#pragma once

#include <any>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/tool/item.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {

class Batch;

struct ToolInfo {
    std::string name;  ///< The subcommand, and the `tool` of a recipe step: "convert-images".
    std::string menu;  ///< Its path under Tools: "Images/Convert images".
    std::string help;
    /// The files it takes, by lower-case extension with the dot. Empty is every file.
    std::vector<std::string> extensions;
    /// Raise it when the same input and settings give other bytes, so that old outputs are rebuilt.
    int version = 1;
};

/// An item to be, for a tool that makes one from several files.
struct PlannedItem {
    std::string name;                  ///< Its `input` in the report.
    std::vector<std::string> inputs;   ///< Relative to IN.
    std::vector<std::string> outputs;  ///< Relative to OUT. Empty if only the item can tell.
    std::string problem;               ///< If not empty, the item fails with this cause and never runs.
};

/// A tool as the host sees it. Make one with `ToolOf`, whose members say what each hook is for.
struct Tool {
    ToolInfo info;
    std::vector<Parameter> parameters;
    bool writes = false;  ///< Whether it takes an OUT.

    /// Makes the tool's own options struct, which the other hooks take. Throws `UsageError`.
    std::function<std::any(const Values&)> make_options;
    std::function<std::string(const std::any&, const std::string& input)> output_extension;
    std::function<std::vector<PlannedItem>(const std::any&, std::span<const std::string> inputs)> plan;
    std::function<std::uint64_t(const std::any&, std::span<const std::filesystem::path> inputs)> memory;
    std::function<Task<>(const std::any&, Item&)> process;
    std::function<Task<>(const std::any&, Batch&)> conclude;

    [[nodiscard]] bool takes(const std::filesystem::path& file) const;
    /// The last part of its menu path.
    [[nodiscard]] std::string_view title() const;
};

struct NoOptions {};

/// Declares a tool whose settings are the members of `Options`. Their initial values are the defaults.
///
///     return tw::ToolOf<Options>({.name = "shout", .menu = "Text/Shout", .help = "...", .extensions = {".txt"}})
///         .option("marks", &Options::marks, {.help = "Exclamation marks to add.", .min = 0, .max = 9})
///         .output(".txt")
///         .each(shout);
template <class Options = NoOptions>
class ToolOf {
public:
    explicit ToolOf(ToolInfo info) { tool_.info = std::move(info); }

    /// A `bool` (which must start false), a number, a `std::string`, an optional one of those, or a vector of strings.
    template <class T>
    ToolOf& option(std::string name, T Options::* member, About about);

    /// One of a few named values, usually of an enum.
    template <class T>
    ToolOf& choice(std::string name, T Options::* member,
                   std::vector<std::pair<std::string, std::type_identity_t<T>>> choices, About about);

    /// Checks the options against each other, before anything runs. It throws `UsageError`.
    ToolOf& check(std::function<void(const Options&)> check);

    /// Each input gives its mirror under OUT, with this extension. A tool with neither this nor `plan` writes nothing,
    /// takes no OUT and is never cached.
    ToolOf& output(std::string extension);
    ToolOf& output(std::function<std::string(const Options&)> extension);

    /// In place of `output`: makes the items from the sorted list of inputs. It runs on a worker.
    ToolOf& plan(std::function<std::vector<PlannedItem>(const Options&, std::span<const std::string> inputs)> plan);

    /// Estimates an item's peak memory in bytes, on a worker; items wait until theirs is free. A throw fails the item.
    ToolOf& memory(std::function<std::uint64_t(const Options&, std::span<const std::filesystem::path> inputs)> bytes);

    /// Runs after the last item, to compare the results and to add findings and totals to the batch.
    ToolOf& conclude(std::function<Task<>(Batch&, const Options&)> conclude);

    /// Gives the coroutine for one item, and completes the tool.
    [[nodiscard]] Tool each(std::function<Task<>(Item&, const Options&)> process);

private:
    Tool tool_;
};

/// The tools of one host. Menus, forms, subcommands and recipes all read it.
class Registry {
public:
    void add(Tool tool);
    /// Null if there is none. Tools stay in place as others are added.
    [[nodiscard]] const Tool* find(std::string_view name) const;
    [[nodiscard]] const std::deque<Tool>& tools() const { return tools_; }

private:
    std::deque<Tool> tools_;
};

}  // namespace tw
