#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <tickwork/tool/parameter.hpp>

namespace tw {

/// Changes a recipe's text, and leaves every other byte of it as it was. Line ends are "\n", as an `Edit` gives them.
/// The comments that touch a step or an override count as part of it, unless they touch another too.
///
/// It knows the shape of a recipe and not its tools, so check the result with `parse_recipe`.
/// Each member throws `UsageError` if the text is no TOML, or has the table in question inline, between braces.
class RecipeText {
public:
    using Keys = std::vector<std::pair<std::string, Value>>;

    /// A step, or one of its overrides.
    struct Place {
        std::size_t step = 0;
        std::optional<std::size_t> override_index;

        [[nodiscard]] bool operator==(const Place&) const = default;
    };

    /// Whether it has nothing but comments and space.
    [[nodiscard]] static bool is_blank(std::string_view text);

    /// A blank text gets the format's line.
    explicit RecipeText(std::string text);
    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] bool has_comments(Place place) const;

    /// An unset value removes the key. Its comments stay, and those in a list stay with their words.
    void set(Place place, const std::string& key, const Value& value);
    void set_profiles(const std::vector<std::string>& names);

    void add_step(const Keys& keys);
    void add_override(std::size_t step, const Keys& keys);
    void remove(Place place);
    /// The copy comes right after the step.
    void duplicate(std::size_t step);
    /// Changes places with the next step, or with the step's next override.
    void swap_with_next(Place place);

private:
    void set_in(std::optional<Place> place, const std::string& key, const Value& value);

    std::string text_;
};

}  // namespace tw
