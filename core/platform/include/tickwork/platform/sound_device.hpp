#pragma once

// Sound output. Making and destroying these may block for long, so give them a thread, and use them only there.

#include <cstddef>
#include <span>
#include <stdexcept>

struct SDL_AudioStream;

namespace tw {

/// `what()` is the system's reason.
class NoSoundDevice : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The connection to the system's sound server. Throws `NoSoundDevice` if there is nothing to play on.
class SoundSystem {
public:
    SoundSystem();
    SoundSystem(const SoundSystem&) = delete;
    SoundSystem& operator=(const SoundSystem&) = delete;
    ~SoundSystem();
};

struct SampleLayout {
    int rate = 0;
    /// Mono, stereo, quadraphonic, 5.1, 6.1 or 7.1, in WAV's order.
    int channels = 0;

    bool operator==(const SampleLayout&) const = default;
};

/// The default output, with a queue of interleaved samples. It plays silence while that is empty.
/// Its members throw `NoSoundDevice`.
class SoundDevice {
public:
    /// `best` is the most that will be asked of it.
    explicit SoundDevice(SampleLayout best);
    SoundDevice(const SoundDevice&) = delete;
    SoundDevice& operator=(const SoundDevice&) = delete;
    ~SoundDevice();

    [[nodiscard]] SampleLayout best() const { return best_; }
    /// Whether an output or the sound server has gone since the last call. Only a new device is then sure to be heard.
    [[nodiscard]] bool may_be_lost();

    /// Drops what is queued, and takes samples of this layout from now on.
    void reset(SampleLayout layout);
    /// Say when they are the last, or the resampler holds back a few of them.
    void queue(std::span<const float> samples, bool are_last);
    [[nodiscard]] std::size_t queued_frames() const;

    /// While it is locked, the device takes nothing from the queue.
    void lock();
    void unlock();

private:
    SoundSystem system_;
    SampleLayout best_;
    SampleLayout layout_;
    SDL_AudioStream* stream_;
};

}  // namespace tw
