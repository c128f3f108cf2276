#include "scan/selection.hpp"

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/platform/files.hpp>
#include <tickwork/tool/walk.hpp>

namespace tw {
namespace {

constexpr std::size_t most_extensions_named = 24;

std::vector<Glob> compile(const std::vector<std::string>& texts, const BatchRequest& request) {
    const std::filesystem::path input = tidy(std::filesystem::absolute(request.input));
    const std::filesystem::path folder = tidy(std::filesystem::absolute(request.working_folder / "."));
    std::vector<Glob> globs;
    for (const std::string& text : texts) {
        if (!text.empty()) globs.emplace_back(text).allow_start_above(input, folder);
    }
    return globs;
}

/// Asks each glob that the tally lacks, even once the answer is known.
template <class Test>
bool any_glob(const std::vector<Glob>& globs, Selection::Tally* tally, Test test) {
    bool any = false;
    for (const Glob& glob : globs) {
        if (any && (tally == nullptr || tally->matched.contains(&glob))) continue;
        if (!test(glob)) continue;
        any = true;
        if (tally != nullptr) tally->matched.insert(&glob);
    }
    return any;
}

}  // namespace

bool is_within_any(Name name, const std::set<Name>& folders) {
    if (folders.empty()) return false;
    while (!folders.contains(name)) {
        if (!name.has_parent()) return false;
        name = name.parent();
    }
    return true;
}

bool names_extension(const Glob& glob, std::string_view extension) {
    if (extension.size() < 2) return false;
    const std::string text = ascii_lower(glob.text());
    const std::string_view letters = extension.substr(1);
    const auto is_among = [](char mark, std::string_view marks) { return marks.find(mark) != std::string_view::npos; };
    for (std::size_t at = text.find(letters, 1); at != std::string::npos; at = text.find(letters, at + 1)) {
        const std::size_t end = at + letters.size();
        if (is_among(text[at - 1], ".*{,") && (end == text.size() || is_among(text[end], "*},"))) return true;
    }
    return false;
}

Selection::Selection(const BatchRequest& request)
    : tool_(request.tool),
      include_(compile(request.include, request)),
      exclude_(compile(request.exclude, request)),
      input_(name_of(request.input)),
      only_(request.only.begin(), request.only.end()) {
    for (Name name : only_) {
        while (name.has_parent()) above_only_.insert(name = name.parent());
    }
}

bool Selection::asks_for_side_file(const Name& file) const {
    const std::string extension = ascii_lower(file.extension());
    return only_.contains(file) || std::ranges::count(tool_->info.extensions, extension) > 0 ||
           std::ranges::any_of(include_, [&](const Glob& glob) { return names_extension(glob, extension); });
}

bool Selection::takes(const Name& file, Tally* tally) const {
    if (is_side_file(file.leaf()) && !asks_for_side_file(file)) return false;
    if (!only_.empty() && !is_within_any(file, only_)) return false;
    if (!include_.empty() || !exclude_.empty()) {
        const Glob::Subject subject = Glob::subject_of(file);
        const auto matches = [&](const Glob& glob) { return glob.matches(subject); };
        const bool is_included = include_.empty() || any_glob(include_, tally, matches);
        if (any_glob(exclude_, tally, matches) || !is_included) return false;
    }
    if (tool_->takes_name(file.leaf())) return true;
    if (tally != nullptr) ++tally->passed_over[ascii_lower(file.extension())];
    return false;
}

bool Selection::enters(const Name& folder, Tally* tally) const {
    if (!only_.empty() && !above_only_.contains(folder) && !is_within_any(folder, only_)) return false;
    if (folder.empty() || (include_.empty() && exclude_.empty())) return true;
    const Glob::Subject subject = Glob::subject_of(folder);
    if (any_glob(exclude_, tally, [&](const Glob& glob) { return glob.matches_all_in(subject); })) return false;
    return include_.empty() ||
           any_glob(include_, nullptr, [&](const Glob& glob) { return glob.may_match_in(subject); });
}

std::vector<BatchNote> Selection::notes(const Tally& tally) const {
    std::vector<BatchNote> notes;
    for (const Name& name : only_) {
        if (status_of(input_ / name).kind != FileKind::absent) continue;
        notes.push_back({std::format("the input has no '{}', which was selected", name.text()), true});
    }
    for (const auto* globs : {&include_, &exclude_}) {
        for (const Glob& glob : *globs) {
            if (!only_.empty() || tally.matched.contains(&glob)) continue;
            const bool is_include = globs == &include_;
            notes.push_back(
                {std::format("{} '{}' matched nothing", is_include ? "include" : "exclude", glob.text()), is_include});
        }
    }
    std::size_t total = 0;
    std::size_t named = 0;
    std::string kinds;
    for (const auto& [extension, count] : tally.passed_over) {
        total += count;
        if (++named > most_extensions_named) continue;
        kinds += std::format("{}{} {}", named == 1 ? "" : ", ", with_commas(count),
                             extension.empty() ? "with no extension" : extension);
    }
    if (total == 0) return notes;
    notes.push_back({std::format("passed over {} that {} doesn't take: {}{}", counted(total, "file"), tool_->info.name,
                                 kinds, named > most_extensions_named ? " and others" : "")});
    return notes;
}

}  // namespace tw
