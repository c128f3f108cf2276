#pragma once

#include <string>
#include <vector>

#include <tickwork/tool/command.hpp>

#include "model/field.hpp"

namespace tw::ui {

/// A command's form as the user has typed it, and the request that this amounts to.
class CommandForm {
public:
    /// Starts from what the command's form last held.
    CommandForm(Settings& settings, CommandRequest start);

    /// Call `edited` after changing a field's text.
    [[nodiscard]] std::vector<Field>& fields() { return fields_; }
    /// Checks every field, and remembers them for the next time.
    void edited();
    void reset_options();
    void set_selection(std::vector<Name> selection);

    [[nodiscard]] const CommandRequest& request() const { return request_; }
    [[nodiscard]] bool is_valid() const { return is_valid_; }
    /// What is wrong with the request as a whole, where no one field is.
    [[nodiscard]] const std::string& problem() const { return problem_; }

private:
    void check();

    Settings& settings_;
    CommandRequest request_;
    std::vector<Field> fields_;
    std::string problem_;
    bool is_valid_ = false;
};

}  // namespace tw::ui
