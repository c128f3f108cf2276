#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "preview_evidence.hpp"
#include "thumbnail_store.hpp"
#include "uploader.hpp"

namespace tw {

struct DrawnThumbnail {
    Image image;  ///< 8-bit RGBA, or empty for a file that has no thumbnail.
    /// The other files that it was made from, and those that were looked for in vain. A change to any outdates it.
    std::vector<std::filesystem::path> other_files;
};

struct ThumbnailRequest {
    std::filesystem::path file;
    int side = 0;
    /// Where other files may be opened, if that changes the picture.
    std::filesystem::path reach;
    /// Set if the picture depends on the file's role. `draw` must use this same search.
    std::shared_ptr<SharedSearch> roles;
    /// Called only if no stored thumbnail is up to date. What it throws is passed on, and not stored.
    std::function<Task<DrawnThumbnail>()> draw;
};

/// Gives a thumbnail from the store while all that it was made from is unchanged, and else has it drawn and stores it.
/// The task owns all that it uses.
Task<LoadedThumbnail> load_thumbnail(std::shared_ptr<ThumbnailStore> store, RoleCache role_cache, Uploader upload,
                                     ThumbnailRequest request);

}  // namespace tw
