#include "edit/staged_tree.hpp"

#include <algorithm>
#include <format>

#include "edit/file_swap.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr int most_links_in_a_path = 40;

/// Within this time of a write, another may leave a file's stamp as it is.
constexpr std::int64_t longest_clock_tick = 2'000'000'000;
/// A larger file takes too long to write for that to happen.
constexpr std::uint64_t largest_quickly_written_file = 16'000'000;

/// Adds a path's parts to a stack, so that its first is on top.
void push_parts(std::vector<std::string>& stack, const fs::path& path) {
    const std::size_t below = stack.size();
    for (const fs::path& part : path.relative_path()) {
        if (!part.empty() && part != ".") stack.push_back(name_of(part).text());
    }
    std::reverse(stack.begin() + static_cast<std::ptrdiff_t>(below), stack.end());
}

FileVersion version_of(const Original& original, const Name& name) {
    return {.name = name,
            .is_link = original.status.kind == FileKind::link,
            .size = original.status.stamp.size,
            .digest = original.digest.value_or(Digest())};
}

}  // namespace

StagedTree::StagedTree(const fs::path& project) : project_(name_of(real_path(project))) {
    Original& top = originals_[Name()];
    top.status = entry_status(project_);
    if (top.status.kind != FileKind::folder) throw FileError(project, "is not a folder");
    root_.bytes.original = &top;
}

Name StagedTree::resolve(const fs::path& path, LastLink last_link) {
    if (name_of(path).text().find('\0') != std::string::npos) throw FileError(path, "has a zero character in its name");
    Name at = project_;
    std::vector<std::string> parts;
    const auto go_to = [&](const fs::path& rest) {
        if (rest.has_root_path()) at = name_of(rest.root_path());
        push_parts(parts, rest);
    };
    go_to(path);
    for (int links = 0; !parts.empty();) {
        const std::string part = std::move(parts.back());
        parts.pop_back();
        if (part == "..") {
            if (at.has_parent()) at = at.parent();
            continue;
        }
        Name next = at.joined(part);
        const std::optional<Name> target = parts.empty() && last_link == LastLink::keep ? std::nullopt : link_at(next);
        if (!target) {
            at = std::move(next);
            continue;
        }
        if (++links > most_links_in_a_path) throw FileError(path, "leads through a loop of links");
        go_to(path_of(*target));
    }
    const std::optional<Name> name = at.relative_to(project_);
    if (!name) throw OutsideProject(path, std::format("is outside the project, at {}", at.text()));
    if (name->empty()) throw FileError(path_of(project_), "is the project itself");
    if (!is_editable_name(*name)) throw FileError(path, "is in .git or .tickwork, which an edit leaves alone");
    return *name;
}

std::optional<Name> StagedTree::link_at(const Name& full_name) {
    const std::optional<Name> name = full_name.relative_to(project_);
    if (!name) return is_link(full_name) ? std::optional(link_target(full_name)) : std::nullopt;
    const Node* node = find(*name);
    if (node == nullptr || node->kind != FileKind::link) return std::nullopt;
    node->bytes.original->matters = true;
    return link_target(project_ / node->bytes.original->name);
}

std::optional<StagedBytes> StagedTree::file(const Name& name) {
    const Node* node = find(name);
    if (node == nullptr) return std::nullopt;
    if (node->kind == FileKind::file) return node->bytes;
    throw error_at(name, node->kind == FileKind::folder ? "is a folder" : "is not a regular file");
}

void StagedTree::write(const Name& name, std::shared_ptr<const StagedContent> content, bool sets_format) {
    if (!file(name)) {
        require_room(name, {});
        attach(name, std::make_unique<Node>(Node{.kind = FileKind::file, .bytes = {nullptr, content, content}}));
        return;
    }
    StagedBytes& bytes = require(name).bytes;
    Original* original = bytes.original;
    if (original != nullptr && has_content(*original, *content)) {
        bytes = {original};
    } else {
        if (original != nullptr) take_whole(name, require(name));
        if (sets_format) bytes.format = content;
        bytes.content = std::move(content);
    }
    if (original != nullptr) original->matters = true;
}

void StagedTree::rename(const Name& from, const Name& to) {
    Node& node = require(from);
    if (to == from) return;
    if (to.is_within(from) && node.kind == FileKind::folder) throw error_at(from, "can't be moved into itself");
    require_room(to, from);
    take_whole(from, node);
    attach(to, detach(from));
}

void StagedTree::remove(const Name& name) {
    take_whole(name, require(name));
    detach(name);
}

StagedTree::Node* StagedTree::find(const Name& name) {
    Node* node = &root_;
    for (const std::string_view part : name.parts()) {
        node = node->kind == FileKind::folder ? child_of(*node, part) : nullptr;
        if (node == nullptr) break;
    }
    return node;
}

StagedTree::Node& StagedTree::require(const Name& name) {
    Node* node = find(name);
    if (node == nullptr) throw error_at(name, "doesn't exist");
    return *node;
}

StagedTree::Node* StagedTree::child_of(Node& folder, std::string_view leaf) {
    if (const auto known = folder.children.find(leaf); known != folder.children.end()) return known->second.get();
    if (folder.bytes.original == nullptr) return nullptr;
    const Name name = folder.bytes.original->name.joined(leaf);
    // One that was seen and is no child has been moved or removed.
    if (originals_.contains(name)) return nullptr;
    const EntryStatus status = entry_status(project_ / name);
    if (status.kind == FileKind::absent) {
        if (folder.leaves) folder.leaves->erase({fold_case(leaf), std::string(leaf)});
        return nullptr;
    }
    if (!leaves_of(folder).contains({fold_case(leaf), std::string(leaf)})) {
        // Either it is newer than the listing, or the file system found it under a name of another case.
        bool is_listed = look_alikes(folder, leaf).empty();
        const auto note = [&](std::string_view listed, FileKind) { is_listed |= listed == leaf; };
        if (!is_listed) list_folder(path_of(project_ / name.parent()), note);
        if (!is_listed) return nullptr;
        folder.leaves->emplace(fold_case(leaf), leaf);
    }
    Original& original = originals_[name] = {name, status};
    const bool is_new = stamp_time() - status.stamp.changed < longest_clock_tick;
    if (status.kind == FileKind::file && is_new && status.stamp.size <= largest_quickly_written_file)
        learn_digest(original);
    auto node = std::make_unique<Node>(Node{.kind = status.kind, .bytes = {&original}});
    return folder.children.emplace(leaf, std::move(node)).first->second.get();
}

std::set<std::pair<std::string, std::string>>& StagedTree::leaves_of(Node& folder) {
    if (folder.leaves) return *folder.leaves;
    std::set<std::pair<std::string, std::string>> leaves;
    if (folder.bytes.original != nullptr) {
        list_folder(path_of(project_ / folder.bytes.original->name),
                    [&](std::string_view leaf, FileKind) { leaves.emplace(fold_case(leaf), leaf); });
    }
    return folder.leaves.emplace(std::move(leaves));
}

std::vector<std::string> StagedTree::look_alikes(Node& folder, std::string_view leaf) {
    const std::string folded = fold_case(leaf);
    const auto& leaves = leaves_of(folder);
    std::vector<std::string> alike;
    for (auto at = leaves.lower_bound({folded, ""}); at != leaves.end() && at->first == folded; ++at) {
        alike.push_back(at->second);
    }
    return alike;
}

void StagedTree::require_room(const Name& name, const Name& leaving) {
    Node* folder = &root_;
    Name at;
    for (const std::string_view part : name.parts()) {
        const Name next = at.joined(part);
        Node* node = next == leaving ? nullptr : child_of(*folder, part);
        if (node == nullptr) {
            for (const std::string& leaf : look_alikes(*folder, part)) {
                if (at.joined(leaf) == leaving) continue;
                throw error_at(next,
                               std::format("differs only by letter case from {}, which Windows and macOS take for "
                                           "the same name",
                                           leaf));
            }
            return;
        }
        if (next == name) throw error_at(name, "already exists");
        if (node->kind != FileKind::folder) throw error_at(next, "is not a folder");
        folder = node;
        at = next;
    }
}

void StagedTree::take_whole(const Name& name, Node& node) {
    std::vector<Original*> taken;
    visit_all(name, node, [&](const Name& part, Node& found) {
        Original* original = found.bytes.original;
        if (original == nullptr) return;
        if (!is_editable_name(part)) throw error_at(part, "would be moved or removed, but an edit leaves it alone");
        if (found.kind == FileKind::other) throw error_at(part, "is not a regular file");
        const Name entry = project_ / original->name;
        if (is_read_only(entry, entry_status(entry))) throw read_only_error(entry);
        taken.push_back(original);
        if (found.kind != FileKind::folder) return;
        list_folder(path_of(entry), [&](std::string_view leaf, FileKind) { static_cast<void>(child_of(found, leaf)); });
    });
    for (Original* original : taken) original->matters = true;
}

void StagedTree::attach(const Name& name, std::unique_ptr<Node> node) {
    if (find(name.parent()) == nullptr) attach(name.parent(), std::make_unique<Node>());
    Node& folder = require(name.parent());
    leaves_of(folder).emplace(fold_case(name.leaf()), name.leaf());
    folder.children.emplace(name.leaf(), std::move(node));
}

std::unique_ptr<StagedTree::Node> StagedTree::detach(const Name& name) {
    Node& folder = require(name.parent());
    const std::string leaf(name.leaf());
    leaves_of(folder).erase({fold_case(leaf), leaf});
    return std::move(folder.children.extract(leaf).mapped());
}

void StagedTree::visit_all(const Name& name, Node& node, const Visit& visit) {
    visit(name, node);
    for (const auto& [leaf, child] : node.children) visit_all(name.joined(leaf), *child, visit);
}

NetEffect StagedTree::net_effect() {
    std::map<Name, Original*> unclaimed;
    for (auto& [name, original] : originals_) unclaimed.emplace_hint(unclaimed.end(), name, &original);
    visit_all({}, root_, [&](const Name&, const Node& node) {
        if (node.kind != FileKind::folder && node.bytes.original != nullptr) unclaimed.erase(node.bytes.original->name);
    });

    NetEffect effect;
    const auto add = [&](const Name& name, const StagedBytes& bytes) {
        JournalFile& file = effect.journal.files.emplace_back();
        if (bytes.original != nullptr) file.before = version_of(*bytes.original, bytes.original->name);
        if (bytes.content) {
            file.after = {.name = name, .size = bytes.content->size, .digest = bytes.content->digest};
        } else if (!name.empty()) {
            file.after = version_of(*bytes.original, name);
        }
        effect.files.push_back(bytes);
    };
    visit_all({}, root_, [&](const Name& name, const Node& node) {
        StagedBytes bytes = node.bytes;
        const auto found = unclaimed.find(name);
        Original* there = found != unclaimed.end() && found->second->status.kind == node.kind ? found->second : nullptr;
        if (node.kind == FileKind::folder) {
            const fs::perms permissions =
                bytes.original != nullptr ? bytes.original->status.permissions : fs::perms::unknown;
            if (there != nullptr && (permissions == fs::perms::unknown || permissions == there->status.permissions)) {
                unclaimed.erase(found);
            } else {
                effect.journal.folders.after.push_back({name, permissions});
            }
            return;
        }
        // A new file where one was removed is a write to that one.
        if (bytes.original == nullptr && there != nullptr) {
            bytes.original = there;
            unclaimed.erase(found);
            if (has_content(*there, *bytes.content)) return;
        }
        if (bytes.content || bytes.original->name != name) add(name, bytes);
    });
    for (const auto& [name, original] : unclaimed) {
        if (original->status.kind == FileKind::folder) {
            effect.journal.folders.before.push_back({name, original->status.permissions});
        } else {
            add({}, {original});
        }
    }
    return effect;
}

void StagedTree::learn_digest(Original& original) const try {
    Work work;
    const Name entry = project_ / original.name;
    const Digest digest = digest_at(entry, FileKind::file, work);
    if (entry_status(entry).stamp == original.status.stamp) original.digest = digest;
} catch (const FileError&) {
    return;
}

bool StagedTree::has_content(Original& original, const StagedContent& content) const {
    if (original.status.stamp.size != content.size) return false;
    if (!original.digest) learn_digest(original);
    return original.digest == content.digest;
}

FileError StagedTree::error_at(const Name& name, std::string cause) const {
    return {path_of(project_ / name), std::move(cause)};
}

}  // namespace tw
