#include "run/scratch.hpp"

#include <algorithm>

namespace tw {

namespace fs = std::filesystem;

ItemScratch::ItemScratch(std::shared_ptr<Staging> staging, Name watched_input, fs::path mirror_folder)
    : staging_(std::move(staging)),
      watched_input_(std::move(watched_input)),
      mirror_folder_(std::move(mirror_folder)) {}

ItemScratch::~ItemScratch() {
    try {
        if (has_lost_its_input()) rescue();
    } catch (const std::exception&) {
        return;  // Only a cancel comes this way, and it has nobody to tell.
    }
}

const fs::path& ItemScratch::add_folder() {
    if (!staging_) return folders_.emplace_back().path();
    const std::uint64_t inode = watched_input_.empty() ? 0 : status_of(watched_input_).stamp.inode;
    return folders_.emplace_back(staging_->scratch_for(inode)).path();
}

std::vector<std::pair<fs::path, Name>> ItemScratch::files_in(const fs::path& path) const {
    const auto holder =
        std::ranges::find_if(folders_, [&](const ScratchFolder& folder) { return is_within(path, folder.path()); });
    if (holder == folders_.end() || !fs::is_directory(path)) return {{path, name_of(path.filename())}};
    std::vector<std::pair<fs::path, Name>> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        Name name = name_of(entry.path().lexically_relative(holder->path()));
        if (entry.is_regular_file() && is_output_name(name)) files.emplace_back(entry.path(), std::move(name));
    }
    std::ranges::sort(files);
    // A link must be read before the file that it leads to is moved.
    std::ranges::stable_partition(files, [](const auto& file) { return fs::is_symlink(file.first); });
    return files;
}

bool ItemScratch::has_lost_its_input() const {
    return !watched_input_.empty() && status_of(watched_input_).kind == FileKind::absent;
}

std::vector<fs::path> ItemScratch::rescue() {
    std::vector<fs::path> kept;
    for (const ScratchFolder& folder : folders_) {
        for (const auto& [file, name] : files_in(folder.path())) {
            kept.push_back(keep_aside(file, mirror_folder_ / path_of(name), is_finished));
        }
    }
    return kept;
}

}  // namespace tw
