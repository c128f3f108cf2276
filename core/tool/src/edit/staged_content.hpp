#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <tickwork/base/hash.hpp>
#include <tickwork/base/work.hpp>
#include <tickwork/platform/whole_file.hpp>

namespace tw {

/// A file's new bytes.
struct StagedContent {
    std::uint64_t size = 0;
    Digest digest;
    std::vector<std::uint8_t> bytes;
    std::filesystem::path file;  ///< If it isn't empty, the bytes are there instead.

    [[nodiscard]] std::vector<std::uint8_t> read(Work& work) const;
};

/// Keeps an edit's new content: in memory up to a limit, and the rest in temporary files. Threads may share it.
class ContentStore {
public:
    /// The result must not outlive the store.
    [[nodiscard]] std::shared_ptr<const StagedContent> keep(Bytes bytes);

private:
    [[nodiscard]] std::filesystem::path new_file();

    std::atomic<std::uint64_t> bytes_in_memory_ = 0;
    std::mutex mutex_;
    std::optional<ScratchFolder> folder_;
    std::uint64_t files_ = 0;
};

}  // namespace tw
