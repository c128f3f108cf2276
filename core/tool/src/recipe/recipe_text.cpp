#include <tickwork/tool/recipe_text.hpp>

#include <toml++/toml.h>

#include <algorithm>
#include <format>
#include <map>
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

    /// What is between a list's words: before the first, and after each. It has the brackets and commas too.
    [[nodiscard]] std::vector<std::string_view> gaps_in(const toml::array& list) const {
        std::vector<std::string_view> gaps;
        std::size_t start = offset_of(list.source().begin);
        for (const toml::node& word : list) {
            gaps.push_back(text_.substr(start, offset_of(word.source().begin) - start));
            start = offset_of(word.source().end);
        }
        gaps.push_back(text_.substr(start, offset_of(list.source().end) - start));
        return gaps;
    }

    [[nodiscard]] std::string_view text_of(const toml::node& node) const {
        const std::size_t start = offset_of(node.source().begin);
        return text_.substr(start, offset_of(node.source().end) - start);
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

    /// With the tables under it, and the comments that touch it alone.
    [[nodiscard]] Lines lines_of(const toml::table& table) const {
        Lines lines{table.source().begin.line, last_line(table) + 1};
        const std::size_t before = last_line_before(lines.first);
        std::size_t first = lines.first;
        while (first - 1 > before && starts_with(first - 1, '#')) --first;
        if (first - 1 > before) lines.first = first;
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

/// Each on a line of its own.
std::string comments_in(std::string_view gap, std::string_view indent) {
    std::string lines;
    for (std::size_t start = gap.find('#'); start != std::string_view::npos; start = gap.find('#', start)) {
        const std::size_t end = gap.find('\n', start);
        lines += std::format("{}{}\n", indent, gap.substr(start, end - start));
        start = end;
    }
    return lines;
}

/// For each new word, the place of the old one that it is or replaces, if any.
std::vector<std::optional<std::size_t>> match_words(const toml::array& old, const std::vector<std::string>& words) {
    std::vector<std::optional<std::size_t>> places(words.size());
    std::multimap<std::string, std::size_t> unused;
    for (std::size_t index = 0; index < old.size(); ++index) unused.emplace(old[index].value_or(""), index);
    std::vector<bool> is_used(old.size());
    for (std::size_t index = 0; index < words.size(); ++index) {
        const auto same = unused.lower_bound(words[index]);
        if (same == unused.end() || same->first != words[index]) continue;
        is_used[*(places[index] = same->second)] = true;
        unused.erase(same);
    }
    for (std::size_t index = 0; index < words.size() && old.size() == words.size(); ++index) {
        if (!places[index] && !is_used[index]) places[index] = index;
    }
    return places;
}

/// A list of several lines with other words. Each word keeps the line end and the comments that follow it.
std::string rewritten(const Layout& layout, const toml::array& old, const std::vector<std::string>& words) {
    const std::vector<std::string_view> gaps = layout.gaps_in(old);
    const std::string_view outer = layout.indent_of(old.source().begin.line);
    const std::size_t last_line = old.empty() ? 0 : old.back().source().begin.line;
    const std::string indent(last_line > old.source().begin.line ? layout.indent_of(last_line)
                                                                 : std::string(outer) + "    ");
    const auto lines_of = [](std::string_view gap) { return std::string(gap.substr(0, gap.rfind('\n') + 1)); };

    std::string text = gaps.front().find('\n') == std::string_view::npos ? "[" : lines_of(gaps.front());
    std::vector<bool> is_kept(old.size());
    const std::vector<std::optional<std::size_t>> places = match_words(old, words);
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::optional<std::size_t> place = places[index];
        const bool starts_line = text.ends_with('\n');
        text += starts_line ? indent : index == 0 ? "" : " ";
        text +=
            place && old[*place].value_or("") == words[index] ? layout.text_of(old[*place]) : toml_text(words[index]);
        std::string after = place ? lines_of(gaps[*place + 1]) : starts_line ? "\n" : "";
        if (const std::size_t comma = after.find_first_of(",#"); comma != std::string::npos && after[comma] == ',')
            after.erase(comma, 1);
        text += "," + after;
        if (place) is_kept[*place] = true;
    }
    for (std::size_t place = 0; place < old.size(); ++place) {
        const std::string comments = is_kept[place] ? "" : comments_in(gaps[place + 1], indent);
        if (!comments.empty()) text += (text.ends_with('\n') ? "" : "\n") + comments;
    }
    if (text.ends_with(',')) text.pop_back();
    return text + std::string(text.ends_with('\n') ? outer : "") + "]";
}

}  // namespace

bool RecipeText::has_comments(Place place) const {
    const Layout layout(text_);
    return layout.text_of(layout.lines_of(layout.table(place))).find('#') != std::string_view::npos;
}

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
        const auto* words = std::get_if<std::vector<std::string>>(&value);
        const toml::array* list = entry->second.as_array();
        if (list == nullptr || old.begin.line == old.end.line) {
            text_.replace(start, end - start, toml_text(value));
        } else {
            text_.replace(start, end - start,
                          rewritten(layout, *list, words != nullptr ? *words : std::vector{to_string(value)}));
        }
        return;
    }
    const std::size_t line = entry->first.source().begin.line;
    const std::size_t next = text_.find_first_not_of(" \t", end);
    const bool has_comment = text_[next] == '#';
    const std::size_t start = layout.start_of(line) + (has_comment ? layout.indent_of(line).size() : 0);
    std::string comments;
    if (const toml::array* list = entry->second.as_array()) {
        for (const std::string_view gap : layout.gaps_in(*list)) comments += comments_in(gap, layout.indent_of(line));
    }
    const std::size_t top = layout.start_of(line);
    text_.erase(start, next + (has_comment ? 0 : 1) - start).insert(top, comments);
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
