#include <tickwork/tool/parameter.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <numeric>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/platform/user.hpp>
#include <tickwork/tool/request.hpp>

namespace tw {
namespace {

template <class Number>
std::optional<Number> read_number(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number number{};
    const char* last = std::to_address(text.end());
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
    if (error != std::errc() || end != last) return std::nullopt;
    return number;
}

std::string range_text(const About& about) {
    if (about.min && about.max) return std::format(" from {:.15g} to {:.15g}", *about.min, *about.max);
    if (about.min) return std::format(" of at least {:.15g}", *about.min);
    if (about.max) return std::format(" of at most {:.15g}", *about.max);
    return {};
}

bool is_in_range(double number, const About& about) {
    return std::isfinite(number) && number >= about.min.value_or(number) && number <= about.max.value_or(number);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& valid) {
    if (valid.empty()) return {};
    const std::string typed = ascii_lower(name);
    const auto distance = [&](const std::string& candidate) {
        const bool is_start = candidate.starts_with(typed) || typed.starts_with(candidate);
        return std::pair(!is_start, edit_distance(typed, candidate));
    };
    return std::format("; did you mean '{}'?", *std::ranges::min_element(valid, {}, distance));
}

}  // namespace

Value::Value(float number) : variant(read_number<double>(std::format("{}", number)).value_or(number)) {}

Value::Value(const std::filesystem::path& path) : variant(name_of(path).text()) {}

std::string Parameter::allowed() const {
    switch (type) {
        case Type::flag:
            return "true or false";
        case Type::integer:
            return "a whole number" + range_text(about);
        case Type::number:
            return "a number" + range_text(about);
        case Type::text:
            return "text";
        case Type::path:
            return "a file or a folder";
        case Type::list:
            return "a list of texts";
        case Type::choice:
            break;
    }
    std::string text;
    for (const std::string& choice : choices) {
        if (!text.empty()) text += &choice == &choices.back() ? " or " : ", ";
        text += choice;
    }
    return text;
}

Value Parameter::parse(std::string_view text) const {
    Value value = std::string(text);
    if (type == Type::flag && (text == "true" || text == "false")) value = text == "true";
    if (type == Type::integer || type == Type::number) {
        if (const auto whole = read_number<std::int64_t>(text)) {
            value = *whole;
        } else if (const auto number = read_number<double>(text)) {
            value = *number;
        }
    }
    return accept(std::move(value));
}

Value Parameter::accept(Value value) const {
    if (std::holds_alternative<std::monostate>(value)) {
        if (about.required) throw UsageError("the option " + name + " must be given");
        return fallback;
    }
    const auto* whole = std::get_if<std::int64_t>(&value);
    const auto* number = std::get_if<double>(&value);
    const auto* text = std::get_if<std::string>(&value);
    std::string hint;
    switch (type) {
        case Type::flag:
            if (std::holds_alternative<bool>(value)) return value;
            break;
        case Type::integer:
            if (whole != nullptr && is_in_range(static_cast<double>(*whole), about)) return value;
            break;
        case Type::number:
            if (whole != nullptr && is_in_range(static_cast<double>(*whole), about)) return static_cast<double>(*whole);
            if (number != nullptr && is_in_range(*number, about)) return value;
            break;
        case Type::text:
            if (text != nullptr) return value;
            if (whole != nullptr || number != nullptr) return to_string(value);
            break;
        case Type::path:
            if (text == nullptr) break;
            std::ignore = parse_path(*text, {});
            return value;
        case Type::choice:
            for (const std::string& choice : choices) {
                if (ascii_lower(choice) == ascii_lower(to_string(value))) return choice;
            }
            hint = did_you_mean(to_string(value), choices);
            break;
        case Type::list:
            if (std::holds_alternative<std::vector<std::string>>(value)) return value;
            if (text != nullptr) return std::vector{*text};
            break;
    }
    const std::string given = text != nullptr ? std::format("'{}'", *text) : to_string(value);
    throw UsageError(std::format("{} must be {}, not {}{}", name, allowed(), given, hint));
}

std::vector<Value> complete(std::span<const Parameter> parameters, const Values& given) {
    std::vector<std::string> names;
    for (const Parameter& parameter : parameters) names.push_back(parameter.name);
    for (const auto& [name, value] : given) {
        if (std::ranges::count(names, name) == 0) throw UsageError(unknown_name("option", name, names));
    }
    std::vector<Value> values;
    for (const Parameter& parameter : parameters) {
        const auto found = given.find(parameter.name);
        values.push_back(parameter.accept(found == given.end() ? Value() : found->second));
    }
    return values;
}

Values with_full_paths(std::span<const Parameter> parameters, Values values, const std::filesystem::path& folder) {
    for (const Parameter& parameter : parameters) {
        if (parameter.type != Parameter::Type::path) continue;
        Value& value = values[parameter.name];
        const std::string text = to_string(parameter.accept(value));
        if (!text.empty()) value = tidy(std::filesystem::absolute(folder / parse_path(text, user_folders().home)));
    }
    return values;
}

std::string to_string(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
    if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
    if (const auto* number = std::get_if<double>(&value)) return std::format("{}", *number);
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    std::string joined;
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) {
        for (const std::string& word : *list) joined += &word == list->data() ? word : " " + word;
    }
    return joined;
}

std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid) {
    return std::format("unknown {} '{}'{}", kind, name, did_you_mean(name, valid));
}

}  // namespace tw
