#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <tickwork/base/sink.hpp>

namespace tw {

/// Writes a file, and any folders above it, so that it appears whole or not at all. It blocks, and throws `FileError`.
/// A link is written through, and a device or a pipe is written to.
void write_whole_file(const std::filesystem::path& file, const std::function<void(Sink&)>& writer);
void write_whole_file(const std::filesystem::path& file, std::string_view text);

/// Whether a scan passes over a file or folder of this name: hidden ones, and what systems and editors leave behind.
[[nodiscard]] bool is_passed_over(std::string_view name);

/// The same for two names that differ only by letter case, in any alphabet.
[[nodiscard]] std::string fold_case(std::string_view name);

/// Whether `path` is `folder` or lies under it, going by their names alone.
[[nodiscard]] bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace tw
