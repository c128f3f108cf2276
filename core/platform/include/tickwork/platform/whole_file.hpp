#pragma once

// Writing that leaves nothing half done. Every function blocks, and throws `FileError`.

#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include <tickwork/base/sink.hpp>

namespace tw {

/// Writes a file, and any folders above it, so that it appears whole or not at all.
/// A link is written through, and a device or a pipe is written to.
void write_whole_file(const std::filesystem::path& file, const std::function<void(Sink&)>& writer);
void write_whole_file(const std::filesystem::path& file, std::string_view text);

/// Makes a folder and any above it. An error says that `shown` can't be written.
void make_folders(const std::filesystem::path& folder, const std::filesystem::path& shown);

/// A folder for files in the making. It dies with all it holds.
class ScratchFolder {
public:
    /// Creates it among the system's temporary files, where only this user can enter it.
    ScratchFolder();
    /// Creates it in `parent`, under a name of its own that starts with `prefix`.
    ScratchFolder(const std::filesystem::path& parent, std::string_view prefix);
    ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
    ~ScratchFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace tw
