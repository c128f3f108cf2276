#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

#include <tickwork/platform/whole_file.hpp>

// Every function here blocks.

namespace tw {

/// Moves a file to `target` if that is free and `may_take_name`, or else beside it, with ".kept" added. It replaces
/// nothing, and gives where the file is now.
std::filesystem::path keep_aside(const std::filesystem::path& file, const std::filesystem::path& target,
                                 bool may_take_name);

/// Where outputs wait until their item has ended well. It dies with all it holds.
class Staging {
public:
    /// Among the system's temporary files.
    Staging() = default;
    explicit Staging(const std::filesystem::path& parent);

    /// Removes those that killed runs left in `parent`. An input that a program had moved there goes to `output`.
    static void clear_leftovers(const std::filesystem::path& parent, const std::filesystem::path& output);

    [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }
    /// A path in it that nothing else has.
    [[nodiscard]] std::filesystem::path free_path() { return path() / std::to_string(++paths_given_); }
    /// A folder for a program whose input has this inode.
    [[nodiscard]] ScratchFolder scratch_for(std::uint64_t input_inode) const;

private:
    ScratchFolder folder_;
    std::atomic<std::uint64_t> paths_given_ = 0;
};

}  // namespace tw
