#include <tickwork/platform/files.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <system_error>

#include <tickwork/platform/entries.hpp>

#include "file_status.hpp"
#include "system_error.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t second = 1'000'000'000;
constexpr mode_t new_file_mode = 0666;
constexpr std::string_view writing = "can't be written";

/// Wraps for dates centuries away, which still tells versions apart.
std::int64_t nanoseconds(timespec time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * second + time.tv_nsec);
}

bool is_in_current_tick(const Stamp& stamp) { return stamp_time() - stamp.changed < clock_tick_of(stamp); }

FileStatus status_at(int folder, const Name& name) {
    struct stat info{};
    if (::fstatat(folder, name.text().c_str(), &info, 0) == 0) return {kind_of(info.st_mode), stamp_of(info)};
    return {errno == ENOENT || errno == ENOTDIR || errno == EBADF ? FileKind::absent : FileKind::unreachable};
}

/// `shown` makes the path for an error, which costs too much to do for every file.
Fingerprint fingerprint_at(int folder, const char* name, const auto& shown, Work& work, std::uint64_t most) {
    const Descriptor file(::openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file && errno == EBADF) errno = ENOENT;
    struct stat info{};
    if (!file || ::fstat(file.get(), &info) != 0) throw system_error_at(shown());
    if (!S_ISREG(info.st_mode)) throw FileError(shown(), "is not a regular file");
    Stamp stamp = stamp_of(info);
    if (is_in_current_tick(stamp)) stamp.changed = 0;

    Hasher hasher;
    std::array<std::uint8_t, 64 << 10> piece;
    for (std::uint64_t done = 0; done < std::min(stamp.size, most);) {
        work.check();
        const ssize_t count = ::read(file.get(), piece.data(), std::min<std::uint64_t>(piece.size(), most - done));
        if (count < 0) throw system_error_at(shown());
        if (count == 0) break;
        hasher.add(Bytes(piece).first(count));
        done += count;
    }
    return {stamp, hasher.digest()};
}

}  // namespace

Stamp stamp_of(const struct stat& info) {
    return {static_cast<std::uint64_t>(info.st_size), info.st_ino, nanoseconds(info.st_mtim),
            nanoseconds(info.st_ctim)};
}

/// A tick is up to 10 ms on most file systems, and 2 s on those that keep whole seconds.
std::int64_t clock_tick_of(const Stamp& stamp) { return stamp.changed % second == 0 ? 2 * second : second / 50; }

FileKind kind_of(mode_t mode) {
    if (S_ISREG(mode)) return FileKind::file;
    if (S_ISDIR(mode)) return FileKind::folder;
    return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

fs::path path_of(const Name& name) { return name.text(); }
Name name_of(const fs::path& path) { return path.native(); }

fs::path real_path(const fs::path& path) {
    std::error_code error;
    const fs::path full = fs::absolute(path, error);
    fs::path real = fs::canonical(full, error);
    if (!error) return real;
    const bool is_missing = error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory;
    if (!is_missing || !full.has_relative_path()) throw FileError(path, error.message());
    real = tidy(real_path(full.parent_path()) / full.filename());
    const fs::path target = fs::read_symlink(real, error);
    // A link through a missing folder back to itself, such as a -> missing/../a, is no loop to the system.
    const bool is_followed =
        !error && std::ranges::count(target.lexically_normal(), "..") == std::ranges::count(target, "..");
    return error ? real : is_followed ? real_path(real.parent_path() / target) : tidy(real.parent_path() / target);
}

std::int64_t stamp_time() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

FileStatus status_of(const Name& full_name) { return status_at(AT_FDCWD, full_name); }

bool is_link(const Name& full_name) {
    struct stat info{};
    return ::lstat(full_name.text().c_str(), &info) == 0 && S_ISLNK(info.st_mode);
}

bool is_writable(const fs::path& path) { return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

Fingerprint fingerprint_of(const fs::path& file, Work& work, std::uint64_t most) {
    return fingerprint_at(AT_FDCWD, file.c_str(), [&] { return file; }, work, most);
}

Folder::Folder(fs::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    if (!descriptor_ && errno != ENOENT && errno != ENOTDIR && errno != EACCES) throw system_error_at(path_);
}

FileStatus Folder::status(const Name& name) const { return status_at(descriptor_.get(), name); }

Fingerprint Folder::fingerprint(const Name& name, Work& work) const {
    const auto shown = [&] { return path_ / path_of(name); };
    return fingerprint_at(descriptor_.get(), name.text().c_str(), shown, work, UINT64_MAX);
}

Fingerprint Folder::content(const Name& name, const Fingerprint& known, Work& work) const {
    const FileStatus now = status(name);
    if (now.kind != FileKind::file) return {};
    if (now.stamp == known.stamp) return known;
    try {
        return fingerprint(name, work);
    } catch (const FileError&) {
        return {};
    }
}

void list_folder(const fs::path& folder, const std::function<void(std::string_view, FileKind)>& visit) {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
    if (!stream) throw system_error_at(folder);
    for (;;) {
        errno = 0;
        const dirent* entry = ::readdir(stream.get());
        if (entry == nullptr) break;
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..") continue;
        struct stat info{};
        info.st_mode = DTTOIF(entry->d_type);
        if (entry->d_type == DT_UNKNOWN) ::fstatat(::dirfd(stream.get()), entry->d_name, &info, AT_SYMLINK_NOFOLLOW);
        visit(name, kind_of(info.st_mode));
    }
    if (errno != 0) throw system_error_at(folder);
}

CFile open_for_reading(const fs::path& file) {
    CFile stream(std::fopen(file.c_str(), "rbe"), std::fclose);
    if (!stream) throw system_error_at(file);
    return stream;
}

Descriptor standard_stream_at(const fs::path& file) {
    struct stat named{};
    if (::stat(file.c_str(), &named) != 0) return Descriptor();
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat info{};
        const bool is_it = ::fstat(stream, &info) == 0 && info.st_dev == named.st_dev && info.st_ino == named.st_ino;
        if (is_it) return Descriptor(::fcntl(stream, F_DUPFD_CLOEXEC, 0));
    }
    return Descriptor();
}

FileSink::FileSink(const fs::path& file, fs::path shown)
    : shown_(std::move(shown)),
      descriptor_(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, new_file_mode)) {
    if (!descriptor_) throw system_error_at(shown_, writing);
}

void FileSink::write(Bytes bytes) {
    put(bytes, std::nullopt);
    size_ += bytes.size();
}

void FileSink::overwrite(std::uint64_t offset, Bytes bytes) { put(bytes, offset); }

void FileSink::put(Bytes bytes, std::optional<std::uint64_t> offset) {
    while (!bytes.empty()) {
        const ssize_t count = offset ? ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), *offset)
                                     : ::write(descriptor_.get(), bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) throw system_error_at(shown_, writing);
        bytes = bytes.subspan(count);
        if (offset) *offset += count;
    }
}

void FileSink::sync() {
    if (::fdatasync(descriptor_.get()) != 0) throw system_error_at(shown_, writing);
}

Stamp FileSink::close() {
    struct stat info{};
    if (::fstat(descriptor_.get(), &info) != 0 || ::close(descriptor_.release()) != 0) {
        throw system_error_at(shown_, writing);
    }
    return stamp_of(info);
}

}  // namespace tw
