#pragma once

// What the editor says about a recipe's steps, overrides and items.

#include <cstdint>
#include <string>
#include <vector>

#include "model/recipe_status.hpp"

namespace tw::ui {

/// "max-size = 4096, codec = astc".
[[nodiscard]] std::string keys_text(const Values& keys);
/// "a, b, c and 2 more".
[[nodiscard]] std::string listed(const std::vector<std::string>& words);
/// "sky/* in mobile", or "all files in mobile".
[[nodiscard]] std::string conditions_text(const Override& shown);

/// One step reads the outputs of another. Both are places in the recipe.
struct Feed {
    std::size_t writer = 0;
    std::size_t reader = 0;
    std::size_t lane = 0;  ///< Feeds that overlap in a list share one only if they have the same writer.
};

[[nodiscard]] std::vector<Feed> feeds_of(std::span<const RecipeStatus::Step> steps);

struct StateWords {
    enum class Tone : std::uint8_t { plain, good, pending, bad, busy };

    std::string word;  ///< "3 stale".
    Tone tone = Tone::plain;
    std::string cause;
};

[[nodiscard]] StateWords state_of(const BatchRequest& request, const RecipeStatus::Step& step);
[[nodiscard]] StateWords state_of(const RecipeStatus::Step& step, const ItemState& item);

/// A key that has a value for one item, and the table that gives it.
struct Setting {
    std::string key;
    Value value;
    std::optional<std::size_t> override_index;  ///< Among the recipe step's.
};

/// Those that the recipe sets, in the order of the tool's form. `step` is the one that `status` is of.
[[nodiscard]] std::vector<Setting> settings_of(const RecipeStep& step, const std::string& profile,
                                               const StepStatus& status, const ItemState& item);

/// The place among a recipe step's overrides of one among its request's.
[[nodiscard]] std::size_t place_in_recipe(const RecipeStep& step, const std::string& profile, std::size_t place);

}  // namespace tw::ui
