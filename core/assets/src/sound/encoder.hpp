#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <tickwork/assets/sound.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/work.hpp>

namespace tw::sound {

/// Writes the sound that a `SoundInfo` describes, which must be given exactly its number of frames.
/// A sound that the format can't hold is a `std::runtime_error` with the cause.
class Encoder {
public:
    Encoder() = default;
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    virtual ~Encoder() = default;

    virtual void add(std::span<const float> samples) = 0;
    virtual void finish() = 0;

    [[nodiscard]] std::uint64_t clamped_samples() const { return clamped_samples_; }

protected:
    /// Rounds to integers of this type, so that samples which came from that type come back exactly.
    std::span<const std::int32_t> quantize(std::span<const float> samples, SampleType type);

private:
    std::vector<std::int32_t> integers_;
    std::uint64_t clamped_samples_ = 0;
};

[[nodiscard]] int bits_of(SampleType type);

[[nodiscard]] std::unique_ptr<Encoder> make_wav_encoder(const SoundInfo& info, Sink& sink);
[[nodiscard]] std::unique_ptr<Encoder> make_flac_encoder(const SoundInfo& info, Sink& sink);

using Listener = std::function<void(std::span<const float> samples)>;

/// If there is a listener, it is given the sound as a player will hear it: in order, but on any of `work`'s threads.
[[nodiscard]] std::unique_ptr<Encoder> make_vorbis_encoder(const SoundInfo& info, double quality, Sink& sink,
                                                           Listener listener, Work& work);

}  // namespace tw::sound
