#include "run/scratch.hpp"

#include <algorithm>
#include <format>
#include <system_error>

namespace tw {

namespace fs = std::filesystem;

fs::path keep_aside(const fs::path& file, const fs::path& target, bool may_take_name) {
    make_folders(target.parent_path(), target);
    for (int number = may_take_name ? 0 : 1;; ++number) {
        fs::path place = target;
        if (number > 0) place += number == 1 ? ".kept" : std::format(".kept-{}", number);
        if (std::error_code missing; fs::exists(fs::symlink_status(place, missing))) continue;
        std::error_code error;
        fs::rename(file, place, error);
        if (error == std::errc::cross_device_link && fs::copy_file(file, place, error)) fs::remove(file, error);
        if (error) throw FileError(place, "can't be written: " + error.message());
        return place;
    }
}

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
    return (staging_ ? folders_.emplace_back(staging_->folder.path(), "scratch-") : folders_.emplace_back()).path();
}

std::vector<std::pair<fs::path, Name>> ItemScratch::files_in(const fs::path& path) const {
    const auto holder =
        std::ranges::find_if(folders_, [&](const ScratchFolder& folder) { return is_within(path, folder.path()); });
    if (holder == folders_.end() || !fs::is_directory(path)) return {{path, name_of(path.filename())}};
    std::vector<std::pair<fs::path, Name>> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        if (entry.is_regular_file())
            files.emplace_back(entry.path(), name_of(entry.path().lexically_relative(holder->path())));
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
