#include <tickwork/tool/edit.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <format>
#include <mutex>
#include <optional>
#include <utility>

#include <tickwork/base/text.hpp>

#include "edit/file_swap.hpp"
#include "edit/history_folder.hpp"
#include "edit/staged_tree.hpp"
#include "edit/text_file.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

using Buffer = std::vector<std::uint8_t>;
using LastLink = StagedTree::LastLink;

constexpr std::uint64_t largest_read_file = 2'000'000'000;
constexpr std::size_t most_names_in_a_message = 5;
constexpr std::size_t sniffed_bytes = 16'384;

std::string changed_cause(std::vector<Name>& names, std::string_view when) {
    std::string cause = std::format("has changed {}", when);
    const std::size_t shown = std::min(names.size(), most_names_in_a_message);
    for (std::size_t index = 1; index < shown; ++index)
        cause += (index == 1 ? "; so has " : ", ") + names[index].text();
    if (shown < names.size()) cause += " and " + counted(names.size() - shown, "other file");
    return cause;
}

FileError changed_error(const fs::path& project, std::vector<Name>& names, std::string_view when) {
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return {project / path_of(names.front()), changed_cause(names, when)};
}

void refuse_too_large(const fs::path& file, std::uint64_t size) {
    if (size > largest_read_file)
        throw FileError(file, std::format("is too large to read, at over {}", size_text(largest_read_file)));
}

bool is_file(const fs::path& path) { return status_of(name_of(path)).kind == FileKind::file; }

NotText not_text(const Name& file) { return {path_of(file), "is a binary file, not text"}; }

bool starts_as_binary(const Name& file) {
    std::array<std::uint8_t, sniffed_bytes> start{};
    const std::size_t count = std::fread(start.data(), 1, start.size(), open_for_reading(path_of(file)).get());
    return tw::starts_as_binary(Bytes(start).first(count));
}

/// Whether it is as the edit saw it. If so and `needs_digest`, it has one afterwards.
bool is_unchanged(const Name& project, Original& original, bool needs_digest, Stamp& stamp, Work& work) {
    const Name entry = project / original.name;
    const EntryStatus now = entry_status(entry);
    stamp = now.stamp.lasting();
    if (now.kind != original.status.kind || now.stamp.size != original.status.stamp.size) return false;
    if (original.digest) return digest_at(entry, now.kind, work) == *original.digest;
    if (now.stamp != original.status.stamp) return false;
    if (needs_digest) original.digest = digest_at(entry, now.kind, work);
    return true;
}

}  // namespace

FilesChanged::FilesChanged(const fs::path& project, std::vector<Name> names, std::string_view when)
    : FileError(changed_error(project, names, when)), names_(std::move(names)) {}

struct Edit::State {
    State(fs::path project_folder, std::string edit_title)
        : project(std::move(project_folder)), title(std::move(edit_title)) {}

    /// A file as it was staged at one moment, so that it can be read without the lock.
    struct Source {
        Name project;
        Name name;
        std::optional<StagedBytes> bytes;
    };

    /// The caller holds the lock.
    StagedTree& tree() {
        if (applied) throw FileError(project, std::format(R"(the edit "{}" has already been applied)", title));
        return staged ? *staged : staged.emplace(project);
    }

    Source look_up(const fs::path& file) {
        const std::scoped_lock lock(mutex);
        Name name = tree().resolve(file, LastLink::follow);
        return {tree().project(), name, tree().file(name)};
    }

    Source require(const fs::path& file) {
        Source source = look_up(file);
        if (!source.bytes) throw FileError(path_of(source.project / source.name), "doesn't exist");
        return source;
    }

    /// Throws if it is no longer as it was first seen.
    Buffer read_original(const Name& root, Original& original, Work& work) {
        const Name entry = root / original.name;
        const auto changed = [&] {
            return FilesChanged(path_of(root), {original.name}, "while the edit was being made");
        };
        if (entry_status(entry).kind != FileKind::file) throw changed();
        refuse_too_large(path_of(entry), original.status.stamp.size);
        Buffer bytes = read_file(path_of(entry), work);
        const Digest digest = digest_of(bytes);
        const Stamp stamp = entry_status(entry).stamp;
        const std::scoped_lock lock(mutex);
        if (original.digest ? *original.digest != digest : stamp != original.status.stamp) throw changed();
        original.digest = digest;
        return bytes;
    }

    void depend_on(Original* original) {
        const std::scoped_lock lock(mutex);
        if (original != nullptr) original->matters = true;
    }

    /// The text in `content`, or if there is none, in the source's original.
    TextFile read_text(const Source& source, const std::shared_ptr<const StagedContent>& content) {
        Work work;
        Original* original = source.bytes->original;
        const bool is_large = !content && original->status.stamp.size > sniffed_bytes;
        if (is_large && starts_as_binary(source.project / original->name)) throw not_text(source.project / source.name);
        std::optional<TextFile> file =
            TextFile::decode(content ? content->read(work) : read_original(source.project, *original, work));
        if (!file) throw not_text(source.project / source.name);
        depend_on(original);
        return std::move(*file);
    }

    void write(const Name& name, Bytes bytes, bool sets_format) {
        std::shared_ptr<const StagedContent> content = store.keep(bytes);
        const std::scoped_lock lock(mutex);
        tree().write(name, std::move(content), sets_format);
    }

    /// Throws unless the project is as the edit saw it. The result's journal is complete. The caller holds both locks.
    NetEffect checked_effect(Work& work) {
        const Name& root = tree().project();
        std::map<const Original*, Stamp> stamps;
        for (const StagedBytes& file : tree().net_effect().files) stamps[file.original];
        std::vector<Name> changed;
        for (auto& [name, original] : tree().originals()) {
            work.check();
            if (!original.matters || original.status.kind == FileKind::folder) continue;
            const bool is_moved = stamps.contains(&original);
            if (!is_unchanged(root, original, is_moved, stamps[&original], work)) changed.push_back(name);
        }

        NetEffect effect = tree().net_effect();
        Journal& journal = effect.journal;
        for (std::size_t index = 0; index < journal.files.size(); ++index) {
            JournalFile& file = journal.files[index];
            file.before.checked = stamps[effect.files[index].original];
            if (file.is_only_renamed()) file.after.checked = file.before.checked;
        }
        check_side(root, journal, Side::before, std::move(changed), work);
        journal.edit = {title, std::chrono::system_clock::now(), journal.changes_to(Side::after).size()};
        return effect;
    }

    const fs::path project;
    const std::string title;
    ContentStore store;
    std::mutex mutex;  ///< Guards all below, and the digest and `matters` of each original.
    std::optional<StagedTree> staged;
    std::optional<std::vector<FileChange>> applied;
};

Edit::Edit(fs::path project, std::string title)
    : state_(std::make_unique<State>(std::move(project), std::move(title))) {}
Edit::Edit(Edit&&) noexcept = default;
Edit& Edit::operator=(Edit&&) noexcept = default;
Edit::~Edit() = default;

const std::string& Edit::title() const { return state_->title; }

std::string Edit::read_text(const fs::path& file) try {
    const State::Source source = state_->require(file);
    return state_->read_text(source, source.bytes->content).text();
} catch (const OutsideProject&) {
    const std::optional<TextFile> text = TextFile::decode(read_bytes(file));
    if (!text) throw not_text(name_of(state_->project / file));
    return text->text();
}

Buffer Edit::read_bytes(const fs::path& file) try {
    Work work;
    const State::Source source = state_->require(file);
    if (source.bytes->content) return source.bytes->content->read(work);
    Buffer bytes = state_->read_original(source.project, *source.bytes->original, work);
    state_->depend_on(source.bytes->original);
    return bytes;
} catch (const OutsideProject&) {
    Work work;
    refuse_too_large(state_->project / file, status_of(name_of(state_->project / file)).stamp.size);
    return read_file(state_->project / file, work);
}

void Edit::write_text(const fs::path& file, std::string_view text) try {
    const State::Source source = state_->look_up(file);
    if (!source.bytes) {
        state_->write(source.name, to_bytes(text), true);
        return;
    }
    const std::optional<std::string> bytes = state_->read_text(source, source.bytes->format).encode(text);
    if (!bytes) throw FileError(path_of(source.project / source.name), "is UTF-16, and its new text isn't valid UTF-8");
    state_->write(source.name, to_bytes(*bytes), false);
} catch (const OutsideProject&) {
    if (!is_file(state_->project / file) || read_text(file) != text) throw;
}

void Edit::write_bytes(const fs::path& file, Bytes bytes) try {
    state_->write(state_->look_up(file).name, bytes, true);
} catch (const OutsideProject&) {
    if (!is_file(state_->project / file) || !std::ranges::equal(read_bytes(file), bytes)) throw;
}

void Edit::rename(const fs::path& from, const fs::path& to) {
    const std::scoped_lock lock(state_->mutex);
    StagedTree& tree = state_->tree();
    const Name old_name = tree.resolve(from, LastLink::keep);
    tree.rename(old_name, tree.resolve(to, LastLink::keep));
}

void Edit::remove(const fs::path& path) {
    const std::scoped_lock lock(state_->mutex);
    StagedTree& tree = state_->tree();
    tree.remove(tree.resolve(path, LastLink::keep));
}

std::vector<FileChange> Edit::changes() const {
    const std::scoped_lock lock(state_->mutex);
    if (state_->applied) return *state_->applied;
    return state_->staged ? state_->staged->net_effect().journal.changes_to(Side::after) : std::vector<FileChange>();
}

TextDiff Edit::diff(const FileChange& change, Work& work) const {
    std::unique_lock lock(state_->mutex);
    StagedTree& tree = state_->tree();
    if (change.is_folder || !change.changes_content) return {};
    if (std::max(change.old_size, change.new_size) > largest_diffed_file) return {.kind = TextDiff::Kind::too_large};
    Original* original = nullptr;
    const auto found = tree.originals().find(change.kind == FileChange::Kind::rename ? change.old_name : change.name);
    if (change.kind != FileChange::Kind::create && found != tree.originals().end()) original = &found->second;
    if (original != nullptr && original->status.kind != FileKind::file) return {};
    const StagedBytes staged =
        change.kind == FileChange::Kind::remove ? StagedBytes() : tree.file(change.name).value_or(StagedBytes());
    lock.unlock();

    const Buffer before = original != nullptr ? state_->read_original(tree.project(), *original, work) : Buffer();
    return diff_text(before, staged.content ? staged.content->read(work) : Buffer(), work);
}

void Edit::apply(Work& work) {
    const std::scoped_lock lock(state_->mutex);
    StagedTree& tree = state_->tree();
    if (tree.net_effect().journal.changes_to(Side::after).empty()) {
        state_->applied.emplace();
        return;
    }
    const Name& root = tree.project();
    HistoryFolder history(root, work);
    if (const std::optional<SettledEdit> settled = history.settle(); settled && !settled->kept_aside.empty()) {
        throw FileError(state_->project, "this edit wasn't applied. " + settled->describe());
    }
    NetEffect effect = state_->checked_effect(work);
    const auto fill = [&](std::size_t index, const Name& slot) {
        const StagedBytes& bytes = effect.files[index];
        FileSink sink(path_of(slot), path_of(root / effect.journal.files[index].after.name));
        sink.write(bytes.content->read(work));
        sink.close();
        if (bytes.original != nullptr) copy_attributes(root / bytes.original->name, slot);
    };
    history.apply(effect.journal, fill, work);
    state_->applied = effect.journal.changes_to(Side::after);
}

}  // namespace tw
