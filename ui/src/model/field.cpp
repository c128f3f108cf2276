#include "model/field.hpp"

#include <algorithm>
#include <utility>

namespace tw::ui {

Value Field::value() const {
    if (text.empty()) return {};
    return parameter.type == Parameter::Type::list ? parameter.accept(words_of(text)) : parameter.parse(text);
}

std::string Field::hint() const {
    const std::string fallback = to_string(parameter.fallback);
    return parameter.about.required ? "required" : fallback.empty() ? "not set" : fallback;
}

std::string check_fields(std::span<Field> fields, const std::function<void(const Field&)>& read,
                         const std::function<void()>& validate) {
    const auto mistake_of = [](const auto& action) -> std::string {
        try {
            action();
            return {};
        } catch (const UsageError& mistake) {
            return mistake.what();
        }
    };
    for (Field& field : fields) field.error = mistake_of([&] { read(field); });
    return has_mistake(fields) ? "" : mistake_of(validate);
}

bool has_mistake(std::span<const Field> fields) {
    return std::ranges::any_of(fields, [](const Field& field) { return !field.error.empty(); });
}

void recall(std::span<Field> fields, const Settings& settings, const std::string& form, const std::string& project) {
    const auto memory = settings.forms.find(form);
    if (memory == settings.forms.end()) return;
    for (Field& field : fields) {
        const auto text = memory->second.fields.find(field.parameter.name);
        const bool holds_anywhere = field.part == Field::Part::options && field.parameter.type != Parameter::Type::path;
        const bool holds = holds_anywhere || (memory->second.project == project && field.part != Field::Part::run);
        if (holds && text != memory->second.fields.end()) field.text = text->second;
    }
}

void remember(std::span<const Field> fields, Settings& settings, const std::string& form, const std::string& project) {
    FormMemory memory{.project = project};
    for (const Field& field : fields) {
        // A forgotten Overwrite or Prune could cost files, so the run's flags start clear each time.
        if (field.part != Field::Part::run && !field.text.empty()) memory.fields[field.parameter.name] = field.text;
    }
    settings.forms[form] = std::move(memory);
}

std::vector<std::string> words_of(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (const char letter : text) {
        if (letter == ' ' && quote == 0) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (letter == quote) {
            quote = 0;
        } else if (quote == 0 && (letter == '"' || letter == '\'')) {
            quote = letter;
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) throw UsageError(std::string("a ") + quote + " is never closed");
    return words;
}

}  // namespace tw::ui
