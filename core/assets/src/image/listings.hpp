#pragma once

// Folders, as the search for evidence sees them.

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <tickwork/base/work.hpp>
#include <tickwork/platform/files.hpp>

namespace tw {

[[nodiscard]] bool is_material_name(std::string_view leaf);
[[nodiscard]] bool is_image_name(std::string_view leaf);
/// Hidden, or never an artist's.
[[nodiscard]] bool is_never_entered(std::string_view leaf);
/// Whether an extension or a name is one of these lower-case ones, in any case.
[[nodiscard]] bool is_among(std::string_view text, std::span<const std::string_view> words);

/// One state of one file or folder, as hashes of its full name and its stamp.
struct FileVersion {
    std::uint64_t name = 0;
    std::uint64_t stamp = 0;

    [[nodiscard]] static FileVersion of(const Name& file, const Stamp& stamp);
};

/// Values that were made from files, each kept while its file has the same stamp. Any thread may use it.
template <class T>
class StampedCache {
public:
    [[nodiscard]] std::shared_ptr<const T> find(FileVersion version) {
        const std::scoped_lock lock(mutex_);
        const auto found = entries_.find(version.name);
        return found != entries_.end() && found->second.first == version.stamp ? found->second.second : nullptr;
    }

    void keep(FileVersion version, std::shared_ptr<const T> value) {
        const std::scoped_lock lock(mutex_);
        entries_[version.name] = {version.stamp, std::move(value)};
    }

private:
    std::mutex mutex_;
    std::unordered_map<std::uint64_t, std::pair<std::uint64_t, std::shared_ptr<const T>>> entries_;
};

/// Says whether a tool made the file with this leaf. It is empty for a folder that no tool writes in.
using IsMade = std::function<bool(std::string_view leaf)>;

struct Listing {
    std::vector<std::string> folders;  ///< These three are leaves, in no order.
    std::vector<std::string> materials;
    std::vector<std::string> made_materials;

    struct Totals {
        std::uint64_t images_hash = 0;  ///< These two are of the names of the images that people made, and tools.
        std::uint64_t made_images_hash = 0;
        std::uint64_t entries = 0;  ///< Where tools write, folders count as made.
        std::uint64_t made_entries = 0;
        std::uint64_t is_partial = 0;  ///< It was given up after `entries`.
    } totals;
};

/// One that can't be read is empty. It is given up after `most` entries that people made.
[[nodiscard]] Listing read_listing(const Name& folder, std::uint64_t most, const IsMade& is_made, Work& work);
/// Calls `visit` with each image's leaf.
void list_images(const Name& folder, Work& work, const std::function<void(std::string_view)>& visit);

/// What searches have read.
struct SearchCaches {
    StampedCache<Listing> listings;
    StampedCache<std::string> uses;  ///< Each material's, as `UseIndex` packs them.
};

/// These add to bytes from which a later run can restore the caches. They hold no folder's path.
void save_listing(FileVersion version, const Listing& listing, std::string& memo);
void save_uses(FileVersion version, std::string_view uses, std::string& memo);
void restore_caches(std::string_view memo, SearchCaches& caches);

}  // namespace tw
