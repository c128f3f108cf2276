#pragma once

// What a player needs of a sound file. All of it throws as the readers do.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include <tickwork/assets/sound.hpp>

namespace tw {

/// The frame that is played next. There is silence before frame 0 and after the last.
struct SoundPlace {
    std::int64_t frame = 0;
    bool is_backward = false;  ///< Some loops are played in reverse.

    [[nodiscard]] SoundPlace after(std::int64_t frames) const {
        return {is_backward ? frame - frames : frame + frames, is_backward};
    }
    bool operator==(const SoundPlace&) const = default;
};

/// Streams a file in the order in which it is heard, from any frame and around its loop.
class SoundTrack {
public:
    /// `work` is only for opening it.
    SoundTrack(const std::filesystem::path& file, Work& work);
    ~SoundTrack();

    [[nodiscard]] const SoundInfo& info() const;
    /// Of what `next` gives: 1, 2, 4, 6, 7 or 8, for `usual_speakers`. It is the fewest that have the file's speakers.
    [[nodiscard]] int channels() const;

    /// With `looping`, the first loop or else the whole sound is repeated for ever. Silence pads it up to `end`.
    void start(SoundPlace place, bool looping, std::int64_t end = 0);

    /// Frames that follow each other in the file, one way or the other.
    struct Run {
        SoundPlace start;
        std::span<const float> samples;  ///< Interleaved. They last until the next call.
    };
    /// It has no samples at the end.
    [[nodiscard]] Run next();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// How many seconds into `source` the sound `result` begins, which was made of it and may have been trimmed or padded.
/// It is exact for a trim by `plan_sound`, good to a millisecond for another, and 0 if the two aren't alike.
[[nodiscard]] double find_sound_offset(const std::filesystem::path& source, const std::filesystem::path& result,
                                       Work& work);

}  // namespace tw
