#include "playback.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace tw {
namespace {

/// How long the disk or the decoder may stall without being heard.
constexpr double seconds_ahead = 1;

std::size_t frames_ahead(SampleLayout layout) { return static_cast<std::size_t>(seconds_ahead * layout.rate); }

}  // namespace

Playback::Feed::Feed(std::shared_ptr<SoundTrack> track, const Playlist& playlist, double seconds, bool is_backward)
    : track_(std::move(track)), start_(playlist.sounds[playlist.heard].start) {
    const auto frame_at = [&](double time) { return std::llround((time - start_) * track_->info().rate); };
    const SoundPlace place{frame_at(seconds), is_backward};
    track_->start(place, playlist.is_looping, frame_at(playlist.seconds));
    runs_.push_back({0, place});
}

std::vector<float> Playback::Feed::read(std::size_t frames) {
    std::vector<float> samples;
    for (const std::uint64_t end = frames_ + frames; frames_ < end && !has_ended_;) {
        const SoundTrack::Run run = track_->next();
        runs_.push_back({frames_, run.start});
        samples.insert(samples.end(), run.samples.begin(), run.samples.end());
        frames_ += run.samples.size() / track_->channels();
        has_ended_ = run.samples.empty();
    }
    return samples;
}

SoundPlace Playback::Feed::place_before(std::size_t queued) {
    const std::uint64_t played = frames_ - queued;
    while (runs_.size() > 1 && runs_[1].first <= played) runs_.pop_front();
    return runs_.front().start.after(static_cast<std::int64_t>(played - runs_.front().first));
}

double Playback::Feed::seconds_at(SoundPlace place) const {
    return start_ + static_cast<double>(place.frame) / track_->info().rate;
}

void Playback::follow(const Playlist& playlist, bool playing, std::optional<double> seek, Work& work) {
    if (!playing || playlist.sounds.empty()) stop();
    seconds_ = seek.value_or(seconds_);
    const bool is_changed = playlist != playlist_;
    const bool is_new = tracks_.empty() || playlist.sounds != playlist_.sounds;
    open_files(playlist, work);
    playlist_ = playlist;
    if (tracks_.empty()) return;
    if (is_new && !playing && !device_) {
        // So that the lack of a device is known before Play is pressed.
        const SoundSystem trial;
    }
    if (!playing || (feed_ && !seek && !is_changed)) return;
    open_device();
    seconds_ = seek.value_or(seconds_);
    restart(feed_ && !seek);
}

void Playback::open_files(const Playlist& playlist, Work& work) {
    std::vector<std::shared_ptr<SoundTrack>> tracks;
    for (const PlayedSound& sound : playlist.sounds) {
        const std::size_t index = tracks.size();
        const bool is_open = index < tracks_.size() && playlist_.sounds[index].file == sound.file &&
                             playlist_.sounds[index].stamp == sound.stamp;
        tracks.push_back(is_open ? tracks_[index] : std::make_shared<SoundTrack>(sound.file, work));
    }
    tracks_ = std::move(tracks);
}

/// One device serves all the tracks, so that a switch between them has no gap.
void Playback::open_device() {
    SampleLayout best;
    for (const auto& track : tracks_) {
        best = {std::max(best.rate, track->info().rate), std::max(best.channels, track->channels())};
    }
    if (device_ && device_->best() == best && !device_->may_be_lost()) return;
    stop();
    device_.emplace(best);
}

/// The old samples play on while the new ones are decoded. In place, the new ones then skip as much as was played.
void Playback::restart(bool in_place) {
    const std::size_t queued = in_place ? device_->queued_frames() : 0;
    const SoundPlace place = in_place ? feed_->place_before(queued) : SoundPlace();
    if (in_place) seconds_ = feed_->seconds_at(place);
    Feed feed(tracks_[playlist_.heard], playlist_, seconds_, place.is_backward);
    const SampleLayout layout = feed.layout();
    const std::vector<float> samples = feed.read(frames_ahead(layout));

    const std::scoped_lock lock(*device_);
    const std::size_t late = in_place ? (queued - device_->queued_frames()) * layout.rate / feed_->layout().rate : 0;
    device_->reset(layout);
    device_->queue(std::span(samples).subspan(std::min(late * layout.channels, samples.size())), feed.has_ended());
    feed_ = std::move(feed);
}

void Playback::top_up() {
    if (!feed_) return;
    if (device_->may_be_lost()) throw NoSoundDevice("An output was disconnected");
    const std::size_t queued = device_->queued_frames();
    seconds_ = feed_->seconds_at(feed_->place_before(queued));
    if (const std::size_t wanted = frames_ahead(feed_->layout()); !feed_->has_ended() && queued < wanted) {
        const std::vector<float> samples = feed_->read(wanted - queued);
        device_->queue(samples, feed_->has_ended());
    } else if (feed_->has_ended() && queued == 0) {
        feed_.reset();
        seconds_ = 0;
    }
}

void Playback::stop() {
    if (!feed_) return;
    const std::scoped_lock lock(*device_);
    seconds_ = feed_->seconds_at(feed_->place_before(device_->queued_frames()));
    device_->reset(feed_->layout());
    feed_.reset();
}

void Playback::close_device() {
    feed_.reset();
    device_.reset();
}

void Playback::give_up() {
    tracks_.clear();
    close_device();
}

}  // namespace tw
