#include <tickwork/tool/command_result.hpp>

#include <algorithm>
#include <format>

#include <tickwork/base/text.hpp>

namespace tw {
namespace {

void append(std::string& line, const std::string& part) { line += line.empty() ? part : ", " + part; }

}  // namespace

std::string_view to_string(FileChange::Kind kind) {
    using enum FileChange::Kind;
    return kind == create ? "create" : kind == modify ? "modify" : kind == rename ? "rename" : "delete";
}

std::string names_of(const FileChange& change) {
    const std::string from = change.kind == FileChange::Kind::rename ? change.old_name.text() + " -> " : "";
    return from + change.name.text() + (change.is_folder ? "/" : "");
}

std::string describe(const FileChange& change) {
    return std::format("{:9} {}", to_string(change.kind), names_of(change));
}

std::string tally_of(const std::vector<FileChange>& changes) {
    using enum FileChange::Kind;
    std::string line;
    for (const auto& [kind, word] :
         {std::pair(modify, " modified"), {create, " new"}, {rename, " renamed"}, {remove, " deleted"}}) {
        if (const auto count = std::ranges::count(changes, kind, &FileChange::kind))
            append(line, with_commas(count) + word);
    }
    return line;
}

std::size_t CommandResult::finding_count() const {
    const std::scoped_lock lock(mutex_);
    return findings_.size();
}

const FileFinding& CommandResult::finding(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return findings_[index];
}

std::size_t CommandResult::error_count() const {
    const std::scoped_lock lock(mutex_);
    return errors_;
}

std::size_t CommandResult::note_count() const {
    const std::scoped_lock lock(mutex_);
    return notes_.size();
}

const std::string& CommandResult::note(std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    return notes_[index];
}

std::vector<std::shared_ptr<const ProposedEdit>> CommandResult::edits() const {
    const std::scoped_lock lock(mutex_);
    return edits_;
}

std::string CommandResult::tally() const {
    using enum ProposedEdit::State;
    const std::scoped_lock lock(mutex_);
    std::string line;
    for (const auto& [state, words] :
         {std::pair(applied, " changed"), {dry_run, " to change"}, {discarded, " not changed"}}) {
        std::size_t files = 0;
        for (const auto& edit : edits_) files += edit->state == state ? edit->changes.size() : 0;
        if (files != 0) append(line, counted(files, "file") + words);
    }
    if (errors_ != 0) append(line, counted(errors_, "error"));
    if (findings_.size() > errors_) append(line, counted(findings_.size() - errors_, "warning"));
    return line.empty() && !notes_.empty() ? notes_.back() : line;
}

}  // namespace tw
