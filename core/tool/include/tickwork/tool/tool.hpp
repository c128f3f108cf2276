#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/tool/catalog.hpp>
#include <tickwork/tool/item.hpp>
#include <tickwork/tool/options_of.hpp>
#include <tickwork/tool/survey.hpp>

namespace tw {

class Batch;

/// Where a script's tool comes from.
struct ScriptOrigin {
    std::filesystem::path project;
    std::vector<Name> sources;  ///< Its folder, its file and those that it read. A watch follows them.
};

struct ToolInfo {
    std::string name;  ///< The subcommand, and the `tool` of a recipe step: "convert-images".
    std::string menu;  ///< Its path under Tools: "Images/Convert images".
    std::string help;
    /// The files it takes, by lower-case extension with the dot. Empty is every file.
    std::vector<std::string> extensions;
    /// A change rebuilds the tool's outputs. Only a tool that names its `libraries` needs it.
    int version = 1;
    /// Its items spend their time in `run_process`, so no more of them run at once than there are workers.
    /// A batch stops if one of their inputs changes meanwhile.
    bool runs_programs = false;
    /// It does nothing but make its outputs, so a form may run it unasked, for a live preview.
    bool is_safe_to_preview = false;
    /// Empty, its outputs are rebuilt whenever the program changes. Otherwise only when `version` or this text does,
    /// which then names the version of each library that decides their bytes.
    std::string libraries;
    std::optional<ScriptOrigin> script;

    /// Whether its items hand their files to code that we can't vouch for.
    [[nodiscard]] bool runs_foreign_code() const { return runs_programs || script; }
};

/// An item to be, for a tool that makes one from several files.
struct PlannedItem {
    std::string name;                  ///< Its `input` in the report.
    std::vector<std::string> inputs;   ///< Relative to IN.
    std::vector<std::string> outputs;  ///< Relative to OUT: those known beforehand. It may write more.
    std::string problem;               ///< If not empty, the item fails with this cause and never runs.
    /// No further file could belong to it. Otherwise it counts as made from all of IN, and fails if part can't be read.
    bool is_complete = false;
    /// The start that its outputs' names share, if `rename` is to replace only that: "atlas" for "atlas-0.png".
    std::string stem;
};

/// A tool as the host sees it. Make one with `ToolOf`, whose members say what each hook is for.
struct Tool : std::enable_shared_from_this<Tool> {
    ToolInfo info;
    std::vector<Parameter> parameters;
    bool writes = false;  ///< Whether it takes an OUT.

    /// Makes the tool's own options struct, which the other hooks take. Throws `UsageError`.
    std::function<std::any(const Values&)> make_options;
    std::function<std::string(const std::any&, const std::string& input)> output_extension;
    std::function<std::vector<PlannedItem>(const std::any&, std::span<const std::string> inputs)> plan;
    std::function<bool(const std::any&)> wants_partial_plan;
    std::function<std::vector<PlannedItem>(const std::any&, std::span<const std::string> inputs)> partial_plan;
    std::function<std::uint64_t(const std::any&, std::span<const std::filesystem::path> inputs)> memory;
    std::function<Task<>(const std::any&, Item&)> process;
    std::function<Task<>(const std::any&, Batch&)> conclude;
    SurveyInfo survey;

    /// Throws `std::logic_error` if the name is taken, by this tool or by a flag that every run has.
    void add(Parameter parameter);
    /// Null if there is none.
    [[nodiscard]] const Parameter* parameter(std::string_view name) const;

    [[nodiscard]] bool takes(const std::filesystem::path& file) const;
    [[nodiscard]] bool takes_name(std::string_view name) const;
    /// The last part of its menu path.
    [[nodiscard]] std::string_view title() const;

    /// Whether the host has a subcommand of this name.
    [[nodiscard]] static bool is_reserved(std::string_view name);
};

using ToolRef = CatalogRef<Tool>;
/// The tools of one host. Menus, forms, subcommands and recipes all read it.
using Registry = Catalog<Tool>;

/// Declares a tool whose settings are the members of `Options`. `OptionsOf` has `option`, `choice` and `check`.
///
///     return tw::ToolOf<Options>({.name = "shout", .menu = "Text/Shout", .help = "...", .extensions = {".txt"}})
///         .option("marks", &Options::marks, {.help = "Exclamation marks to add.", .min = 0, .max = 9})
///         .output(".txt")
///         .each(shout);
template <class Options = NoOptions>
class ToolOf : public OptionsOf<ToolOf<Options>, Tool, Options> {
public:
    explicit ToolOf(ToolInfo info) { tool().info = std::move(info); }

    /// Each input gives its mirror under OUT, with this extension. A tool with neither this nor `plan` writes nothing,
    /// takes no OUT and is never cached.
    ToolOf& output(std::string extension) {
        return output([extension = std::move(extension)](const Options&) { return extension; });
    }
    ToolOf& output(std::function<std::string(const Options&)> extension) {
        return output([of = std::move(extension)](const Options& options, const std::string&) { return of(options); });
    }
    ToolOf& output(std::function<std::string(const Options&, const std::string& input)> extension) {
        tool().writes = true;
        tool().output_extension = untyped(std::move(extension));
        return *this;
    }

    /// In place of `output`: makes the items from the sorted list of inputs. It runs on a worker.
    ToolOf& plan(std::function<std::vector<PlannedItem>(const Options&, std::span<const std::string> inputs)> plan) {
        tool().writes = true;
        tool().plan = untyped(std::move(plan));
        return *this;
    }

    /// Beside `output`: the files whose settings have this flag get their items as from `plan`, each of them complete.
    ToolOf& plan_if(bool Options::* flag,
                    std::function<std::vector<PlannedItem>(const Options&, std::span<const std::string> inputs)> plan) {
        tool().wants_partial_plan = [flag](const std::any& options) {
            return std::any_cast<const Options&>(options).*flag;
        };
        tool().partial_plan = untyped(std::move(plan));
        return *this;
    }

    /// Estimates an item's peak memory in bytes, on a worker; items wait until theirs is free. A throw fails the item.
    ToolOf& memory(std::function<std::uint64_t(const Options&, std::span<const std::filesystem::path> inputs)> bytes) {
        tool().memory = untyped(std::move(bytes));
        return *this;
    }

    /// Declares what `Item::survey` gives.
    ToolOf& survey(SurveyInfo survey) {
        tool().survey = std::move(survey);
        return *this;
    }

    /// Runs after the last item, to compare the results and to add findings and totals to the batch.
    ToolOf& conclude(std::function<Task<>(Batch&, const Options&)> conclude) {
        tool().conclude = this->untyped_task(std::move(conclude));
        return *this;
    }

    /// Gives the coroutine for one item, and completes the tool.
    [[nodiscard]] Tool each(std::function<Task<>(Item&, const Options&)> process) {
        tool().process = this->untyped_task(std::move(process));
        return this->finish();
    }

private:
    Tool& tool() { return this->declared_; }

    template <class Result, class Argument>
    static auto untyped(std::function<Result(const Options&, Argument)> hook) {
        return [hook = std::move(hook)](const std::any& options, Argument argument) {
            return hook(std::any_cast<const Options&>(options), argument);
        };
    }
};

}  // namespace tw
