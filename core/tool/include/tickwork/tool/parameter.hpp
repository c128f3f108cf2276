#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tw {

/// A parameter's value. `std::monostate` is an optional parameter left unset; a choice is its name.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

/// Values by parameter name. One that is absent has its default.
using Values = std::map<std::string, Value, std::less<>>;

/// A wrong call: an unknown option, a value out of range, OUT equal to IN. Nothing has been written.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What a tool's author says about a parameter, beyond its name and type.
struct About {
    std::string help;   ///< One sentence, for `--help` and the form.
    std::string label;  ///< For the form. If empty, the name: "max-size" becomes "Max size".
    std::string units;  ///< "px", "LUFS".
    std::optional<double> min;
    std::optional<double> max;
    bool trailing = false;  ///< For a list: on a command line it is all that follows `--`.
};

/// The form's field, the `--flag` and the recipe key all come from this.
struct Parameter {
    enum class Type { flag, integer, number, text, choice, list };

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

/// The text that `Parameter::parse` reads back.
[[nodiscard]] std::string to_string(const Value& value);

/// "unknown tool 'convert-image'; did you mean 'convert-images'?", with the nearest of the valid names.
[[nodiscard]] std::string unknown_name(std::string_view kind, std::string_view name,
                                       const std::vector<std::string>& valid);

}  // namespace tw
