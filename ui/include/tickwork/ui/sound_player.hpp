#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {

/// A file on a player's timeline.
struct PlayedSound {
    std::filesystem::path file;
    Stamp stamp;       ///< With another, the file is opened again.
    double start = 0;  ///< In seconds.

    bool operator==(const PlayedSound&) const = default;
};

/// What a player plays, and how.
struct Playlist {
    std::vector<PlayedSound> sounds;
    double seconds = 0;       ///< The timeline's length. Where the sound that is heard doesn't reach, there is silence.
    std::size_t heard = 0;    ///< Among `sounds`.
    bool is_looping = false;  ///< Repeats that sound's first loop, or else all of it.

    bool operator==(const Playlist&) const = default;
};

struct PlayerStatus {
    double seconds = 0;
    bool is_playing = false;
    bool is_settled = true;  ///< If not, the status will change by itself, so ask again soon.
    std::string problem;     ///< Why nothing can be heard, as a sentence.
};

/// Plays sound files. No member blocks or touches the disk, and the status shows each one's effect at once.
class SoundPlayer {
public:
    virtual ~SoundPlayer() = default;

    /// Playing goes on from the same place on the timeline, with no gap. With no sounds, the player frees all it holds.
    virtual void set(const Playlist& playlist) = 0;
    /// At the end, playing stops and the place goes back to 0.
    virtual void set_playing(bool playing) = 0;
    virtual void seek(double seconds) = 0;
    [[nodiscard]] virtual PlayerStatus status() const = 0;
};

}  // namespace tw
