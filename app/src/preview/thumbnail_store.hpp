#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include <tickwork/assets/image.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {

/// All that a thumbnail was made from, as it was then.
struct ThumbnailBasis {
    struct File {
        Name name;
        FileStatus status;

        bool operator==(const File&) const = default;
    };

    std::vector<File> files;  ///< Its own comes first. One that was looked for and missing is among them.
    Digest evidence;          ///< For an image's role. All zeros where there is no role to find.

    bool operator==(const ThumbnailBasis&) const = default;
};

struct StoredThumbnail {
    Image image;  ///< 8-bit RGBA, or empty.
    ThumbnailBasis basis;
};

/// Thumbnails in a folder, a file each, of which the least recently used make way for new ones.
/// Any worker of any process may call any member. They block, and a disk that fails only makes them do nothing.
class ThumbnailStore {
public:
    static constexpr std::uint64_t default_limit = 256'000'000;

    /// Touches no disk. The limit holds for two processes that write at once.
    explicit ThumbnailStore(const std::filesystem::path& folder, std::uint64_t limit = default_limit);

    /// Nothing for one that is missing, damaged or in another version of the format.
    [[nodiscard]] std::optional<StoredThumbnail> read(const Digest& key, Work& work) const;
    void write(const Digest& key, const StoredThumbnail& thumbnail, const Work& work);

private:
    [[nodiscard]] Name file_of(const Digest& key) const;
    /// What a process may write between two looks at the folder's size, and so also the largest file.
    [[nodiscard]] std::uint64_t allowance() const { return limit_ / 16; }
    void make_room(std::uint64_t bytes, const Work& work);
    void evict(const Work& work) const;

    Name folder_;
    std::uint64_t limit_;
    std::mutex mutex_;
    std::uint64_t allowance_left_ = 0;
};

}  // namespace tw
