#include "model/field.hpp"

#include <algorithm>
#include <utility>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/request.hpp>

namespace tw::ui {

Value Field::value() const {
    if (text.empty()) return {};
    return parameter.type == Parameter::Type::list ? parameter.accept(words_of(text)) : parameter.parse(text);
}

std::string Field::hint() const {
    if (is_filter()) return parameter.name == "include" ? "every file" : "none";
    const std::string fallback = to_string(parameter.fallback);
    return parameter.about.required ? "required" : fallback.empty() ? "not set" : fallback;
}

Field field_of(Field::Part part, Parameter::Type type, const char* name, const char* help) {
    return {.parameter = {.name = name, .type = type, .about = {.help = help}}, .part = part};
}

std::vector<Field> file_fields(const Tool& tool) {
    using Type = Parameter::Type;
    constexpr Field::Part part = Field::Part::selection;
    std::vector<Field> fields{
        field_of(part, Type::list, "include", "Take only the files that match one of these patterns, such as *.png."),
        field_of(part, Type::list, "exclude", "Leave out the files that match one of these patterns.")};
    if (!tool.writes || tool.parameter("rename") != nullptr) return fields;
    fields.push_back(
        field_of(part, Type::text, "rename", "Each output's name, without its extension, such as T_{name}."));
    fields.back().parameter.fallback = name_mark;
    return fields;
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

std::string text_of(const Value& value) {
    const auto* words = std::get_if<std::vector<std::string>>(&value);
    if (words == nullptr) return to_string(value);
    std::string text;
    for (const std::string& word : *words) {
        if (&word != words->data()) text += ' ';
        if (!word.empty() && word.find_first_of(" \"'") == std::string::npos) {
            text += word;
        } else if (word.find('"') == std::string::npos) {
            text += '"' + word + '"';
        } else {
            text += "'" + replace_all(word, "'", R"('"'"')") + "'";
        }
    }
    return text;
}

}  // namespace tw::ui
