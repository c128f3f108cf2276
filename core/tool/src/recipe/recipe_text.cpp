#include <tickwork/tool/recipe_text.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <sstream>

namespace tw {
namespace {

using Place = RecipeText::Place;

/// Whole lines, counted from 1, with `end` the one after them.
struct Lines {
    std::size_t first = 0;
    std::size_t end = 0;
};

std::string toml_text(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        const toml::value<std::string> node(*text);
        std::ostringstream quoted;
        quoted << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
        return quoted.str();
    }
    const auto* words = std::get_if<std::vector<std::string>>(&value);
    if (words == nullptr) return to_string(value);
    std::string list;
    for (const std::string& word : *words) list += (list.empty() ? "" : ", ") + toml_text(word);
    return "[" + list + "]";
}

std::string key_line(const std::string& key, const Value& value, std::string_view indent) {
    return std::format("{}{} = {}\n", indent, key, toml_text(value));
}

std::string table_text(std::string_view header, const RecipeText::Keys& keys, std::string_view indent) {
    std::string text = std::format("\n{}[[{}]]\n", indent, header);
    for (const auto& [key, value] : keys) text += key_line(key, value, indent);
    return text;
}

bool has_headers(const toml::node& node) {
    return node.is_array_of_tables() && !node.as_array()->front().as_table()->is_inline();
}

/// Where each part of a text is. The text must end with a line end, and outlive this.
class Layout {
public:
    explicit Layout(std::string_view text) : text_(text) {
        try {
            document_ = toml::parse(text);
        } catch (const toml::parse_error& error) {
            throw UsageError(std::format("line {}: {}", error.source().begin.line, error.description()));
        }
        for (std::size_t index = 0; index < text.size(); ++index) {
            if (text[index] == '\n') starts_.push_back(index + 1);
        }
    }

    [[nodiscard]] const toml::table& document() const { return document_; }

    [[nodiscard]] const toml::table& table(Place place) const {
        const auto step = document_["step"][place.step];
        const toml::table* found = (place.override_index ? step["override"][*place.override_index] : step).as_table();
        if (found == nullptr) throw UsageError("the recipe has no such step or override");
        if (found->is_inline()) refuse_inline(*found);
        return *found;
    }

    [[noreturn]] static void refuse_inline(const toml::node& node) {
        throw UsageError(
            std::format("line {} has it between braces, so change it in a text editor, or give it a "
                        "heading of its own in double brackets",
                        node.source().begin.line));
    }

    [[nodiscard]] std::size_t start_of(std::size_t line) const { return starts_[line - 1]; }

    /// Columns count characters.
    [[nodiscard]] std::size_t offset_of(toml::source_position position) const {
        std::size_t offset = start_of(position.line);
        for (std::size_t column = 1; column < position.column; ++column) {
            do ++offset;
            while ((text_[offset] & 0xC0) == 0x80);
        }
        return offset;
    }

    [[nodiscard]] std::string_view text_of(Lines lines) const {
        return text_.substr(start_of(lines.first), start_of(lines.end) - start_of(lines.first));
    }

    [[nodiscard]] std::string_view indent_of(std::size_t line) const {
        const std::string_view rest = text_.substr(start_of(line));
        return rest.substr(0, rest.find_first_not_of(" \t"));
    }

    [[nodiscard]] bool starts_with(std::size_t line, char mark) const {
        return line >= 1 && line < starts_.size() && text_[start_of(line) + indent_of(line).size()] == mark;
    }

    /// Of the table's own keys, the one that comes last, or else null.
    [[nodiscard]] static const toml::node* last_value(const toml::table& table) {
        const toml::node* last = nullptr;
        for (const auto& [key, node] : table) {
            if (!has_headers(node) && (last == nullptr || last->source().end < node.source().end)) last = &node;
        }
        return last;
    }

    /// With the tables under it, and the comments that touch it. One that touches two tables is the lower one's.
    [[nodiscard]] Lines lines_of(const toml::table& table) const {
        Lines lines{table.source().begin.line, last_line(table) + 1};
        const std::size_t before = last_line_before(lines.first);
        while (lines.first - 1 > before && starts_with(lines.first - 1, '#')) --lines.first;
        std::size_t end = lines.end;
        while (starts_with(end, '#')) ++end;
        if (!starts_with(end, '[')) lines.end = end;
        return lines;
    }

private:
    [[nodiscard]] static std::size_t last_line(const toml::table& table) {
        if (const toml::node* overrides = table.get("override"); overrides != nullptr && has_headers(*overrides))
            return last_line(*overrides->as_array()->back().as_table());
        const toml::node* last = last_value(table);
        return last != nullptr ? last->source().end.line : table.source().begin.line;
    }

    /// The last line of a value above that line. A long text's last line may look like a comment.
    [[nodiscard]] std::size_t last_line_before(std::size_t line, const toml::table* table = nullptr) const {
        std::size_t last = 0;
        for (const auto& [key, node] : table != nullptr ? *table : document_) {
            if (has_headers(node)) {
                for (const toml::node& inner : *node.as_array())
                    last = std::max(last, last_line_before(line, inner.as_table()));
            } else if (node.source().end.line < line) {
                last = std::max<std::size_t>(last, node.source().end.line);
            }
        }
        return last;
    }

    std::string_view text_;
    toml::table document_;
    std::vector<std::size_t> starts_{0};  ///< Of each line, and then the text's end.
};

}  // namespace

bool RecipeText::is_blank(std::string_view text) try {
    return toml::parse(text).empty();
} catch (const toml::parse_error&) {
    return false;
}

RecipeText::RecipeText(std::string text) : text_(std::move(text)) {
    if (!text_.empty() && !text_.ends_with('\n')) text_ += '\n';
    if (is_blank(text_)) text_ += "format = 1\n";
}

void RecipeText::set(Place place, const std::string& key, const Value& value) { set_in(place, key, value); }

void RecipeText::set_profiles(const std::vector<std::string>& names) {
    set_in(std::nullopt, "profiles", names.empty() ? Value() : names);
}

void RecipeText::set_in(std::optional<Place> place, const std::string& key, const Value& value) {
    const Layout layout(text_);
    const toml::table& table = place ? layout.table(*place) : layout.document();
    const auto entry = table.find(key);
    if (entry == table.end()) {
        if (value == Value()) return;
        // A name reads best at the top.
        const toml::node* last = key == "name" ? nullptr : Layout::last_value(table);
        const std::size_t after = last != nullptr ? last->source().end.line : table.source().begin.line;
        const std::size_t model = last != nullptr ? last->source().begin.line : after + 1;
        text_.insert(layout.start_of(after + 1), key_line(key, value, layout.indent_of(model)));
        return;
    }
    const toml::source_region& old = entry->second.source();
    const std::size_t end = layout.offset_of(old.end);
    if (value != Value()) {
        const std::size_t start = layout.offset_of(old.begin);
        text_.replace(start, end - start, toml_text(value));
        return;
    }
    const std::size_t line = entry->first.source().begin.line;
    const std::size_t next = text_.find_first_not_of(" \t", end);
    const bool has_comment = text_[next] == '#';
    const std::size_t start = layout.start_of(line) + (has_comment ? layout.indent_of(line).size() : 0);
    text_.erase(start, next + (has_comment ? 0 : 1) - start);
}

void RecipeText::add_step(const Keys& keys) {
    const Layout layout(text_);
    if (const toml::node* steps = layout.document().get("step"); steps != nullptr && !has_headers(*steps))
        Layout::refuse_inline(*steps);
    text_ += table_text("step", keys, "").substr(text_.ends_with("\n\n") ? 1 : 0);
}

void RecipeText::add_override(std::size_t step, const Keys& keys) {
    const Layout layout(text_);
    const toml::table& table = layout.table({step});
    const toml::node* others = table.get("override");
    if (others != nullptr && !has_headers(*others)) Layout::refuse_inline(*others);
    const toml::node& model = others != nullptr ? others->as_array()->back() : table;
    text_.insert(layout.start_of(layout.lines_of(table).end),
                 table_text("step.override", keys, layout.indent_of(model.source().begin.line)));
}

void RecipeText::remove(Place place) {
    const Layout layout(text_);
    Lines lines = layout.lines_of(layout.table(place));
    // One gap goes with it, but a comment further up must not come to touch the next table.
    const bool has_gap_after = layout.start_of(lines.end) == text_.size() || layout.starts_with(lines.end, '\n');
    if (has_gap_after && layout.starts_with(lines.first - 1, '\n')) --lines.first;
    text_.erase(layout.start_of(lines.first), layout.text_of(lines).size());
}

void RecipeText::duplicate(std::size_t step) {
    const Layout layout(text_);
    const Lines lines = layout.lines_of(layout.table({step}));
    text_.insert(layout.start_of(lines.end), "\n" + std::string(layout.text_of(lines)));
}

void RecipeText::swap_with_next(Place place) {
    const Layout layout(text_);
    const Lines upper = layout.lines_of(layout.table(place));
    ++(place.override_index ? *place.override_index : place.step);
    const Lines lower = layout.lines_of(layout.table(place));
    const std::string swapped =
        std::format("{}{}{}", layout.text_of(lower), layout.text_of({upper.end, lower.first}), layout.text_of(upper));
    text_.replace(layout.start_of(upper.first), swapped.size(), swapped);
}

}  // namespace tw
