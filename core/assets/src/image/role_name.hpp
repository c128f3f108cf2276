#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <tickwork/assets/role.hpp>

namespace tw {

/// What a word in a file's name says. Each `maybe_` is also an everyday word.
enum class Meaning : std::uint8_t {
    none,
    color,
    maybe_color,
    normal,
    maybe_normal,
    packed,
    map,
    maybe_map,
    arm,
    mask,
    letter,  ///< Such as the "r" of `wall_r`.
    state,
    limb,
};

struct RoleName {
    /// That of the last word that has one.
    Meaning meaning = Meaning::none;
    std::string word;
    /// Nothing but numbers, resolutions and the like follows the word.
    bool is_last = false;
    /// All before the word, in lower case: what the file shares with its siblings.
    std::string set;
    bool has_normal_word = false;
    bool has_height_word = false;
    bool has_widget_word = false;

    /// What this file shows about the others of its set.
    [[nodiscard]] Siblings as_sibling() const;
    /// Whether such siblings settle what the word means.
    [[nodiscard]] bool is_settled_by(Siblings siblings) const;
};

/// `leaf` is a file's name with its extension, and without a folder.
[[nodiscard]] RoleName read_role_name(std::string_view leaf);

}  // namespace tw
