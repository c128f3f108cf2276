#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "disk/disk.hpp"

namespace tw {

/// A folder for files in the making. It dies with all it holds.
class ScratchFolder {
public:
    /// Creates it in `parent`, under a name of its own that starts with `prefix`.
    ScratchFolder(const std::filesystem::path& parent, std::string_view prefix);
    ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
    ~ScratchFolder();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// What a run claims in another output folder, above or inside its own, under the names that the files have there.
struct Neighbour {
    std::filesystem::path records_folder;
    std::vector<std::uint64_t> claims;
};

/// A run's right to write some of an output folder's files, against other runs in any process.
/// Each run has a folder among the records, with a lock and a list of its claims. One without a lock is litter.
class Turn {
public:
    /// `claims` are sorted hashes of names. Gives nothing while another run has one, here or at a neighbour.
    /// Otherwise it clears what killed runs left, and calls `enter` while no other run can begin.
    [[nodiscard]] static std::optional<Turn> try_take(const std::filesystem::path& records_folder,
                                                      std::span<const std::uint64_t> claims,
                                                      const std::function<std::vector<Neighbour>()>& find_neighbours,
                                                      const std::function<void()>& enter);
    /// Whether a run has ever tried to take a turn there.
    [[nodiscard]] static bool is_in_use(const std::filesystem::path& records_folder);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

private:
    Turn(FileLock lock, ScratchFolder folder) : lock_(std::move(lock)), folder_(std::move(folder)) {}

    FileLock lock_;
    ScratchFolder folder_;
};

}  // namespace tw
