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

private:
    void check();
    void apply(const Field& field);
    [[nodiscard]] std::filesystem::path default_output() const;

    Workspace& workspace_;
    std::vector<Field> fields_;
    BatchRequest request_;
    std::string problem_;
    bool valid_ = false;
};

}  // namespace tw::ui
