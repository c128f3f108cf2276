#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "records/output_folder.hpp"

namespace tw {

/// The output folders of one build: those of its steps, and those that its recipe wrote to before.
/// While it has them, no other run writes in them, or in a folder inside or above one. Every member blocks.
class OutputFolders {
public:
    enum class Use : std::uint8_t {
        write,
        read,
        remember,  ///< Another profile's, which is neither taken nor former.
    };

    struct Wanted {
        std::filesystem::path given;  ///< As the step has it, in full.
        Name real;
        Use use = Use::read;
    };

    /// `recipe` is a full path, or empty.
    OutputFolders(std::vector<Wanted> wanted, std::filesystem::path recipe);

    /// Takes them all, or else gives the one that another run is in the way of.
    [[nodiscard]] std::optional<Name> try_lock();
    /// Takes none. Those that `held` lacks read copies of their records, so they can't be written in.
    void look_on(std::span<const std::shared_ptr<OutputFolder>> held);

    /// These are for when it has them.
    [[nodiscard]] std::span<const std::shared_ptr<OutputFolder>> all() const { return folders_; }
    [[nodiscard]] std::shared_ptr<OutputFolder> find(const Name& real) const;
    /// Whether the recipe wrote there once, and no step does now.
    [[nodiscard]] bool is_former(const Name& real) const { return former_.contains(real); }
    /// Notes the folders beside the recipe, so that a later build finds the outputs of a step that has gone.
    void remember() const;
    /// For a former folder that no longer holds outputs of the recipe's.
    void forget(OutputFolder& folder, bool has_other_records);

private:
    struct Locks;

    /// Adds the former folders, and gives all that the build needs.
    [[nodiscard]] std::set<Name> gather();

    std::vector<Wanted> wanted_;  ///< The former ones last.
    std::filesystem::path recipe_;
    std::set<Name> former_;
    std::vector<std::shared_ptr<OutputFolder>> folders_;
};

}  // namespace tw
