#include "thumbnail_cache.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <set>

#include <tickwork/platform/entries.hpp>
#include <tickwork/platform/process.hpp>
#include <tickwork/tool/with_work.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

Name full_name_of(const fs::path& file) { return name_of(fs::absolute(file)); }

/// Another build of the program may draw otherwise, so it has thumbnails of its own.
Digest key_of(const ThumbnailRequest& request) {
    static const Stamp program = status_of(name_of(own_program())).stamp;
    return digest_of(to_bytes(std::format("{} {} {} {}{}{}", program.size, program.modified, request.side,
                                          full_name_of(request.file).text(), '\0', name_of(request.reach).text())));
}

bool has_changed_file(const ThumbnailBasis& basis) {
    return std::ranges::any_of(basis.files,
                               [](const ThumbnailBasis::File& file) { return status_of(file.name) != file.status; });
}

/// The folder that holds a file or, for a missing one, the nearest that is left above it.
Name nearest_folder(const Name& file) {
    Name folder = file.parent();
    while (folder.has_parent() && status_of(folder).kind != FileKind::folder) folder = folder.parent();
    return folder;
}

/// Whether the file may have been another while a thumbnail that began at `start` was drawn.
bool may_have_changed_since(const ThumbnailBasis::File& file, std::int64_t start) {
    // A file that goes changes its folder.
    const bool is_there = file.status.kind != FileKind::absent && file.status.kind != FileKind::unreachable;
    const Stamp stamp = is_there ? file.status.stamp : status_of(nearest_folder(file.name)).stamp;
    // A time still to come is that of another machine's clock, and says nothing.
    return stamp.changed > start - clock_tick_of(stamp) && stamp.changed <= stamp_time();
}

/// One round of checks shares a search, which notes where it looks.
SharedSearch& search_of(ThumbnailCheck& check, const RoleCache& role_cache) {
    if (!check.shared) {
        check.shared = std::make_shared<SharedSearch>(
            role_cache, [&check](const Name& folder) { check.folders.insert(path_of(folder)); });
    }
    return *std::static_pointer_cast<SharedSearch>(check.shared);
}

bool is_outdated(const ThumbnailBasis& basis, const RoleCache& role_cache, ThumbnailCheck& check, Work& work) {
    for (const ThumbnailBasis::File& file : basis.files) {
        check.folders.insert(path_of(nearest_folder(file.name)).lexically_normal());
        std::error_code broken;
        const fs::path target = is_link(file.name) ? fs::canonical(path_of(file.name), broken) : fs::path();
        if (!target.empty()) check.folders.insert(target.parent_path());
    }
    if (has_changed_file(basis)) return true;
    return basis.evidence != Digest() &&
           basis.evidence != search_of(check, role_cache).digest(path_of(basis.files.front().name), work);
}

/// The steps of one `load_thumbnail` that block.
struct Loading {
    ThumbnailStore& store;
    const ThumbnailRequest& request;
    Digest key;
    std::int64_t start = 0;
    StoredThumbnail thumbnail;
    bool is_settled = true;  ///< False if its files changed so lately that their stamps prove nothing.
    bool is_opaque = false;

    bool find(Work& work) {
        key = key_of(request);
        start = stamp_time();
        const Name file = full_name_of(request.file);
        thumbnail.basis = {{{file, status_of(file)}},
                           request.roles ? request.roles->digest(request.file, work) : Digest()};
        std::optional<StoredThumbnail> stored = store.read(key, work);
        if (!stored || stored->basis.evidence != thumbnail.basis.evidence || has_changed_file(stored->basis))
            return false;
        thumbnail.basis = std::move(stored->basis);
        take(std::move(stored->image), work);
        return true;
    }

    void keep(DrawnThumbnail drawn, Work& work) {
        take(std::move(drawn.image), work);
        ThumbnailBasis& basis = thumbnail.basis;
        std::set<Name> named = {basis.files.front().name};
        for (const fs::path& other : drawn.other_files) {
            if (const Name name = full_name_of(other); named.insert(name).second)
                basis.files.push_back({name, status_of(name)});
        }
        const auto is_new = [&](const ThumbnailBasis::File& file) { return may_have_changed_since(file, start); };
        is_settled = std::ranges::none_of(basis.files, is_new);
        if (is_settled) store.write(key, thumbnail, work);
    }

    void take(Image image, Work& work) {
        thumbnail.image = std::move(image);
        is_opaque = thumbnail.image.width() > 0 && tw::is_opaque(thumbnail.image, work);
    }
};

}  // namespace

Task<LoadedThumbnail> load_thumbnail(std::shared_ptr<ThumbnailStore> store, RoleCache role_cache, Uploader upload,
                                     ThumbnailRequest request) {
    Loading loading{*store, request};
    if (!co_await with_work([&](Work& work) { return loading.find(work); })) {
        DrawnThumbnail drawn = co_await request.draw();
        co_await with_work([&](Work& work) { loading.keep(std::move(drawn), work); });
    }
    LoadedThumbnail loaded;
    loaded.is_outdated = [basis = std::make_shared<const ThumbnailBasis>(std::move(loading.thumbnail.basis)),
                          is_settled = loading.is_settled, role_cache](ThumbnailCheck& check, Work& work) {
        return is_outdated(*basis, role_cache, check, work) || !is_settled;
    };
    const Image& image = loading.thumbnail.image;
    if (image.width() == 0) co_return loaded;
    co_await slice();
    const PixelSize size{image.width(), image.height()};
    loaded.image = {upload(image.row(0), size), size, loading.is_opaque};
    co_return loaded;
}

}  // namespace tw
