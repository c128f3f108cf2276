#include "model/manual.hpp"

#include <algorithm>
#include <cctype>

#include <tickwork/base/file.hpp>
#include <tickwork/base/text.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw::ui {
namespace {

using Kind = ManualBlock::Kind;
constexpr std::size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(" \r") + 1);
}

std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

void append(RichText& text, TextSpan style, std::string_view words) {
    const bool continues = !text.empty() && text.back().is_bold == style.is_bold &&
                           text.back().is_code == style.is_code && text.back().link == style.link;
    (continues ? text.back() : text.emplace_back(std::move(style))).text += words;
}

void parse_line(std::string_view rest, const TextSpan& style, RichText& text);

/// Reads any code, link, picture or emphasis that starts the text. Returns its length, or 0.
std::size_t parse_markup(std::string_view rest, TextSpan style, RichText& text) {
    if (rest.starts_with('`') || rest.starts_with('*')) {
        const std::string_view fence = rest.substr(0, rest.find_first_not_of(rest.front()));
        const std::size_t end = rest.find(fence, fence.size());
        if (end == npos || rest.substr(fence.size() - 1).starts_with("* ")) return 0;
        const std::string_view inside = rest.substr(fence.size(), end - fence.size());
        (rest.front() == '`' ? style.is_code : style.is_bold) = true;
        rest.front() == '`' ? append(text, style, inside) : parse_line(inside, style, text);
        return end + fence.size();
    }
    if (!rest.starts_with('[') && !rest.starts_with("![")) return 0;
    const std::size_t middle = rest.find(']');
    const std::size_t end = rest.find(')', middle);
    if (end == npos || rest[middle + 1] != '(') return 0;
    style.link = rest.substr(middle + 2, end - middle - 2);
    if (rest.front() == '[') parse_line(rest.substr(1, middle - 1), style, text);
    return end + 1;
}

void parse_line(std::string_view rest, const TextSpan& style, RichText& text) {
    while (!rest.empty()) {
        std::size_t length = parse_markup(rest, style, text);
        if (length == 0) {
            if (rest.size() > 1 && rest[0] == '\\' && std::ispunct(static_cast<unsigned char>(rest[1])) != 0)
                rest.remove_prefix(1);
            length = std::min(rest.find_first_of("`*[!\\", 1), rest.size());
            append(text, style, rest.substr(0, length));
        }
        rest.remove_prefix(length);
    }
}

RichText rich_text(std::string_view line) {
    RichText text;
    parse_line(trimmed(line), {}, text);
    return text;
}

std::vector<RichText> cells_of(std::string_view line) {
    std::vector<RichText> cells;
    for (std::size_t start = 1, end = 1; (end = line.find('|', end)) != npos; ++end) {
        if (line[end - 1] == '\\') continue;
        cells.push_back(rich_text(replace_all(line.substr(start, end - start), "\\|", "|")));
        start = end + 1;
    }
    return cells;
}

/// As GitHub names a heading in a link.
std::string anchor_of(std::string_view heading) {
    std::string anchor = replace_all(ascii_lower(heading), " ", "-");
    std::erase_if(anchor,
                  [](unsigned char letter) { return std::ispunct(letter) != 0 && letter != '-' && letter != '_'; });
    return anchor;
}

/// The length of the "- " or "12. " that starts a list's item, or 0.
std::size_t bullet_length(std::string_view line) {
    if (line.starts_with("- ")) return 2;
    const std::size_t digits = line.find_first_not_of("0123456789");
    return digits != 0 && digits <= 2 && line.substr(digits).starts_with(". ") ? digits + 2 : 0;
}

bool starts_block(std::string_view line) {
    return line.empty() || line.starts_with('#') || line.starts_with('|') || line.starts_with("```") ||
           bullet_length(line) != 0;
}

ManualBlock parse_block(std::string_view line, std::string_view& rest) {
    const auto next = [&] { return trimmed(rest.substr(0, rest.find('\n'))); };
    if (line.starts_with("```")) {
        std::string code;
        while (!rest.empty() && !next().starts_with("```")) code.append(take_line(rest)).push_back('\n');
        take_line(rest);
        if (!code.empty()) code.pop_back();
        return {.kind = Kind::code, .text = {{.text = std::move(code), .is_code = true}}};
    }
    if (line.starts_with('|')) {
        ManualBlock table{.kind = Kind::table, .rows = {cells_of(line)}};
        if (next().find_first_not_of("|-: ") == npos) take_line(rest);
        while (next().starts_with('|')) table.rows.push_back(cells_of(trimmed(take_line(rest))));
        for (auto& row : table.rows) row.resize(std::clamp<std::size_t>(table.rows.front().size(), 1, 16));
        return table;
    }
    if (const std::size_t level = line.find_first_not_of('#'); level != 0 && level != npos) {
        const RichText text = rich_text(line.substr(level));
        return {
            .kind = Kind::heading, .text = text, .level = static_cast<int>(level), .name = anchor_of(plain_text(text))};
    }
    const std::size_t bullet = bullet_length(line);
    std::string words(line.substr(bullet));
    while (!starts_block(next())) words.append(" ").append(trimmed(take_line(rest)));
    if (bullet == 0) return {.text = rich_text(words)};
    return {.kind = Kind::item,
            .text = rich_text(words),
            .name = std::string(line[0] == '-' ? "•" : line.substr(0, bullet - 1))};
}

}  // namespace

ManualPage parse_manual_page(std::string name, std::string_view markdown) {
    ManualPage page{.name = name, .title = std::move(name)};
    while (!markdown.empty()) {
        const std::string_view line = trimmed(take_line(markdown));
        if (line.empty()) continue;
        ManualBlock block = parse_block(line, markdown);
        std::string words = plain_text(block.text);
        if (page.blocks.empty() && block.kind == Kind::heading) page.title = words;
        for (const auto& row : block.rows) {
            for (const RichText& cell : row) words += plain_text(cell) + '\n';
        }
        block.words = ascii_lower(words);
        if (!words.empty()) page.blocks.push_back(std::move(block));
    }
    return page;
}

std::vector<ManualPage> read_manual(const std::filesystem::path& folder, Work& work) {
    std::vector<ManualPage> pages;
    const auto add = [&](const Name& name) {
        if (name.extension() == ".md")
            pages.push_back(parse_manual_page(name.text(), to_text(read_file(folder / path_of(name), work))));
        return true;
    };
    add("README.md");
    add("CHANGELOG.md");
    walk(folder / "docs", {.on_file = [&](const Name& name) { return add(Name("docs") / name); }}, work);
    std::ranges::sort(pages.begin() + 1, pages.end(), {}, &ManualPage::title);
    return pages;
}

std::string plain_text(const RichText& text) {
    std::string words;
    for (const TextSpan& span : text) words += span.text;
    return words;
}

}  // namespace tw::ui
