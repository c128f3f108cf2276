#include "thumbnails.hpp"

#include <algorithm>

#include <tickwork/ui/context.hpp>

namespace tw::ui::browser {
namespace {

std::size_t bytes_of(const GpuImage& image) { return std::size_t{4} * image.size.width * image.size.height; }

}  // namespace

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
    ++frame_;
}

// Enough to keep the workers fed, and so few that a listing or a preview never waits behind a screenful.
void Thumbnails::start_more() {
    while (!waiting_.empty() && loading_.size() < 2 * runner_.workers().size() + 2) {
        Slot& slot = *loading_.emplace_back(waiting_.back());
        waiting_.pop_back();
        slot.job.start("Thumbnail of " + fs::path(slot.file).filename().string(), load(slot));
    }
}

Task<> Thumbnails::load(Slot& slot) {
    const Version version = slot.wanted;
    Thumbnail thumbnail;
    try {
        thumbnail.image = co_await previews_.thumbnail(slot.file, version.side);
    } catch (const std::exception& error) {
        thumbnail.error = cause_of(error);
    }
    bytes_ = bytes_ + bytes_of(thumbnail.image) - bytes_of(slot.thumbnail.image);
    slot.thumbnail = std::move(thumbnail);
    slot.loaded = version;
    has_uploaded_ = true;
    std::erase(loading_, &slot);
    start_more();
}

}  // namespace tw::ui::browser
