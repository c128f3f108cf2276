#include <tickwork/platform/entries.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <string>
#include <system_error>

#include "file_status.hpp"
#include "system_error.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

/// One `syncfs` also waits for what other programs wrote, so it pays only past this many.
constexpr std::size_t most_single_syncs = 32;

const char* c_name(const Name& name) { return name.text().c_str(); }

/// Calls a function that first tells the size of its answer. A failure gives an empty one.
std::string sized_answer(const auto& ask) {
    std::string answer(std::max<ssize_t>(ask(nullptr, 0), 0), '\0');
    if (!answer.empty()) answer.resize(std::max<ssize_t>(ask(answer.data(), answer.size()), 0));
    return answer;
}

void copy_extended_attributes(const char* from, const char* to) {
    const std::string keys = sized_answer([&](char* text, std::size_t size) { return ::llistxattr(from, text, size); });
    for (std::size_t start = 0; start < keys.size(); start = keys.find('\0', start) + 1) {
        const char* key = &keys[start];
        const std::string value =
            sized_answer([&](char* text, std::size_t size) { return ::lgetxattr(from, key, text, size); });
        ::lsetxattr(to, key, value.data(), value.size(), 0);
    }
}

}  // namespace

EntryStatus entry_status(const Name& entry) {
    struct stat info{};
    if (::lstat(c_name(entry), &info) == 0) {
        return {kind_of(info.st_mode), stamp_of(info), static_cast<fs::perms>(info.st_mode) & fs::perms::mask};
    }
    if (errno == ENOENT || errno == ENOTDIR) return {};
    throw system_error_at(path_of(entry));
}

Name link_target(const Name& link) {
    std::error_code error;
    const fs::path target = fs::read_symlink(path_of(link), error);
    if (error) throw FileError(path_of(link), error.message());
    return name_of(target);
}

bool move_entry(const Name& from, const Name& to, const Name& shown) {
    if (::renameat2(AT_FDCWD, c_name(from), AT_FDCWD, c_name(to), RENAME_NOREPLACE) == 0) return true;
    if (errno == EEXIST) return false;
    // NFS, among others, doesn't know the flag.
    if (errno == EINVAL || errno == ENOSYS) {
        if (entry_status(to).kind != FileKind::absent) return false;
        if (::renameat(AT_FDCWD, c_name(from), AT_FDCWD, c_name(to)) == 0) return true;
    }
    if (errno == EXDEV)
        throw FileError(path_of(shown), "is on another file system, so it can't be changed in one step");
    throw system_error_at(path_of(shown), "can't be changed");
}

void replace_file(const Name& from, const Name& to) {
    if (::renameat(AT_FDCWD, c_name(from), AT_FDCWD, c_name(to)) != 0) {
        throw system_error_at(path_of(to), "can't be written");
    }
}

bool add_hard_link(const Name& file, const Name& link) {
    return ::linkat(AT_FDCWD, c_name(file), AT_FDCWD, c_name(link), 0) == 0;
}

void remove_file(const Name& file) {
    if (::unlink(c_name(file)) != 0) throw system_error_at(path_of(file), "can't be removed");
}

void make_folder(const Name& folder, fs::perms permissions) {
    if (::mkdir(c_name(folder), static_cast<mode_t>((permissions | fs::perms::owner_all) & fs::perms::all)) != 0) {
        throw system_error_at(path_of(folder), "can't be made");
    }
}

bool remove_empty_folder(const Name& folder) {
    if (::rmdir(c_name(folder)) == 0) return true;
    if (errno == ENOTEMPTY || errno == EEXIST) return false;
    throw system_error_at(path_of(folder), "can't be removed");
}

void copy_attributes(const Name& from, const Name& to) {
    struct stat info{};
    if (::lstat(c_name(from), &info) != 0) throw system_error_at(path_of(from));
    // Only root may give a file away, but a member may give it to a group.
    for (const uid_t owner : {info.st_uid, static_cast<uid_t>(-1)}) {
        if (::lchown(c_name(to), owner, info.st_gid) == 0) break;
    }
    copy_extended_attributes(c_name(from), c_name(to));
    if (::chmod(c_name(to), info.st_mode & ALLPERMS) == 0) return;
    const FileError error = system_error_at(path_of(from), "can't keep its permissions");
    // Where all files have the same permissions, as on FAT, none may be set.
    if (entry_status(to).permissions != entry_status(from).permissions) throw FileError(error);
}

void touch(const Name& entry) {
    // The system's own "now" moves in ticks, so it may be the time that the file had. But only an owner may give
    // another.
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME, &now);
    const std::array times{now, now};
    if (::utimensat(AT_FDCWD, c_name(entry), times.data(), AT_SYMLINK_NOFOLLOW) == 0) return;
    ::utimensat(AT_FDCWD, c_name(entry), nullptr, AT_SYMLINK_NOFOLLOW);
}

void sync_together(const std::vector<Name>& entries) {
    const bool are_many = entries.size() > most_single_syncs;
    for (const Name& entry : entries) {
        const Descriptor opened(::open(c_name(entry), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
        if (!opened && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) continue;
        // Some file systems can't sync a folder.
        const bool is_synced = opened && ((are_many ? ::syncfs : ::fsync)(opened.get()) == 0 || errno == EINVAL);
        if (!is_synced) throw system_error_at(path_of(entry), "can't be written");
        if (are_many) return;
    }
}

}  // namespace tw
