#pragma once

// The changes that the editor makes to a recipe. Each is given the file as it is on disk by then, and finds its step
// there by what the user saw, so that it keeps whatever was changed outside meanwhile or else throws `UsageError`.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <tickwork/tool/recipe.hpp>
#include <tickwork/tool/recipe_text.hpp>

namespace tw::ui {

/// A recipe in the middle of a change.
struct RecipeDraft {
    RecipeText text;
    std::filesystem::path file;
    Registry tools;
    /// The table that the change was about, where it is now.
    std::optional<RecipeText::Place> subject;

    /// Throws `UsageError` if the text has a mistake.
    [[nodiscard]] Recipe read() const { return parse_recipe(text.text(), file, tools); }
};

struct RecipeChange {
    std::string title;  ///< For Undo.
    std::function<void(RecipeDraft&)> make;
};

/// A step or one of its overrides, as it was shown.
struct RecipeTable {
    RecipeStep step;
    std::optional<std::size_t> override_index;

    /// An override's has its `profile` and `files` too.
    [[nodiscard]] Values keys() const;
    /// "Textures", or "an override of Textures".
    [[nodiscard]] std::string title() const;
};

/// That table as the recipe now has it, if it still does.
[[nodiscard]] std::optional<RecipeTable> find_table(const Recipe& recipe, const RecipeTable& shown);

/// Unset if there is none.
[[nodiscard]] Value value_in(const Values& keys, const std::string& key);

/// The inverse of `RecipeTable::keys`.
[[nodiscard]] Override override_of(Values keys);

/// The last override that has a say in whether the step runs in that profile, if any has.
[[nodiscard]] std::optional<std::size_t> deciding_override(const RecipeStep& step, const std::string& profile);

[[nodiscard]] RecipeChange add_step(const ToolRef& tool, Values keys);
[[nodiscard]] RecipeChange add_override(RecipeStep step, Values keys);
/// Writes only the keys that differ from the table's.
[[nodiscard]] RecipeChange set_keys(RecipeTable table, Values keys);
/// In one profile or, with none named, wherever no override says otherwise.
[[nodiscard]] RecipeChange set_enabled(RecipeStep step, bool enabled, std::string profile);
[[nodiscard]] RecipeChange duplicate_step(RecipeStep step);
[[nodiscard]] RecipeChange move_table(RecipeTable table, bool is_down);
[[nodiscard]] RecipeChange remove_table(RecipeTable table);

[[nodiscard]] RecipeChange add_profile(std::string name);
[[nodiscard]] RecipeChange make_default_profile(std::string name);
/// An empty new name removes it, with the overrides that are for it alone.
[[nodiscard]] RecipeChange rename_profile(std::string name, std::string new_name);

}  // namespace tw::ui
