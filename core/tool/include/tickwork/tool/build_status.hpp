#pragma once

// How a recipe's outputs stand against its sources, as `Engine::follow` finds it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <tickwork/tool/request.hpp>

namespace tw {

enum class Freshness : std::uint8_t {
    fresh,
    stale,
    failed,    ///< It can't be built as things stand.
    skipped,   ///< Its tool passed over it last time, or a later step makes its outputs.
    checked,   ///< Its tool writes nothing, so every build looks at it.
    disabled,  ///< An override leaves it out.
};

struct ItemState {
    Name name;
    std::vector<Name> inputs;   ///< From the step's input folder.
    std::vector<Name> outputs;  ///< From its output folder: those last made, or else those planned.
    Freshness freshness = Freshness::stale;
    std::string reason;                    ///< Why it isn't fresh, or else the tool's notes.
    std::vector<std::uint32_t> overrides;  ///< The places of the request's overrides that match it by `files`.
    bool is_of_whole_input = false;        ///< As an atlas is.
};

struct StepStatus {
    BatchRequest request;
    std::filesystem::path input_folder;  ///< The request's input, or the folder that holds it if it is a file.
    std::string error;                   ///< Why it can't run.
    std::vector<std::string> sources;    ///< The titles of the steps whose outputs it reads.
    std::vector<BatchNote> notes;
    std::vector<ItemState> items;  ///< By name.

    [[nodiscard]] std::size_t count(Freshness freshness) const { return counts[static_cast<std::size_t>(freshness)]; }
    /// These give null if there is none. A file is a full path.
    [[nodiscard]] const ItemState* item_named(const Name& name) const;
    [[nodiscard]] const ItemState* reader_of(const std::filesystem::path& file) const;
    [[nodiscard]] const ItemState* maker_of(const std::filesystem::path& file) const;
    /// Whether it reads any file in that folder of its input.
    [[nodiscard]] bool reads_in(const Name& folder) const;

    /// Fills in the rest from `items`.
    void index();

    /// An item's place, and that of one of its files, sorted by that file's name.
    using Index = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
    Index by_input;
    Index by_output;
    std::array<std::size_t, 6> counts{};
    std::size_t first_failed = 0;  ///< Its place, if there is one.
};

struct BuildStatus {
    std::string error;                ///< Why nothing can be built.
    std::vector<StepStatus> steps;    ///< The enabled ones.
    std::vector<Name> stale_outputs;  ///< What pruning would remove, by real name, sorted.
};

}  // namespace tw
