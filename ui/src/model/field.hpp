#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/tool/tool.hpp>
#include <tickwork/ui/settings.hpp>

namespace tw::ui {

/// One setting of a form, as the user has typed it.
struct Field {
    enum class Part { folders, options, selection, run };

    Parameter parameter;
    Part part = Part::options;
    std::string text;   ///< Empty is the default, and a flag is "true" or "false".
    std::string error;  ///< Why the text is not valid.

    /// Unset if the text is empty. Throws `UsageError`.
    [[nodiscard]] Value value() const;
    /// Whether it is Include or Exclude.
    [[nodiscard]] bool is_filter() const { return part == Part::selection && parameter.type == Parameter::Type::list; }
    /// What an empty text stands for.
    [[nodiscard]] std::string hint() const;
};

[[nodiscard]] Field field_of(Field::Part part, Parameter::Type type, const char* name, const char* help);
/// Include, Exclude and, for a tool that can have it, Rename.
[[nodiscard]] std::vector<Field> file_fields(const Tool& tool);

/// Calls `read` for each field, and makes a `UsageError` its error. If none has one, it calls `validate` for the whole,
/// and gives the message of any `UsageError` from that.
[[nodiscard]] std::string check_fields(std::span<Field> fields, const std::function<void(const Field&)>& read,
                                       const std::function<void()>& validate);
[[nodiscard]] bool has_mistake(std::span<const Field> fields);

/// Fills the fields with what their form last held. Paths and filters hold only in the same project.
void recall(std::span<Field> fields, const Settings& settings, const std::string& form, const std::string& project);
void remember(std::span<const Field> fields, Settings& settings, const std::string& form, const std::string& project);

/// Splits at spaces. Quotes of either kind keep spaces in a word, and nothing else is special. Throws `UsageError`.
[[nodiscard]] std::vector<std::string> words_of(std::string_view text);
/// What to type for this value.
[[nodiscard]] std::string text_of(const Value& value);

}  // namespace tw::ui
