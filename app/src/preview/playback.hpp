#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <tickwork/assets/sound_track.hpp>
#include <tickwork/platform/sound_device.hpp>
#include <tickwork/ui/sound_player.hpp>

namespace tw {

/// Keeps a sound device supplied from files. Its members block, and throw `FileError` or `NoSoundDevice`.
class Playback {
public:
    /// Opens the files that are new, and starts, stops or changes what is heard.
    void follow(const Playlist& playlist, bool playing, std::optional<double> seek, Work& work);
    /// Call it often while it plays.
    void top_up();
    /// Stops and lets go of the device, which costs processor time even while it is silent.
    void close_device();
    /// After an error. It keeps only its place.
    void give_up();

    [[nodiscard]] bool is_playing() const { return feed_.has_value(); }
    [[nodiscard]] bool has_device() const { return device_.has_value(); }
    [[nodiscard]] double seconds() const { return seconds_; }

private:
    /// One track on its way to the device. It remembers where in the file each queued frame came from.
    class Feed {
    public:
        Feed(std::shared_ptr<SoundTrack> track, const Playlist& playlist, double seconds, bool is_backward);

        [[nodiscard]] SampleLayout layout() const { return {track_->info().rate, track_->channels()}; }
        /// At least this many frames, unless the sound ends.
        [[nodiscard]] std::vector<float> read(std::size_t frames);
        [[nodiscard]] bool has_ended() const { return has_ended_; }
        /// The place of the first of the last `queued` frames. It forgets those before.
        [[nodiscard]] SoundPlace place_before(std::size_t queued);
        [[nodiscard]] double seconds_at(SoundPlace place) const;

    private:
        struct Run {
            std::uint64_t first;  ///< Among all the frames that were read.
            SoundPlace start;
        };

        std::shared_ptr<SoundTrack> track_;
        double start_;
        std::deque<Run> runs_;
        std::uint64_t frames_ = 0;
        bool has_ended_ = false;
    };

    void open_files(const Playlist& playlist, Work& work);
    void open_device();
    void restart(bool in_place);
    void stop();

    Playlist playlist_;
    std::vector<std::shared_ptr<SoundTrack>> tracks_;
    std::optional<SoundDevice> device_;
    std::optional<Feed> feed_;
    double seconds_ = 0;
};

}  // namespace tw
