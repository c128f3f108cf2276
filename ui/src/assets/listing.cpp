#include "listing.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <tickwork/tool/walk.hpp>

namespace tw::ui::browser {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Takes the digits off the front of `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
    std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    text.remove_prefix(digits.size());
    while (digits.starts_with('0')) digits.remove_prefix(1);
    return digits;
}

std::strong_ordering compare_naturally(std::string_view a, std::string_view b) {
    while (!a.empty() && !b.empty()) {
        if (is_digit(a.front()) && is_digit(b.front())) {
            const std::string_view first = take_number(a);
            const std::string_view second = take_number(b);
            if (first.size() != second.size()) return first.size() <=> second.size();
            if (const auto order = first <=> second; order != 0) return order;
        } else if (a.front() != b.front()) {
            return a.substr(0, 1) <=> b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.size() <=> b.size();
}

/// Sorts by `comes_before`, moving each entry once.
void sort_entries(std::vector<Entry>& entries) {
    std::vector<Entry*> order;
    order.reserve(entries.size());
    for (Entry& entry : entries) order.push_back(&entry);
    std::ranges::sort(order, [](const Entry* a, const Entry* b) { return comes_before(*a, *b); });
    std::vector<Entry> sorted;
    sorted.reserve(entries.size());
    for (Entry* entry : order) sorted.push_back(std::move(*entry));
    entries = std::move(sorted);
}

/// Unsorted. Without `with_stamps` it asks the system only about links, and leaves each file's kind as `other`.
std::vector<Entry> read_entries(const fs::path& path, bool with_stamps, const Work& work) {
    const Folder folder(path);
    std::vector<Entry> entries;
    list_folder(path, [&](std::string_view name, FileKind kind) {
        work.check();
        if (is_entry_passed_over(name, kind == FileKind::folder)) return;
        FileStatus status = with_stamps || kind == FileKind::link ? folder.status(Name(name)) : FileStatus{kind};
        if (status.kind != FileKind::file && status.kind != FileKind::folder) return;
        if (status.kind == FileKind::folder) status.stamp.size = 0;
        Entry& entry = entries.emplace_back(std::string(name), fold_case(name), status.stamp);
        if (status.kind == FileKind::folder) entry.kind = AssetKind::folder;
        if (!with_stamps) return;
        const std::chrono::nanoseconds modified(status.stamp.modified);
        entry.modified =
            local_time(std::chrono::system_clock::time_point(std::chrono::floor<std::chrono::seconds>(modified)));
    });
    return entries;
}

/// A copy, since other workers may add to the sizes during a sort.
std::vector<std::uint64_t> amounts_of(const Listing& listing, SortKey key) {
    std::vector<std::uint64_t> amounts(listing.entries.size());
    for (std::size_t entry = 0; entry < amounts.size(); ++entry) {
        const auto [pixels, gpu_bytes] = listing.sizes->find(entry).value_or(TextureMeasure());
        amounts[entry] = key == SortKey::gpu ? gpu_bytes : static_cast<std::uint64_t>(pixels.width) * pixels.height;
    }
    return amounts;
}

}  // namespace

bool comes_before(const Entry& a, const Entry& b) {
    if (a.is_folder() != b.is_folder()) return a.is_folder();
    const auto order = compare_naturally(a.folded, b.folded);
    return order != 0 ? order < 0 : a.name < b.name;
}

Listing read_listing(const fs::path& folder, Previews::Classifier classify, const Work& work) {
    Listing listing{.entries = read_entries(folder, true, work)};
    MadeFiles made;
    listing.is_in_output = !made.output_folder_of(name_of(real_path(folder))).empty();
    std::map<std::string, std::uint32_t> extensions;
    for (Entry& entry : listing.entries) {
        work.check();
        entry.is_output = entry.is_folder() && is_output_folder(folder / entry.name, made);
        const std::size_t dot = entry.folded.rfind('.');
        if (entry.is_folder() || dot == std::string::npos) continue;
        entry.kind = classify(entry.name);
        const auto [known, is_new] = extensions.try_emplace(entry.folded.substr(dot), listing.extensions.size());
        if (is_new) listing.extensions.push_back(known->first);
        entry.extension = known->second;
    }
    sort_entries(listing.entries);
    listing.sizes = std::make_shared<TextureSizes>(listing.entries.size());
    return listing;
}

bool is_output_folder(const fs::path& folder, MadeFiles& made) {
    const Name name = name_of(folder);
    return made.output_folder_of(name) == name;
}

std::vector<std::string> list_subfolders(const fs::path& folder, const Work& work, std::vector<std::string>* files) {
    std::vector<Entry> entries = read_entries(folder, false, work);
    if (files == nullptr) std::erase_if(entries, [](const Entry& entry) { return !entry.is_folder(); });
    sort_entries(entries);
    std::vector<std::string> names;
    for (Entry& entry : entries) (entry.is_folder() ? &names : files)->push_back(std::move(entry.name));
    return names;
}

Filter::Filter(std::string_view text) {
    const std::string folded = fold_case(text);
    for (const auto word : std::views::split(folded, ' ')) words_.emplace_back(word.begin(), word.end());
}

bool Filter::matches(std::string_view folded) const {
    return std::ranges::all_of(words_, [&](const std::string& word) { return folded.find(word) != folded.npos; });
}

std::vector<std::uint32_t> arrange(const Listing& listing, const Filter& filter, Order order) {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t index = 0; index < listing.entries.size(); ++index) {
        if (filter.matches(listing.entries[index].folded)) rows.push_back(index);
    }
    if (order.key == SortKey::name && !order.descending) return rows;

    const auto amounts = needs_headers(order.key) ? amounts_of(listing, order.key) : std::vector<std::uint64_t>();
    const auto compare = [&](std::uint32_t a, std::uint32_t b) {
        if (!amounts.empty()) return amounts[a] <=> amounts[b];
        const Entry& first = listing.entries[a];
        const Entry& second = listing.entries[b];
        if (order.key == SortKey::size) return first.stamp.size <=> second.stamp.size;
        if (order.key == SortKey::modified) return first.stamp.modified <=> second.stamp.modified;
        if (order.key == SortKey::name) return a <=> b;
        return listing.extensions[first.extension] <=> listing.extensions[second.extension];
    };
    std::ranges::stable_sort(rows, [&](std::uint32_t a, std::uint32_t b) {
        const bool is_folder = listing.entries[a].is_folder();
        if (is_folder != listing.entries[b].is_folder()) return is_folder;
        if (!amounts.empty() && (amounts[a] == 0) != (amounts[b] == 0)) return amounts[b] == 0;
        return order.descending ? compare(a, b) > 0 : compare(a, b) < 0;
    });
    return rows;
}

std::vector<std::uint32_t> match_entries(const Listing& before, const Listing& after) {
    std::vector<std::uint32_t> matches;
    matches.reserve(before.entries.size());
    std::uint32_t next = 0;
    for (const Entry& entry : before.entries) {
        while (next < after.entries.size() && comes_before(after.entries[next], entry)) ++next;
        const bool found = next < after.entries.size() && after.entries[next].name == entry.name;
        matches.push_back(found ? next : no_entry);
    }
    return matches;
}

void carry_sizes(const Listing& before, const Listing& after) {
    if (before.sizes->read_count() == 0) return;
    const std::vector<std::uint32_t> matches = match_entries(before, after);
    for (std::size_t entry = 0; entry < matches.size(); ++entry) {
        const std::uint32_t now = matches[entry];
        if (now == no_entry || after.entries[now].stamp != before.entries[entry].stamp) continue;
        if (const auto known = before.sizes->find(entry)) after.sizes->set(now, *known);
    }
}

void measure_entry(const fs::path& folder, const Listing& listing, std::size_t entry, Previews::Measurer measure,
                   Work& work) {
    if (listing.sizes->find(entry)) return;
    work.check();
    const Entry& file = listing.entries[entry];
    listing.sizes->set(entry, file.is_folder() ? TextureMeasure() : measure(folder / file.name, work));
}

}  // namespace tw::ui::browser
