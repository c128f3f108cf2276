#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/field.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// The form of one of the recipe's steps or overrides. Each field is a key, and an empty one is left out of the file.
class StepForm {
public:
    StepForm(Workspace& workspace, StepFormRequest start);

    /// Call `edited` after changing a field's text.
    [[nodiscard]] std::vector<Field>& fields() { return fields_; }
    void edited();
    /// Takes in what has changed in the recipe, except in the fields that the user has changed. Call it in each frame.
    void follow();

    [[nodiscard]] const RecipeTable& table() const { return table_; }
    [[nodiscard]] bool is_override() const { return table_.override_index.has_value(); }
    /// Whether it has been taken out of the recipe, and the form holds nothing that the user would miss.
    [[nodiscard]] bool has_gone() const { return has_gone_; }
    /// Whether it is not in the recipe yet.
    [[nodiscard]] bool is_new() const { return is_new_; }
    [[nodiscard]] bool has_changes() const { return is_new_ || keys_ != table_.keys(); }
    [[nodiscard]] bool is_valid() const { return problem_.empty() && !has_mistake(fields_) && conflict_.empty(); }
    /// Says what was changed both here and in the file, until the user has chosen. Otherwise it is empty.
    [[nodiscard]] const std::string& conflict() const { return conflict_; }
    void keep_own_changes() { conflict_.clear(); }
    /// What is wrong with the whole, where no one field is.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// What the user should know before saving, such as that a later override wins. It may be empty.
    [[nodiscard]] const std::string& caution() const { return caution_; }
    /// Whether any field differs from what the form began with.
    [[nodiscard]] bool is_touched() const;
    /// Whether that asks for this same form.
    [[nodiscard]] bool is_for(const StepFormRequest& request) const;
    /// What an empty field stands for.
    [[nodiscard]] std::string hint(const Field& field) const;

    /// What the fields set.
    [[nodiscard]] const Values& keys() const { return keys_; }
    /// The step as it would be once saved, in `profile`. A field with an error counts as empty.
    [[nodiscard]] const BatchRequest& request() const { return request_; }
    /// The chosen one, unless the override is only for others.
    [[nodiscard]] const std::string& profile() const { return profile_; }
    /// For an override: a file of the step's input that it matches, if one is known.
    [[nodiscard]] const Name& example() const { return example_; }

    [[nodiscard]] RecipeChange change() const;
    /// For once that change is made.
    void saved(RecipeTable table);
    void revert();

private:
    void make_fields();
    void check();
    void follow_table();
    [[nodiscard]] std::vector<std::uint32_t> overrides_of_example() const;
    void inherit();
    [[nodiscard]] RecipeStep edited_step() const;
    /// Without an override that is only begun.
    [[nodiscard]] RecipeStep step_in_recipe() const;

    Workspace& workspace_;
    RecipeTable table_;
    bool is_new_;
    bool has_gone_ = false;
    bool was_removed_ = false;
    Name example_;
    std::size_t revision_;
    std::vector<Field> fields_;
    Values keys_;
    BatchRequest request_;
    std::string profile_;
    std::string problem_;
    std::string conflict_;
    std::string caution_;
    std::vector<std::string> titles_;  ///< Of the recipe's steps, when it last followed it.
};

/// A field as a recipe's key. A full path is made to start at the project, so that the recipe can move with it.
[[nodiscard]] Value key_of(const Field& field, const TypedPaths& paths);

/// Asks for the form of an override that the step doesn't have yet.
[[nodiscard]] StepFormRequest new_override(RecipeStep step, Override begun);

/// Where a tool's results go if nobody says, from the project. It is empty if none is open.
[[nodiscard]] std::string default_output(const Tool& tool, const std::filesystem::path& input,
                                         const Workspace& workspace);

}  // namespace tw::ui
