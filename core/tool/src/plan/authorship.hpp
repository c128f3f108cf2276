#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "plan/steps.hpp"

namespace tw {

/// Tells from a record whether its outputs are this build's to replace, and to remove once no step makes them.
/// Any worker may call any member.
class Authorship {
public:
    /// `recipe` is a full path, or empty for a tool that is run alone.
    Authorship(const std::filesystem::path& recipe, std::span<const PlanStep> steps);

    /// Adds this recipe to those that make the record's outputs. Returns whether that changed it.
    bool sign(const OutputFolder& folder, Record& record) const;
    /// Takes this recipe off a record that another still makes. Returns whether that changed it.
    bool leave_to_others(const OutputFolder& folder, Record& record) const;

    /// Whether this recipe made the outputs, and no other does.
    [[nodiscard]] bool is_the_recipes(OutputFolder& folder, const Record& record) const;
    /// Whether they are the recipe's, or a step's tool made them from that step's folder: out of inputs that it would
    /// take and that have gone, or for an item that has since stopped writing them.
    [[nodiscard]] bool is_the_builds(OutputFolder& folder, const Record& record) const;

private:
    [[nodiscard]] const std::string& name_in(const OutputFolder& folder) const;
    [[nodiscard]] bool has_other_recipe(const OutputFolder& folder, const Record& record) const;

    std::filesystem::path recipe_;  ///< Real.
    std::span<const PlanStep> steps_;
    mutable std::mutex mutex_;
    mutable std::map<const OutputFolder*, std::string> names_;
};

}  // namespace tw
