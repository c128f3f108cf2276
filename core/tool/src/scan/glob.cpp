#include "scan/glob.hpp"

#include <algorithm>
#include <span>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/tool/parameter.hpp>

namespace tw {
namespace {

using Text = std::u32string_view;
using Parts = std::span<const std::u32string>;

constexpr std::size_t most_patterns = 1024;
constexpr Text any_folders = U"**";

/// Adds the text, and all that its braces stand for: "*.{png,tga}" gives "*.png" and "*.tga".
void expand(const std::string& text, std::vector<std::string>& patterns) {
    if (std::ranges::count(patterns, text) > 0) return;
    if (patterns.size() == most_patterns) throw UsageError("the glob '" + patterns.front() + "' has too many braces");
    patterns.push_back(text);
    // "[{]" and "[}]" stand for the braces themselves.
    const std::string plain = replace_all(replace_all(text, "[{]", "[_]"), "[}]", "[_]");
    const std::size_t close = plain.find('}');
    const std::size_t open = plain.rfind('{', close);
    if (close == std::string::npos || open == std::string::npos) return;
    for (std::size_t start = open + 1; start <= close;) {
        const std::size_t end = std::min(text.find(',', start), close);
        const std::size_t first = std::min(text.find_first_not_of(' ', start), end);
        expand(text.substr(0, open) + text.substr(first, end - first) + text.substr(close + 1), patterns);
        start = end + 1;
    }
}

/// The length of the pattern's first element if it matches the letter, or else 0.
std::size_t match_letter(Text pattern, char32_t letter) {
    const std::size_t first = pattern.starts_with(U"[!") || pattern.starts_with(U"[^") ? 2 : 1;
    const std::size_t close = pattern.front() == '[' ? pattern.find(']', first + 1) : Text::npos;
    if (close == Text::npos) return pattern.front() == '?' || pattern.front() == letter ? 1 : 0;
    bool is_listed = false;
    for (std::size_t index = first; index < close; ++index) {
        const char32_t low = pattern[index];
        if (pattern[index + 1] == '-' && index + 2 < close) index += 2;
        is_listed = is_listed || (low <= letter && letter <= pattern[index]);
    }
    return is_listed == (first == 1) ? close + 1 : 0;
}

bool matches_part(Text pattern, Text name) {
    if (pattern == name) return true;
    // Only the latest star ever needs to take more.
    Text after_star;
    Text star_end;
    bool has_star = false;
    while (!name.empty()) {
        if (pattern.starts_with('*')) {
            pattern = after_star = pattern.substr(1);
            star_end = name;
            has_star = true;
        } else if (const std::size_t length = pattern.empty() ? 0 : match_letter(pattern, name.front())) {
            pattern.remove_prefix(length);
            name.remove_prefix(1);
        } else if (has_star) {
            pattern = after_star;
            name = star_end = star_end.substr(1);
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*') == Text::npos;
}

/// `is_enough` judges what is left of the pattern where the name ends first.
bool matches_parts(Parts pattern, Parts name, bool (*is_enough)(Parts rest)) {
    if (pattern.empty()) return true;
    if (name.empty()) return is_enough(pattern);
    if (pattern[0] != any_folders) {
        return matches_part(pattern[0], name[0]) && matches_parts(pattern.subspan(1), name.subspan(1), is_enough);
    }
    return matches_parts(pattern.subspan(1), name, is_enough) || matches_parts(pattern, name.subspan(1), is_enough);
}

bool any_matches(const std::vector<Glob::Subject>& patterns, Parts name, bool (*is_enough)(Parts rest)) {
    return std::ranges::any_of(patterns, [&](Parts pattern) { return matches_parts(pattern, name, is_enough); });
}

bool has_entry(const std::filesystem::path& folder, const std::u32string& folded) {
    bool is_found = false;
    try {
        list_folder(folder,
                    [&](std::string_view leaf, FileKind) { is_found |= characters_of(fold_case(leaf)) == folded; });
    } catch (const FileError&) {
        return false;
    }
    return is_found;
}

}  // namespace

Glob::Subject Glob::subject_of(const Name& name) {
    Subject parts;
    for (const std::string_view part : name.parts()) {
        if (part != ".") parts.push_back(characters_of(fold_case(part)));
    }
    return parts;
}

Glob::Glob(std::string text) : text_(std::move(text)) {
    std::string slashed = text_;
    std::ranges::replace(slashed, '\\', '/');
    std::vector<std::string> readings;
    expand(slashed, readings);
    for (const std::string& reading : readings) {
        if (reading.empty()) continue;
        const bool is_anchored = reading.find('/') < reading.size() - 1;
        Subject& pattern = patterns_.emplace_back(subject_of(is_anchored ? reading : "**/" + reading));
        const auto repeats = [](Text one, Text next) { return one == any_folders && next == any_folders; };
        pattern.erase(std::unique(pattern.begin(), pattern.end(), repeats), pattern.end());
    }
}

void Glob::allow_start_above(const std::filesystem::path& input, const std::filesystem::path& working_folder) {
    const bool may_be_full = std::filesystem::path(text_).is_absolute() && input.parent_path().has_relative_path();
    const Subject above = subject_of(name_of(may_be_full ? input : input.lexically_relative(working_folder)));
    for (Subject& pattern : patterns_) {
        if (above.empty() || pattern.empty() || pattern[0] != above[0]) continue;
        const auto is_passed = [](Text part, Text folder) { return part != any_folders && matches_part(part, folder); };
        const auto [rest, unmatched] = std::ranges::mismatch(pattern, above, is_passed);
        const bool reaches_input = unmatched == above.end() || rest == pattern.end() || *rest == any_folders;
        if (reaches_input && !has_entry(input, pattern[0])) pattern.erase(pattern.begin(), rest);
    }
}

const Glob::Subject* Glob::exact_name() const {
    const auto is_plain = [](Text part) { return part.find_first_of(U"*?[") == Text::npos; };
    const bool is_exact = patterns_.size() == 1 && !patterns_[0].empty() && std::ranges::all_of(patterns_[0], is_plain);
    return is_exact ? patterns_.data() : nullptr;
}

bool Glob::matches(const Subject& name) const {
    return any_matches(patterns_, name, [](Parts) { return false; });
}

bool Glob::matches_all_in(const Subject& folder) const {
    return any_matches(patterns_, folder, [](Parts rest) {
        if (rest.size() == 2 && rest[0] == any_folders) rest = rest.subspan(1);
        return rest.size() == 1 && rest[0].find_first_not_of('*') == Text::npos;
    });
}

bool Glob::may_match_in(const Subject& folder) const {
    return any_matches(patterns_, folder, [](Parts) { return true; });
}

}  // namespace tw
