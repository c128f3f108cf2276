#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tw {

/// A file's or a folder's name from some folder: UTF-8, with `/` between its parts and none at its end.
/// The empty name is that folder itself, and a *full* name starts at the system's root.
/// Only core/platform turns a name into a path, and back. Bytes that aren't UTF-8 survive the trip.
class Name {
public:
    Name() = default;
    Name(std::string text) : text_(std::move(text)) {}
    Name(const char* text) : text_(text) {}
    explicit Name(std::string_view text) : text_(text) {}

    [[nodiscard]] const std::string& text() const& { return text_; }
    [[nodiscard]] std::string text() && { return std::move(text_); }
    [[nodiscard]] bool empty() const { return text_.empty(); }
    [[nodiscard]] auto operator<=>(const Name&) const = default;

    /// "ui/a.png" gives "a.png", "ui" and ".png". A dot at the start of the leaf begins no extension.
    [[nodiscard]] std::string_view leaf() const;
    [[nodiscard]] Name parent() const;
    [[nodiscard]] std::string_view extension() const;
    [[nodiscard]] Name with_extension(std::string_view extension) const;
    [[nodiscard]] std::vector<std::string_view> parts() const;
    /// False for the empty name and for the root.
    [[nodiscard]] bool has_parent() const { return !leaf().empty(); }

    /// Whether this is the folder or lies under it.
    [[nodiscard]] bool is_within(const Name& folder) const;
    /// Its name from a folder that it is within, or else nothing.
    [[nodiscard]] std::optional<Name> relative_to(const Name& folder) const;

    [[nodiscard]] Name joined(std::string_view below) const;
    [[nodiscard]] Name operator/(const Name& below) const { return joined(below.text_); }

private:
    std::string text_;
};

/// The same for two names that Windows or macOS takes for one: they differ only by letter case, in any alphabet, or
/// by how an accent is stored.
[[nodiscard]] std::string fold_case(std::string_view name);

/// The text's Unicode characters. A byte that isn't UTF-8 counts as one, which no other equals.
[[nodiscard]] std::u32string characters_of(std::string_view text);

}  // namespace tw
