#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tw {

/// A parameter's value, or a detail of a result. It is made from any number, text or path.
/// `std::monostate` is an optional parameter left unset; a choice is its name.
struct Value : std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>> {
    Value() = default;
    Value(std::monostate /*unset*/) {}
    template <std::integral T>
    Value(T number) : variant(static_cast<std::conditional_t<std::same_as<T, bool>, bool, std::int64_t>>(number)) {}
    /// Keeps the digits that it prints with: 0.1, not 0.10000000149.
    Value(float number);
    Value(double number) : variant(number) {}
    Value(std::string text) : variant(std::move(text)) {}
    Value(std::string_view text) : variant(std::string(text)) {}
    Value(const char* text) : variant(std::string(text)) {}
    Value(const std::filesystem::path& path);
    Value(std::vector<std::string> list) : variant(std::move(list)) {}
};

/// Values by parameter name. One that is absent has its default.
using Values = std::map<std::string, Value, std::less<>>;

/// A wrong call: an unknown option, a value out of range, OUT equal to IN. Nothing has been written.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class Error>
[[nodiscard]] bool is_a(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const Error&) {
        return true;
    } catch (...) {
        return false;
    }
}

/// What an author says about a parameter, beyond its name and type.
struct About {
    std::string help;   ///< One sentence, for `--help` and the form.
    std::string label;  ///< For the form. If empty, the name: "max-size" becomes "Max size".
    std::string units;  ///< "px", "LUFS".
    std::optional<double> min;
    std::optional<double> max;
    bool trailing = false;  ///< For a list: on a command line it is all that follows `--`.
    bool required = false;  ///< It has no default, so nothing runs until it is given.
};

/// The form's field, the `--flag` and the recipe key all come from this.
struct Parameter {
    enum class Type { flag, integer, number, text, choice, list, path };

    std::string name;  ///< The flag without its dashes.
    Type type = Type::text;
    About about;
    Value fallback;  ///< The default.
    std::vector<std::string> choices;

    /// Reads text as typed. Throws `UsageError`, saying what is allowed, unless it is a valid value.
    [[nodiscard]] Value parse(std::string_view text) const;
    /// The value in this parameter's own type, such as 2.0 for 2. Throws as `parse` does.
    [[nodiscard]] Value accept(Value value) const;
    /// "a whole number from 1 to 100", "png, webp or jpeg".
    [[nodiscard]] std::string allowed() const;
};

/// A value for each parameter, in their order, with defaults filled in. Throws `UsageError`.
[[nodiscard]] std::vector<Value> complete(std::span<const Parameter> parameters, const Values& given);

/// The values with each path in full, defaults too. A relative one starts at `folder`, and `~` is the home folder.
[[nodiscard]] Values with_full_paths(std::span<const Parameter> parameters, Values values,
                                     const std::filesystem::path& folder);

/// The text that `Parameter::parse` reads back.
[[nodiscard]] std::string to_string(const Value& value);

/// "unknown tool 'convert-image'; did you mean 'convert-images'?", with the nearest of the valid names.
[[nodiscard]] std::string unknown_name(std::string_view kind, std::string_view name,
                                       const std::vector<std::string>& valid);

}  // namespace tw
