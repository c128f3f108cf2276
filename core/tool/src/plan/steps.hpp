#pragma once

// The steps and items of a plan, as data, and how the steps stand to each other.

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "plan/settings.hpp"
#include "records/output_folder.hpp"
#include "scan/scan.hpp"

namespace tw {

/// Where a request's files really are: full names without links.
struct BatchPaths {
    Name input;
    Name input_folder;  ///< `input`, or the folder that holds it if it is a file.
    Name output;        ///< Empty for a tool that writes nothing.
    Name working_folder;
    Name given_folder;  ///< `input_folder` by way of the links that the request names, or else empty.

    [[nodiscard]] bool is_one_file() const { return input != input_folder; }
    [[nodiscard]] bool input_holds_output() const { return !output.empty() && output.is_within(input); }
};

/// It uses the disk, but nothing needs to exist. Throws `UsageError` if the two can't be what they are meant to be.
[[nodiscard]] BatchPaths locate(const BatchRequest& request);
/// Throws `UsageError` if the input is missing.
void check_input(const BatchRequest& request);

struct ItemId {
    std::uint32_t step = 0;
    std::uint32_t item = 0;

    [[nodiscard]] auto operator<=>(const ItemId&) const = default;
};

struct PlanItem {
    Name name;
    std::vector<Name> inputs;
    std::vector<Name> outputs;  ///< Those known beforehand.
    const ItemSettings* settings = nullptr;
    std::string problem;  ///< If it or `clash` is not empty, the item fails with that cause and never runs.
    std::string clash;
    std::optional<std::uint32_t> later_owner;  ///< A later step that makes the same files from the same inputs.
    bool is_open_ended = false;                ///< It may well write more than its planned outputs.
    std::string stem;                          ///< As in `PlannedItem`.
};

/// What became of an item in this build.
struct Outcome {
    enum class Kind : std::uint8_t { unknown, fresh, to_build, made };

    Kind kind = Kind::unknown;
    std::vector<Name> outputs;  ///< For `made`. A skipped item has made none.
};

/// An input that another step makes.
struct MadeInput {
    Name name;
    std::uint32_t step = 0;
    std::optional<std::uint32_t> item;  ///< None if its source can't be read just now.
    bool has_run = false;               ///< That step had ended when this one started.
};

struct PlanStep {
    BatchRequest request;
    BatchPaths paths;
    std::exception_ptr error;  ///< Why it can't run.
    std::shared_ptr<OutputFolder> output;
    std::optional<Selection> selection;
    Scan scan;
    std::vector<std::uint32_t> sources;  ///< The steps whose outputs it reads.
    bool is_planned = false;

    // Planning makes these anew whenever a source turns out to make other files than was expected.
    std::optional<SettingsTable> settings;
    bool has_planned_items = false;      ///< `ToolOf::plan_if` made some, so an item may need other files than its own.
    std::size_t twins_before = 0;        ///< Earlier steps with its tool and its folders.
    std::vector<MadeInput> made_inputs;  ///< By name.
    std::vector<PlanItem> items;         ///< By name.
    std::vector<Name> kept_outputs;      ///< Made from the parts of IN that can't be read.
    std::vector<Name> unknown_outputs;   ///< The mirrors of those parts that it has no record of.
    std::vector<PlanItem> disabled;      ///< The inputs that overrides leave out, with their settings.
    std::vector<Gap> inherited_gaps;
    std::vector<BatchNote> notes;

    // The build sets these before any step starts.
    bool is_due = false;
    std::set<Name> retried;  ///< If not empty, only these items run, and those with an input within one.

    bool has_started = false;
    bool has_ended = false;
    std::vector<Outcome> outcomes;  ///< One for each item. They belong to the step's run until it has ended.

    /// Its tool and its input folder. A step that can't run has neither.
    [[nodiscard]] const Setup& origin() const;
    /// An item is known by its first output, so that its record holds wherever its input moves.
    [[nodiscard]] Name key_of(const PlanItem& item) const;
    /// The files that the item makes, as far as is known: those of this build, or else of its last, or else its
    /// planned.
    [[nodiscard]] std::vector<Name> expected_outputs(std::size_t index) const;
    [[nodiscard]] bool runs(const PlanItem& item) const;
    [[nodiscard]] bool reads(std::size_t step) const;
};

/// Numbers the steps that would share a title: "Cook textures: art (2)".
void make_titles_distinct(std::vector<BatchRequest>& steps);

/// Has each scan leave out the output folders that it must not read. Call it before the scans.
void leave_out_outputs(std::span<PlanStep> steps);

/// Sets each step's `sources` from the scans and from the paths in its settings, and gives groups of steps that read
/// only from earlier groups. Throws `UsageError` for steps that read each other's outputs in a circle.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> order_steps(std::span<PlanStep> steps);

}  // namespace tw
