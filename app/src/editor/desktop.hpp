#pragma once

// What the editor needs of the operating system.

#include <cstddef>
#include <filesystem>

#include <tickwork/coro/task.hpp>

namespace tw {

struct UserFolders {
    std::filesystem::path home;
    std::filesystem::path config;  ///< These three are Tickwork's own, and may not exist yet.
    std::filesystem::path state;
    std::filesystem::path data;
};

[[nodiscard]] UserFolders user_folders();

/// Opens a folder in the user's file manager, which outlives the editor. Throws `FileError`.
Task<> show_in_file_manager(std::filesystem::path folder);

/// Names the calling thread, and with `background` makes it give way to the editor's own.
void prepare_worker_thread(std::size_t number, bool background);

}  // namespace tw
