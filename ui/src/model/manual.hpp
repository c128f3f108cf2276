#pragma once

// The manual, read from the Markdown that it is written in.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/work.hpp>

namespace tw::ui {

/// A run of text in one style.
struct TextSpan {
    std::string text;
    bool is_bold = false;
    bool is_code = false;
    std::string link;  ///< As it is written: "edits.md#undo".

    bool operator==(const TextSpan&) const = default;
};

using RichText = std::vector<TextSpan>;

struct ManualBlock {
    enum class Kind { paragraph, heading, item, code, table };

    Kind kind = Kind::paragraph;
    RichText text;
    int level = 0;                            ///< Of a heading, from 1.
    std::string name;                         ///< A heading's anchor, or an item's bullet or number.
    std::vector<std::vector<RichText>> rows;  ///< Of a table, its titles first.
    std::string words;                        ///< All of its text in lower case, to search in.
};

struct ManualPage {
    std::string name;  ///< From the manual's folder: "docs/editor.md".
    std::string title;
    std::vector<ManualBlock> blocks;
};

/// Reads what the manual uses of Markdown: headings, paragraphs, flat lists, tables, fenced code, and links, code and
/// emphasis in a line. Pictures are left out.
[[nodiscard]] ManualPage parse_manual_page(std::string name, std::string_view markdown);

/// The pages under `folder`: the README first, and then by title. It blocks, and throws `FileError`.
[[nodiscard]] std::vector<ManualPage> read_manual(const std::filesystem::path& folder, Work& work);

[[nodiscard]] std::string plain_text(const RichText& text);

}  // namespace tw::ui
