#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <tickwork/base/file.hpp>

namespace tw {

/// The error of the system call that has just failed.
[[nodiscard]] inline FileError system_error_at(const std::filesystem::path& file, std::string_view doing = {}) {
    const std::string cause = std::generic_category().message(errno);
    return {file, doing.empty() ? cause : std::string(doing) + ": " + cause};
}

}  // namespace tw
