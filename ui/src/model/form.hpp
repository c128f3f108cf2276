#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/field.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// A tool's form as the user has typed it, and the request that this amounts to.
class Form {
public:
    /// Starts from what the tool's form last held. An `input` in `start` replaces the remembered one.
    /// With neither, the input is `folder_on_show`.
    Form(Workspace& workspace, BatchRequest start, const std::filesystem::path& folder_on_show);

    /// Call `edited` after changing a field's text.
    [[nodiscard]] std::vector<Field>& fields() { return fields_; }
    /// Checks every field, and remembers them for the next time.
    void edited();
    /// Keeps up with the recipe's profile, which its paths may name. Call it in each frame.
    void follow();
    void reset_options();
    /// Drops the selection that the form was opened on.
    void take_whole_input();

    /// A field with an error has its default in it.
    [[nodiscard]] const BatchRequest& request() const { return request_; }
    [[nodiscard]] bool is_valid() const { return valid_; }
    /// What is wrong with the request as a whole, where no one field is.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    /// What an empty field stands for.
    [[nodiscard]] std::string hint(const Field& field) const;
    /// The same as a recipe's step. It is for a valid form.
    [[nodiscard]] Values step_keys() const;

private:
    void check();
    void apply(const Field& field);
    [[nodiscard]] std::string in_profile(const std::string& text) const;
    [[nodiscard]] std::filesystem::path path_of_text(const std::string& text) const;

    Workspace& workspace_;
    std::vector<Field> fields_;
    BatchRequest request_;
    std::string profile_;
    std::string problem_;
    bool valid_ = false;
};

}  // namespace tw::ui
