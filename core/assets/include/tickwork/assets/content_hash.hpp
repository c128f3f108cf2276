#pragma once

#include <filesystem>
#include <string>

#include <tickwork/base/work.hpp>

namespace tw {

/// The 128-bit XXH3 of a file, in hex. It streams. Throws `FileError`.
[[nodiscard]] std::string content_hash(const std::filesystem::path& file, Work& work);

}  // namespace tw
