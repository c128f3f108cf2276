#include <tickwork/platform/folder_lock.hpp>

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

// A folder can't be opened for writing, so it takes only shared locks. Each holder therefore sets its marks first and
// then looks for another's: of two that begin at once, at least one sees the other. `flock` is left alone, since
// users' scripts put that on folders too.

namespace tw {
namespace {

/// Bytes of a folder that a lock covers.
enum Mark : off_t { held_here, held_below };

void set_mark(const Descriptor& folder, Mark mark) {
    flock range{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = mark, .l_len = 1};
    ::fcntl(folder.get(), F_OFD_SETLK, &range);
}

bool has_foreign_mark(const Descriptor& folder, Mark mark) {
    flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = mark, .l_len = 1};
    return ::fcntl(folder.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

Descriptor open_folder(const std::filesystem::path& folder) {
    return Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

}  // namespace

std::optional<FolderLock> FolderLock::try_take(const std::filesystem::path& folder, const std::filesystem::path& top) {
    FolderLock lock;
    for (std::filesystem::path above = folder; above.has_relative_path() && above != top;) {
        above = above.parent_path();
        const Descriptor& opened = lock.folders_.emplace_back(open_folder(above));
        set_mark(opened, held_below);
        if (has_foreign_mark(opened, held_here)) return std::nullopt;
    }
    const Descriptor& opened = lock.folders_.emplace_back(open_folder(folder));
    if (!opened && errno == ENOENT) return std::nullopt;
    set_mark(opened, held_here);
    if (has_foreign_mark(opened, held_here) || has_foreign_mark(opened, held_below)) return std::nullopt;
    if (struct stat info{}; ::fstat(opened.get(), &info) == 0 && info.st_nlink == 0) return std::nullopt;
    return lock;
}

}  // namespace tw
