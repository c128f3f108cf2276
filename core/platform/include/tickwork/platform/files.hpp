#pragma once

// Files and folders, as the system has them. Every function blocks, and throws `FileError`.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <tickwork/base/file.hpp>
#include <tickwork/base/hash.hpp>
#include <tickwork/base/name.hpp>
#include <tickwork/base/sink.hpp>

namespace tw {

[[nodiscard]] std::filesystem::path path_of(const Name& name);
[[nodiscard]] Name name_of(const std::filesystem::path& path);

/// The full path without links or dots, as far as it exists. A broken link is followed to where it points.
[[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path);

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

    [[nodiscard]] bool operator==(const FileStatus&) const = default;
};

/// These two never throw. The first follows links, and the second doesn't.
[[nodiscard]] FileStatus status_of(const Name& full_name);
[[nodiscard]] bool is_link(const Name& full_name);

/// Whether this user may change the file, or add to the folder.
[[nodiscard]] bool is_writable(const std::filesystem::path& path);

/// A file's content at one moment.
struct Fingerprint {
    /// If the file was so new that another write could leave the stamp as it is, `changed` is 0, which never matches.
    Stamp stamp;
    Digest digest;
};

/// The digest covers no more than the first `most` bytes.
[[nodiscard]] Fingerprint fingerprint_of(const std::filesystem::path& file, Work& work,
                                         std::uint64_t most = UINT64_MAX);

/// Owns the system's number for an open file.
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

/// Reaches files by names from one folder, or by full ones, which is quicker than by paths. Links are followed.
/// In a folder that is missing or can't be entered, all is absent.
class Folder {
public:
    explicit Folder(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] FileStatus status(const Name& name) const;
    [[nodiscard]] Fingerprint fingerprint(const Name& name, Work& work) const;
    /// As `fingerprint`, but all zeros for what can't be read, and `known` itself while the file has that stamp.
    [[nodiscard]] Fingerprint content(const Name& name, const Fingerprint& known, Work& work) const;

private:
    std::filesystem::path path_;
    Descriptor descriptor_;
};

/// Calls `visit` for each entry, in no order. Links are not followed.
void list_folder(const std::filesystem::path& folder, const std::function<void(std::string_view, FileKind)>& visit);

/// For a C library that reads a `FILE`.
using CFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
[[nodiscard]] CFile open_for_reading(const std::filesystem::path& file);

/// A copy of the standard output or error stream, if the name leads to where that goes.
[[nodiscard]] Descriptor standard_stream_at(const std::filesystem::path& file);

/// Writes a file from its start, unbuffered. A new file gets every permission that the user's mask allows.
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

}  // namespace tw
