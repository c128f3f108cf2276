#include <algorithm>
#include <list>
#include <vector>

#include <tickwork/assets/sound_track.hpp>

#include "sound/reader.hpp"
#include "sound/speaker_mix.hpp"

namespace tw {
namespace {

constexpr std::int64_t block_frames = 16384;
constexpr std::int64_t longest_run = 4096;

/// Decodes and mixes a file in blocks. It keeps the last few, so that a short loop doesn't seek on each turn.
class Blocks {
public:
    Blocks(const std::filesystem::path& file, Work& work)
        : reader_(file, work), mix_(reader_.info().speakers, reader_.info().channels) {
        reader_.go_on_as(endless_);
    }

    [[nodiscard]] const SoundInfo& info() const { return reader_.info(); }
    [[nodiscard]] int channels() const { return mix_.channels(); }

    /// Frames that all lie in one block.
    [[nodiscard]] std::span<const float> read(std::int64_t first, std::int64_t count) {
        const std::int64_t start = first - first % block_frames;
        auto block = std::ranges::find(kept_, start, &Block::start);
        if (block == kept_.end()) block = kept_.insert(kept_.end(), decode(start));
        kept_.splice(kept_.begin(), kept_, block);
        if (kept_.size() > most_kept) kept_.pop_back();
        return std::span(block->samples).subspan((first - start) * channels(), count * channels());
    }

private:
    struct Block {
        std::int64_t start;
        std::vector<float> samples;
    };
    static constexpr std::size_t most_kept = 8;

    Block decode(std::int64_t start) {
        Block block{.start = start};
        const std::uint64_t end = std::min<std::uint64_t>(start + block_frames, info().frames);
        reader_.seek(start);
        while (reader_.position() < end) mix_.mix(reader_.next(end - reader_.position()), block.samples);
        return block;
    }

    Work endless_;
    sound::Reader reader_;
    sound::SpeakerMix mix_;
    std::list<Block> kept_;  ///< The latest first.
};

}  // namespace

struct SoundTrack::Parts {
    Parts(const std::filesystem::path& file, Work& work) : blocks(file, work) {}

    /// Where playing goes on when it has reached an end of the loop.
    [[nodiscard]] SoundPlace turned() const {
        using enum Loop::Direction;
        const bool at_start = place.is_backward && place.frame < loop_start;
        if (at_start) return loop.direction == backward ? SoundPlace{loop_end - 1, true} : SoundPlace{loop_start + 1};
        if (place.is_backward || (place.frame != loop_end && place.frame < end)) return place;
        const bool turns_back = loop.direction != forward && place.frame == loop_end && loop_end - loop_start > 1;
        return turns_back ? SoundPlace{loop_end - 2, true} : SoundPlace{loop_start};
    }

    /// How many frames follow before a turn, the end of a block, or an end of the sound.
    [[nodiscard]] std::int64_t run_length() const {
        const std::int64_t frame = place.frame;
        if (place.is_backward) return std::min(frame - loop_start, frame % block_frames) + 1;
        if (frame < 0) return -frame;
        if (frame >= frames) return std::max<std::int64_t>(0, end - frame);
        return std::min((looping && frame < loop_end ? loop_end : frames) - frame, block_frames - frame % block_frames);
    }

    Blocks blocks;
    const std::int64_t frames = static_cast<std::int64_t>(blocks.info().frames);
    const Loop loop = blocks.info().loops.empty() ? Loop{.end = blocks.info().frames} : blocks.info().loops.front();
    const std::int64_t loop_start = static_cast<std::int64_t>(loop.start);
    const std::int64_t loop_end = static_cast<std::int64_t>(loop.end);
    SoundPlace place;
    bool looping = false;
    std::int64_t end = frames;
    std::vector<float> samples;
};

SoundTrack::SoundTrack(const std::filesystem::path& file, Work& work) : parts_(std::make_unique<Parts>(file, work)) {}

SoundTrack::~SoundTrack() = default;

const SoundInfo& SoundTrack::info() const { return parts_->blocks.info(); }

int SoundTrack::channels() const { return parts_->blocks.channels(); }

void SoundTrack::start(SoundPlace place, bool looping, std::int64_t end) {
    Parts& parts = *parts_;
    const bool can_go_back = looping && parts.loop_end - parts.loop_start > 1 &&
                             parts.loop.direction != Loop::Direction::forward && place.frame >= parts.loop_start &&
                             place.frame < parts.loop_end;
    parts.place = {place.frame, place.is_backward && can_go_back};
    parts.looping = looping;
    parts.end = std::max(end, parts.frames);
}

SoundTrack::Run SoundTrack::next() {
    Parts& parts = *parts_;
    if (parts.looping) parts.place = parts.turned();
    const SoundPlace start = parts.place;
    const std::int64_t count = std::min(parts.run_length(), longest_run);
    parts.place = start.after(count);
    if (start.frame < 0 || start.frame >= parts.frames) {
        parts.samples.assign(count * channels(), 0);
        return {start, parts.samples};
    }
    if (!start.is_backward) return {start, parts.blocks.read(start.frame, count)};

    const std::span<const float> forward = parts.blocks.read(start.frame - count + 1, count);
    parts.samples.clear();
    for (auto frame = forward.end(); frame != forward.begin(); frame -= channels()) {
        parts.samples.insert(parts.samples.end(), frame - channels(), frame);
    }
    return {start, parts.samples};
}

}  // namespace tw
