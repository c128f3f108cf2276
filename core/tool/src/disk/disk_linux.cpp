#include "disk/disk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <format>
#include <memory>
#include <random>
#include <system_error>

namespace tw {
namespace {

constexpr std::int64_t second = 1'000'000'000;
constexpr mode_t new_file_mode = 0666;
constexpr std::string_view writing = "can't be written";

Stamp stamp_of(const struct stat& info) {
    return {static_cast<std::uint64_t>(info.st_size), info.st_ino, info.st_mtim.tv_sec * second + info.st_mtim.tv_nsec,
            info.st_ctim.tv_sec * second + info.st_ctim.tv_nsec};
}

FileKind kind_of(mode_t mode) {
    if (S_ISREG(mode)) return FileKind::file;
    if (S_ISDIR(mode)) return FileKind::folder;
    return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

/// File times move in ticks: up to 10 ms on most file systems, and 2 s on those that keep whole seconds.
bool is_in_current_tick(const Stamp& stamp) {
    const std::int64_t tick = stamp.changed % second == 0 ? 2 * second : second / 50;
    return stamp_time() - stamp.changed < tick;
}

}  // namespace

Digest digest_of(Bytes bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

std::uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::int64_t stamp_time() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

Descriptor::~Descriptor() {
    if (number_ >= 0) ::close(number_);
}

FileError system_error_at(const std::filesystem::path& file, std::string_view doing) {
    const std::string cause = std::generic_category().message(errno);
    return {file, doing.empty() ? cause : std::format("{}: {}", doing, cause)};
}

Folder::Folder(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
    if (!descriptor_ && errno != ENOENT) throw system_error_at(path_);
}

FileStatus Folder::status(const std::string& name) const {
    struct stat info{};
    if (::fstatat(descriptor_.get(), name.c_str(), &info, 0) == 0) return {kind_of(info.st_mode), stamp_of(info)};
    return {errno == ENOENT || errno == ENOTDIR || errno == EBADF ? FileKind::absent : FileKind::unreachable};
}

Fingerprint Folder::fingerprint(const std::string& name, Work& work, std::uint64_t most) const {
    const Descriptor file(::openat(descriptor_.get(), name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat info{};
    if (!file || ::fstat(file.get(), &info) != 0) throw system_error_at(path_ / name);
    if (!S_ISREG(info.st_mode)) throw FileError(path_ / name, "is not a regular file");
    Stamp stamp = stamp_of(info);
    if (is_in_current_tick(stamp)) stamp.changed = 0;

    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    std::array<std::uint8_t, 64 << 10> piece;
    for (std::uint64_t done = 0; done < std::min(stamp.size, most);) {
        work.check();
        const ssize_t count = ::read(file.get(), piece.data(), std::min<std::uint64_t>(piece.size(), most - done));
        if (count < 0) throw system_error_at(path_ / name);
        if (count == 0) break;
        XXH3_128bits_update(state.get(), piece.data(), count);
        done += count;
    }
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return {stamp, {hash.low64, hash.high64}};
}

void list_folder(const std::filesystem::path& folder, const std::function<void(std::string_view, FileKind)>& visit) {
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

std::string unique_name(std::string_view prefix) {
    std::random_device random;
    return std::format("{}{:08x}{:08x}", prefix, random(), random());
}

Descriptor standard_stream_at(const std::filesystem::path& file) {
    struct stat named{};
    if (::stat(file.c_str(), &named) != 0) return Descriptor();
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat info{};
        const bool is_it = ::fstat(stream, &info) == 0 && info.st_dev == named.st_dev && info.st_ino == named.st_ino;
        if (is_it) return Descriptor(::fcntl(stream, F_DUPFD_CLOEXEC, 0));
    }
    return Descriptor();
}

FileSink::FileSink(const std::filesystem::path& file, std::filesystem::path shown)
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

std::optional<FileLock> FileLock::try_take(const std::filesystem::path& file) {
    Descriptor descriptor(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, new_file_mode));
    if (!descriptor) throw system_error_at(file, writing);
    if (::flock(descriptor.get(), LOCK_EX | LOCK_NB) == 0) return FileLock(std::move(descriptor));
    if (errno == EWOULDBLOCK) return std::nullopt;
    throw system_error_at(file, "can't be locked");
}

}  // namespace tw
