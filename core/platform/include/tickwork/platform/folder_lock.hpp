#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {

/// Keeps this machine's other threads and processes from locking a folder, any folder in it, or any above it.
/// It ends when it dies, or its process does. It leaves no file, and needs no permission to write.
class FolderLock {
public:
    /// `folder` is a real path. Gives nothing while another lock is in the way, or if the folder has gone.
    /// Locks on folders above `top` don't count.
    [[nodiscard]] static std::optional<FolderLock> try_take(const std::filesystem::path& folder,
                                                            const std::filesystem::path& top = {});

private:
    std::vector<Descriptor> folders_;
};

}  // namespace tw
