#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/base/work.hpp>

namespace tw {

/// Bad input, or a file that can't be read or written. `what()` is "path: cause".
class FileError : public std::runtime_error {
public:
    FileError(std::filesystem::path file, std::string cause);

    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    std::filesystem::path file_;
    std::string cause_;
};

/// Returns all of a regular file. Throws `FileError` for anything else, so a named pipe can't block it.
[[nodiscard]] std::vector<std::uint8_t> read_file(const std::filesystem::path& file, Work& work);

/// Throws `FileError` if these first bytes are those of the stub that Git LFS leaves in place of a file.
void refuse_lfs_pointer(const std::filesystem::path& file, std::string_view start);

/// Whether `path` is `folder` or lies under it, going by their names alone.
[[nodiscard]] bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The path with no dots in it and no separator at its end, so that two for one place compare equal.
[[nodiscard]] std::filesystem::path tidy(const std::filesystem::path& path);

}  // namespace tw
