#include "thumbnails.hpp"

#include <algorithm>

#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/context.hpp>

namespace tw::ui::browser {
namespace {

std::size_t bytes_of(const GpuImage& image) { return std::size_t{4} * image.size.width * image.size.height; }

struct Checked {
    std::string file;
    std::shared_ptr<const LoadedThumbnail::Check> is_outdated;
};

/// Leaves only the outdated ones, and gives the folders in which a change could outdate any.
std::vector<fs::path> keep_outdated(std::vector<Checked>& thumbnails, Work& work) {
    ThumbnailCheck check;
    std::erase_if(thumbnails, [&](const Checked& each) { return !(*each.is_outdated)(check, work); });
    return {check.folders.begin(), check.folders.end()};
}

}  // namespace

Thumbnails::Thumbnails(Runner& runner, Previews& previews, const fs::path& project)
    : runner_(runner),
      previews_(previews),
      project_(project),
      follower_(runner,
                [this](const std::vector<Change>& /*changes*/) {
                    ++*changes_heard_;
                    needs_check_ = true;
                    start_checking();
                }),
      checking_(runner) {}

const Thumbnail& Thumbnails::get(const std::string& file, const Stamp& stamp, int side) {
    if (const auto known = by_file_.find(file); known != by_file_.end()) {
        slots_.splice(slots_.begin(), slots_, known->second);
    } else {
        slots_.emplace_front(runner_, file);
        by_file_.emplace(slots_.front().file, slots_.begin());
    }
    // A texture's id may be an old one's, which would make the frame look unchanged.
    if (std::exchange(has_uploaded_, false)) request_redraw();
    Slot& slot = slots_.front();
    slot.frame = frame_;
    slot.wanted = {stamp, side};
    if (slot.wanted != slot.loaded && !slot.job.is_busy()) asked_.push_back(&slot);
    if (slot.is_outdated && slot.checked_in != round_) needs_check_ = true;
    return slot.thumbnail;
}

void Thumbnails::end_frame() {
    std::erase_if(loading_, [&](Slot* slot) {
        if (slot->frame != frame_) slot->job.cancel();
        return !slot->job.is_busy();
    });
    waiting_.assign(asked_.rbegin(), asked_.rend());
    asked_.clear();
    while ((bytes_ > most_bytes || slots_.size() > most_files) && slots_.back().frame != frame_) {
        bytes_ -= bytes_of(slots_.back().thumbnail.image);
        by_file_.erase(slots_.back().file);
        slots_.pop_back();
    }
    start_more();
    start_checking();
    ++frame_;
}

void Thumbnails::start_checking() {
    if (needs_check_ && !checking_.is_busy()) checking_.start("Check the thumbnails", check_shown(), Priority::normal);
}

// The pauses hold checking to a fifth of one worker's time, while a batch fills a folder or the user scrolls.
Task<> Thumbnails::check_shown() {
    while (needs_check_) {
        co_await delay(std::max<Duration>(std::chrono::milliseconds(100), 4 * checking_time_));
        if (!follower_.folders().empty()) co_await follower_.ready();
        needs_check_ = false;
        ++round_;
        std::vector<Checked> shown;
        for (auto slot = slots_.begin(); slot != slots_.end() && slot->frame + 1 >= frame_; ++slot) {
            slot->checked_in = round_;
            if (slot->is_outdated) shown.push_back({slot->file, slot->is_outdated});
        }
        const TimePoint start = runner_.now();
        std::vector<fs::path> folders = co_await with_work([&](Work& work) { return keep_outdated(shown, work); });
        checking_time_ = runner_.now() - start;
        for (const auto& [file, is_outdated] : shown) {
            const auto known = by_file_.find(file);
            if (known == by_file_.end() || known->second->is_outdated != is_outdated) continue;
            known->second->loaded = {};
            known->second->is_outdated = nullptr;
        }
        if (folders == follower_.folders()) continue;
        // Something may have changed in the new folders before they are followed.
        needs_check_ = true;
        follower_.follow(std::move(folders));
    }
}

// Enough to keep the workers fed, and so few that a listing or a preview never waits behind a screenful.
void Thumbnails::start_more() {
    while (!waiting_.empty() && loading_.size() < 2 * runner_.workers().size() + 2) {
        Slot& slot = *loading_.emplace_back(waiting_.back());
        waiting_.pop_back();
        slot.job.start("Thumbnail of " + fs::path(slot.file).filename().string(), load(slot));
    }
}

LoadedThumbnail::Check Thumbnails::any_change_beside(const fs::path& file) const {
    return [folder = file.parent_path(), heard = changes_heard_, then = changes_heard_->load(), start = stamp_time()](
               ThumbnailCheck& round, Work& /*work*/) {
        round.folders.insert(folder);
        // A file may have come before the folder was followed.
        const std::int64_t changed = status_of(tw::name_of(folder)).stamp.changed;
        return *heard != then || (changed >= start && changed <= stamp_time());
    };
}

Task<> Thumbnails::load(Slot& slot) {
    const Version version = slot.wanted;
    Thumbnail thumbnail;
    // A model that fails may only lack another file, as in the middle of a copy.
    const bool is_model = previews_.classifier()(Name(slot.file).leaf()) == AssetKind::model;
    LoadedThumbnail loaded{.is_outdated = is_model ? any_change_beside(slot.file) : nullptr};
    try {
        loaded = co_await previews_.thumbnail(slot.file, project_, version.side);
        thumbnail.image = std::move(loaded.image);
    } catch (const std::exception& error) {
        thumbnail.error = cause_of(error);
    }
    bytes_ = bytes_ + bytes_of(thumbnail.image) - bytes_of(slot.thumbnail.image);
    slot.thumbnail = std::move(thumbnail);
    slot.loaded = version;
    slot.is_outdated =
        loaded.is_outdated ? std::make_shared<LoadedThumbnail::Check>(std::move(loaded.is_outdated)) : nullptr;
    slot.checked_in = 0;
    has_uploaded_ = true;
    std::erase(loading_, &slot);
    start_more();
}

}  // namespace tw::ui::browser
