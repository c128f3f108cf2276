#include "edit/journal.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <fstream>
#include <iomanip>
#include <locale>
#include <set>
#include <sstream>
#include <tuple>

#include "records/output_folder.hpp"

// docs/edits.md describes the format.

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "tickwork-edit";
constexpr int format = 1;
constexpr std::uint64_t largest_journal = 1'000'000'000;

FileError damaged(const Name& file) { return {path_of(file), "is damaged"}; }

std::string last_line_for(std::string_view body) { return std::format("end {:016x}\n", hash_of(body)); }

std::string_view word_for(Side side) { return side == Side::before ? "folder-before" : "folder-after"; }

void require_plain_file(const Name& file) {
    const EntryStatus status = entry_status(file);
    if (status.kind != FileKind::file || status.stamp.size > largest_journal) throw damaged(file);
}

JournalSummary take_summary(std::istream& stream, const Name& file) {
    stream.imbue(std::locale::classic());
    std::string word;
    int version = 0;
    if (!(stream >> std::setw(magic.size() + 1) >> word >> version) || word != magic) throw damaged(file);
    if (version != format) {
        throw FileError(path_of(file), std::format("has format {}, from another version of Tickwork", version));
    }
    JournalSummary summary;
    std::int64_t nanoseconds = 0;
    stream >> std::quoted(summary.edit.title) >> nanoseconds >> summary.edit.files >> summary.kept_bytes;
    if (!stream) throw damaged(file);
    summary.edit.time += std::chrono::floor<std::chrono::system_clock::duration>(std::chrono::nanoseconds(nanoseconds));
    return summary;
}

Name take_name(std::istream& stream) {
    std::string text;
    stream >> std::quoted(text);
    if (!text.empty() && !is_editable_name(text)) stream.setstate(std::ios::failbit);
    return text;
}

FileChange change_of(const FileVersion& from, const FileVersion& to, bool changes_content) {
    FileChange change{.name = to.name, .old_size = from.size, .new_size = to.size, .changes_content = changes_content};
    if (from.name.empty()) {
        change.kind = FileChange::Kind::create;
    } else if (to.name.empty()) {
        change.kind = FileChange::Kind::remove;
        change.name = from.name;
    } else if (from.name != to.name) {
        change.kind = FileChange::Kind::rename;
        change.old_name = from.name;
    }
    return change;
}

}  // namespace

bool is_editable_name(const Name& name) {
    const std::string& text = name.text();
    if (!is_output_name(name) || text.find('\0') != std::string::npos) return false;
    // Windows has drives, and a second separator.
    const fs::path path = path_of(name);
    const std::vector<std::string_view> parts = name.parts();
    if (path.has_root_path() || std::distance(path.begin(), path.end()) != std::ssize(parts)) return false;
    return std::ranges::none_of(parts, [](std::string_view part) {
        return part.starts_with('.') && (fold_case(part) == ".git" || fold_case(part) == own_folder_name);
    });
}

Digest digest_at(const Name& entry, FileKind kind, Work& work) {
    if (kind == FileKind::link) return digest_of(to_bytes(link_target(entry).text()));
    return fingerprint_of(path_of(entry), work).digest;
}

bool FileVersion::is_at(const Name& entry, Work& work) {
    const EntryStatus now = entry_status(entry);
    if (now.kind != (is_link ? FileKind::link : FileKind::file)) return false;
    if (now.stamp.lasting() == checked) return true;
    if ((!is_link && now.stamp.size != size) || digest_at(entry, now.kind, work) != digest) return false;
    checked = now.stamp.lasting();
    return true;
}

bool JournalFile::is_only_renamed() const {
    return !before.name.empty() && !after.name.empty() && before.digest == after.digest;
}

std::vector<FileChange> Journal::changes_to(Side side) const {
    std::vector<FileChange> changes;
    changes.reserve(files.size());
    for (const JournalFile& file : files) {
        changes.push_back(change_of(file[other(side)], file[side], !file.is_only_renamed()));
    }
    for (const Side holder : {Side::before, Side::after}) {
        std::set<Name> parents;
        for (const JournalFile& file : files) parents.insert(file[holder].name.parent());
        for (const JournalFolder& folder : folders[holder]) parents.insert(folder.name.parent());
        const FileChange::Kind kind = holder == side ? FileChange::Kind::create : FileChange::Kind::remove;
        for (const JournalFolder& folder : folders[holder]) {
            if (!parents.contains(folder.name))
                changes.push_back({.kind = kind, .name = folder.name, .is_folder = true});
        }
    }
    // A name that is taken again is removed first.
    std::ranges::sort(changes, [](const FileChange& left, const FileChange& right) {
        return std::tie(left.name, right.kind) < std::tie(right.name, left.kind);
    });
    return changes;
}

std::string encode(const Journal& journal) {
    std::uint64_t kept_bytes = 0;
    for (const JournalFile& file : journal.files) kept_bytes += file.is_only_renamed() ? 0 : file.before.size;
    std::ostringstream stream;
    stream.imbue(std::locale::classic());
    stream << magic << ' ' << format << '\n' << std::quoted(journal.edit.title) << ' ';
    stream << std::chrono::nanoseconds(journal.edit.time.time_since_epoch()).count() << ' ';
    stream << journal.edit.files << ' ' << kept_bytes << '\n';
    for (const JournalFile& file : journal.files) {
        stream << "file";
        for (const FileVersion* version : {&file.before, &file.after}) {
            stream << ' ' << std::quoted(version->name.text()) << ' ' << version->is_link << ' ' << version->size;
            stream << ' ' << version->digest.high << ' ' << version->digest.low;
        }
        stream << '\n';
    }
    for (const Side side : {Side::before, Side::after}) {
        for (const JournalFolder& folder : journal.folders[side]) {
            stream << word_for(side) << ' ' << std::quoted(folder.name.text()) << ' ';
            stream << static_cast<unsigned>(folder.permissions) << '\n';
        }
    }
    const std::string body = stream.str();
    return body + last_line_for(body);
}

Journal read_journal(const Name& file) {
    require_plain_file(file);
    Work work;
    const std::vector<std::uint8_t> bytes = read_file(path_of(file), work);
    const std::string_view text = to_text(bytes);
    const std::string_view body = text.substr(0, text.size() - last_line_for("").size());
    std::istringstream stream{std::string(body)};
    Journal journal{.edit = take_summary(stream, file).edit};
    if (text.substr(body.size()) != last_line_for(body)) throw damaged(file);

    for (std::string word; stream >> word;) {
        if (word == "file") {
            JournalFile& entry = journal.files.emplace_back();
            for (FileVersion* version : {&entry.before, &entry.after}) {
                version->name = take_name(stream);
                stream >> version->is_link >> version->size >> version->digest.high >> version->digest.low;
            }
        } else {
            const Side side = word == word_for(Side::before) ? Side::before : Side::after;
            const Name name = take_name(stream);
            unsigned permissions = 0;
            if (!(stream >> permissions) || word != word_for(side) || name.empty()) throw damaged(file);
            journal.folders[side].push_back({name, static_cast<fs::perms>(permissions)});
        }
        if (!stream) throw damaged(file);
    }
    return journal;
}

JournalSummary read_journal_summary(const Name& file) {
    require_plain_file(file);
    std::ifstream stream(path_of(file), std::ios::binary);
    return take_summary(stream, file);
}

}  // namespace tw
