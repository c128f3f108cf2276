#pragma once

// The system's file calls, as the engine needs them. All of them block, and throw `FileError`.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>

namespace tw {

/// A hash of a file's content. All zeros stands for no file.
struct Digest {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    [[nodiscard]] bool operator==(const Digest&) const = default;
};

[[nodiscard]] Digest digest_of(Bytes bytes);
[[nodiscard]] std::uint64_t hash_of(std::string_view text);

/// What shows, without reading a file, that it is as it was.
struct Stamp {
    std::uint64_t size = 0;
    std::uint64_t inode = 0;
    std::int64_t modified = 0;  ///< In nanoseconds, as is `changed`.
    std::int64_t changed = 0;   ///< Unlike `modified`, no program can set it back; but a rename moves it on.

    [[nodiscard]] bool operator==(const Stamp&) const = default;
    /// The part that a rename keeps.
    [[nodiscard]] Stamp lasting() const { return {size, inode, modified, 0}; }
};

/// The time now, as stamps count it.
[[nodiscard]] std::int64_t stamp_time();

enum class FileKind : std::uint8_t { absent, unreachable, file, folder, link, other };

struct FileStatus {
    FileKind kind = FileKind::absent;
    Stamp stamp;
};

/// A file's content at one moment.
struct Fingerprint {
    /// If the file was so new that another write could leave the stamp as it is, `changed` is 0, which never matches.
    Stamp stamp;
    Digest digest;
};

class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }
    int release() { return std::exchange(number_, -1); }

private:
    int number_;
};

/// The error of the system call that has just failed.
[[nodiscard]] FileError system_error_at(const std::filesystem::path& file, std::string_view doing = {});

/// Reaches files by names relative to a folder, or by full ones. Links are followed. In a missing folder, all is
/// absent.
class Folder {
public:
    explicit Folder(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] FileStatus status(const std::string& name) const;
    /// The digest covers no more than the first `most` bytes.
    [[nodiscard]] Fingerprint fingerprint(const std::string& name, Work& work, std::uint64_t most = UINT64_MAX) const;

private:
    std::filesystem::path path_;
    Descriptor descriptor_;
};

/// Calls `visit` for each entry, in no order. Links are not followed.
void list_folder(const std::filesystem::path& folder, const std::function<void(std::string_view, FileKind)>& visit);

/// A name, starting with `prefix`, that no other run will choose.
[[nodiscard]] std::string unique_name(std::string_view prefix);

/// A copy of the standard output or error stream, if the name leads to where that goes.
[[nodiscard]] Descriptor standard_stream_at(const std::filesystem::path& file);

/// Writes a file from its start, unbuffered.
class FileSink final : public Sink {
public:
    /// Errors name `shown`: the file that the user knows of, if `file` is a stand-in for it.
    FileSink(const std::filesystem::path& file, std::filesystem::path shown);
    /// Goes on from where a stream stands, so `overwrite` is of no use.
    FileSink(Descriptor stream, std::filesystem::path shown)
        : shown_(std::move(shown)), descriptor_(std::move(stream)) {}

    using Sink::write;
    void write(Bytes bytes) override;
    void overwrite(std::uint64_t offset, Bytes bytes) override;
    [[nodiscard]] std::uint64_t size() const override { return size_; }

    /// Waits until the bytes would survive a power cut.
    void sync();
    /// Some file systems report a full disk only here.
    Stamp close();

private:
    void put(Bytes bytes, std::optional<std::uint64_t> offset);

    std::filesystem::path shown_;
    Descriptor descriptor_;
    std::uint64_t size_ = 0;
};

/// Keeps other threads and processes out until it dies, or its process does.
class FileLock {
public:
    /// Creates the file if need be. Gives nothing if someone holds it.
    [[nodiscard]] static std::optional<FileLock> try_take(const std::filesystem::path& file);

private:
    explicit FileLock(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

    Descriptor descriptor_;
};

}  // namespace tw
