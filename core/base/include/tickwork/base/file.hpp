#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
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

}  // namespace tw
