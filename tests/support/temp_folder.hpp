#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tw::test {

/// A new, empty folder that is removed with all it holds.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

    /// Writes a file, with any folders above it, and returns its full path.
    std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
    [[nodiscard]] std::string read(const std::filesystem::path& name) const;

private:
    std::filesystem::path path_;
};

}  // namespace tw::test
