#pragma once

#include <any>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <tickwork/tool/detail/binding.hpp>
#include <tickwork/tool/item.hpp>
#include <tickwork/tool/parameter.hpp>
#include <tickwork/tool/survey.hpp>

namespace tw {

class Batch;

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
};

/// An item to be, for a tool that makes one from several files.
struct PlannedItem {
    std::string name;                  ///< Its `input` in the report.
    std::vector<std::string> inputs;   ///< Relative to IN.
    std::vector<std::string> outputs;  ///< Relative to OUT: those known beforehand. It may write more.
    std::string problem;               ///< If not empty, the item fails with this cause and never runs.
    /// No further file could belong to it. Otherwise it counts as made from all of IN, and fails if part can't be read.
    bool is_complete = false;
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
};

/// A pointer to a tool. It keeps a registry's tool alive after that is removed; any other must outlive it.
class ToolRef {
public:
    ToolRef(const Tool* tool = nullptr)
        : tool_(tool), owner_(tool == nullptr ? nullptr : tool->weak_from_this().lock()) {}

    operator const Tool*() const { return tool_; }
    const Tool* operator->() const { return tool_; }

private:
    const Tool* tool_;
    std::shared_ptr<const Tool> owner_;
};

/// A value for each parameter, in their order, with defaults filled in. Throws `UsageError`.
[[nodiscard]] std::vector<Value> complete(std::span<const Parameter> parameters, const Values& given);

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
    ToolOf& option(std::string name, T Options::* member, About about) {
        setters_.push_back(
            [name, member](Options& options, const Value& value) { detail::assign(options.*member, value, name); });
        tool_.add({std::move(name), detail::type_of<T>(), std::move(about), detail::to_value(defaults_.*member)});
        return *this;
    }

    /// One of a few named values, usually of an enum.
    template <class T>
    ToolOf& choice(std::string name, T Options::* member,
                   std::vector<std::pair<std::string, std::type_identity_t<T>>> choices, About about) {
        Parameter parameter{std::move(name), Parameter::Type::choice, std::move(about)};
        for (const auto& [word, meaning] : choices) {
            parameter.choices.push_back(word);
            if (meaning == defaults_.*member) parameter.fallback = word;
        }
        tool_.add(std::move(parameter));
        setters_.push_back([member, choices = std::move(choices)](Options& options, const Value& value) {
            for (const auto& [word, meaning] : choices) {
                if (word == to_string(value)) options.*member = meaning;
            }
        });
        return *this;
    }

    /// Checks the options against each other, before anything runs. It throws `UsageError`.
    ToolOf& check(std::function<void(const Options&)> check) {
        check_ = std::move(check);
        return *this;
    }

    /// Each input gives its mirror under OUT, with this extension. A tool with neither this nor `plan` writes nothing,
    /// takes no OUT and is never cached.
    ToolOf& output(std::string extension) {
        return output([extension = std::move(extension)](const Options&) { return extension; });
    }
    ToolOf& output(std::function<std::string(const Options&)> extension) {
        return output([of = std::move(extension)](const Options& options, const std::string&) { return of(options); });
    }
    ToolOf& output(std::function<std::string(const Options&, const std::string& input)> extension) {
        tool_.writes = true;
        tool_.output_extension = untyped(std::move(extension));
        return *this;
    }

    /// In place of `output`: makes the items from the sorted list of inputs. It runs on a worker.
    ToolOf& plan(std::function<std::vector<PlannedItem>(const Options&, std::span<const std::string> inputs)> plan) {
        tool_.writes = true;
        tool_.plan = untyped(std::move(plan));
        return *this;
    }

    /// Estimates an item's peak memory in bytes, on a worker; items wait until theirs is free. A throw fails the item.
    ToolOf& memory(std::function<std::uint64_t(const Options&, std::span<const std::filesystem::path> inputs)> bytes) {
        tool_.memory = untyped(std::move(bytes));
        return *this;
    }

    /// Declares what `Item::survey` gives.
    ToolOf& survey(SurveyInfo survey) {
        tool_.survey = std::move(survey);
        return *this;
    }

    /// Runs after the last item, to compare the results and to add findings and totals to the batch.
    ToolOf& conclude(std::function<Task<>(Batch&, const Options&)> conclude) {
        tool_.conclude = untyped_task(std::move(conclude));
        return *this;
    }

    /// Gives the coroutine for one item, and completes the tool.
    [[nodiscard]] Tool each(std::function<Task<>(Item&, const Options&)> process) {
        tool_.process = untyped_task(std::move(process));
        tool_.make_options = [parameters = tool_.parameters, setters = setters_, check = check_](const Values& given) {
            const std::vector<Value> values = complete(parameters, given);
            Options options{};
            for (std::size_t index = 0; index < values.size(); ++index) setters[index](options, values[index]);
            if (check) check(options);
            return std::any(std::move(options));
        };
        return std::move(tool_);
    }

private:
    template <class Result, class Argument>
    static auto untyped(std::function<Result(const Options&, Argument)> hook) {
        return [hook = std::move(hook)](const std::any& options, Argument argument) {
            return hook(std::any_cast<const Options&>(options), argument);
        };
    }
    template <class Subject>
    static auto untyped_task(std::function<Task<>(Subject&, const Options&)> hook) {
        return [hook = std::move(hook)](const std::any& options, Subject& subject) {
            return hook(subject, std::any_cast<const Options&>(options));
        };
    }

    Tool tool_;
    Options defaults_{};
    std::vector<std::function<void(Options&, const Value&)>> setters_;  ///< One for each parameter.
    std::function<void(const Options&)> check_;
};

/// The tools of one host. Menus, forms, subcommands and recipes all read it. A copy shares the tools, so give one to a
/// worker.
class Registry {
public:
    /// Throws `std::logic_error` if the name is taken.
    void add(Tool tool);
    /// Requests and batches keep the tool that they have.
    void remove(std::string_view name);
    /// Null if there is none.
    [[nodiscard]] const Tool* find(std::string_view name) const;
    [[nodiscard]] auto tools() const {
        return tools_ | std::views::transform([](const auto& tool) -> const Tool& { return *tool; });
    }
    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::vector<std::shared_ptr<const Tool>> tools_;
};

}  // namespace tw
