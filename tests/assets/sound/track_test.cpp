#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include <tickwork/assets/sound_convert.hpp>
#include <tickwork/assets/sound_meter.hpp>
#include <tickwork/assets/sound_track.hpp>
#include <tickwork/base/file.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

constexpr float step = 1.0F / 32768;
constexpr float half_power = 0.70710678F;

class Tracks : public testing::Test {
protected:
    fs::path save(const std::string& name, std::span<const float> samples, int channels = 1,
                  const std::vector<Loop>& loops = {}, int rate = 8000) {
        MemorySink sink;
        write_wav(samples, rate, channels, sink, loops);
        return folder.write(name, to_text(sink.bytes()));
    }

    /// Each sample is its frame's number plus 1, in steps of 16 bits.
    fs::path save_count(int frames, const std::vector<Loop>& loops = {}) {
        std::vector<float> samples(frames);
        for (int frame = 0; frame < frames; ++frame) samples[frame] = (frame + 1) * step;
        return save("count.wav", samples, 1, loops);
    }

    /// Noise whose level wanders, between two silences.
    static std::vector<float> speech(int lead, int frames, int tail) {
        std::mt19937 random(7);
        std::uniform_real_distribution<float> any(-1, 1);
        std::vector<float> samples(lead);
        float level = 0;
        for (int frame = 0; frame < frames; ++frame) {
            if (frame % 300 == 0) level = 0.3F + 0.25F * any(random);
            samples.push_back(level * std::sin(frame * 0.7F + 1) + 0.02F * any(random));
        }
        samples.resize(samples.size() + tail);
        return samples;
    }

    fs::path convert(const fs::path& file, const SoundSettings& settings) {
        MemorySink sink;
        write_sound(plan_sound(file, settings, work), sink, work);
        return folder.write("converted", to_text(sink.bytes()));
    }

    static std::vector<float> play(SoundTrack& track, std::size_t most = SIZE_MAX) {
        std::vector<float> heard;
        for (SoundTrack::Run run; heard.size() < most && !(run = track.next()).samples.empty();) {
            heard.insert(heard.end(), run.samples.begin(), run.samples.end());
        }
        heard.resize(std::min(most, heard.size()));
        return heard;
    }

    /// The frames of `save_count` that are heard, with -1 for silence.
    static std::vector<int> frames_of(SoundTrack& track, std::size_t most = SIZE_MAX) {
        std::vector<int> frames;
        for (const float sample : play(track, most)) frames.push_back(static_cast<int>(sample / step) - 1);
        return frames;
    }

    /// What the speakers get of one frame, whose channels are 1, 2, 3... sixty-fourths, in the same units.
    std::vector<float> routed(std::uint32_t mask, int channels, std::uint32_t subtype = 0x00100000) {
        std::string file = "RIFF";
        const auto put = [&](std::uint32_t number, int bytes) {
            for (int byte = 0; byte < bytes; ++byte) file += static_cast<char>(number >> 8 * byte);
        };
        put(60 + 2 * channels, 4);
        file += "WAVEfmt ";
        for (const std::uint32_t field : {40U, 0xFFFEU | channels << 16, 8000U, 16000U * channels,
                                          2U * channels | 16 << 16, 22U | 16 << 16, mask, 1U, subtype}) {
            put(field, 4);
        }
        put(subtype == 0x00100000 ? 0xAA000080 : 0xC1C84486, 4);
        put(subtype == 0x00100000 ? 0x719B3800 : 0xCA, 4);
        file += "data";
        put(2 * channels, 4);
        for (int channel = 1; channel <= channels; ++channel) put(512 * channel, 2);
        SoundTrack track(folder.write("speakers.wav", file), work);
        std::vector<float> heard = play(track);
        for (float& sample : heard) sample *= 64;
        return heard;
    }

    test::TempFolder folder;
    Work work;
};

TEST_F(Tracks, PlaysFromAnyFrameWithSilenceAroundTheSound) {
    SoundTrack track(save_count(4, {{.start = 1, .end = 3}}), work);
    EXPECT_THAT(frames_of(track), ElementsAre(0, 1, 2, 3));
    track.start({2}, false);
    EXPECT_THAT(frames_of(track), ElementsAre(2, 3));
    track.start({-2}, false, 5);
    EXPECT_THAT(frames_of(track), ElementsAre(-1, -1, 0, 1, 2, 3, -1));
    track.start({9}, false);
    EXPECT_THAT(frames_of(track), testing::IsEmpty());
}

TEST_F(Tracks, RepeatsItsLoopInItsDirection) {
    using enum Loop::Direction;
    const auto heard = [&](const std::vector<Loop>& loops, SoundPlace from = {}) {
        SoundTrack track(save_count(7, loops), work);
        track.start(from, true);
        return frames_of(track, 12);
    };
    EXPECT_THAT(heard({{2, 5}}), ElementsAre(0, 1, 2, 3, 4, 2, 3, 4, 2, 3, 4, 2));
    EXPECT_THAT(heard({{2, 5, alternating}}), ElementsAre(0, 1, 2, 3, 4, 3, 2, 3, 4, 3, 2, 3));
    EXPECT_THAT(heard({{0, 3, alternating}}), ElementsAre(0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2, 1));
    EXPECT_THAT(heard({{2, 5, backward}}), ElementsAre(0, 1, 2, 3, 4, 3, 2, 4, 3, 2, 4, 3));
    EXPECT_THAT(heard({{2, 3, alternating}}), ElementsAre(0, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2));
    EXPECT_THAT(heard({{2, 3, alternating}}, {2, true}), testing::Each(2));
    EXPECT_THAT(heard({}), ElementsAre(0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4));
    EXPECT_THAT(heard({{2, 5}}, {6}), ElementsAre(6, 2, 3, 4, 2, 3, 4, 2, 3, 4, 2, 3));
}

TEST_F(Tracks, ALongLoopIsExactOnEveryTurnInEveryFormat) {
    constexpr std::ptrdiff_t start = 70'001, end = 290'003;
    const fs::path source = save("speech.wav", speech(0, 300'000, 0), 1, {{start, end}}, 44100);
    for (const SoundFormat format : {SoundFormat::wav, SoundFormat::flac, SoundFormat::ogg}) {
        SoundTrack track(convert(source, {.format = format}), work);
        const std::vector<float> whole = play(track);
        std::vector<float> expected(whole.begin() + 123'456, whole.begin() + end);
        for (int turn = 0; turn < 2; ++turn)
            expected.insert(expected.end(), whole.begin() + start, whole.begin() + end);
        track.start({123'456}, true);
        EXPECT_TRUE(play(track, expected.size()) == expected) << format_name(format);
    }
}

TEST_F(Tracks, PlaysBackwardAcrossItsBlocks) {
    SoundTrack track(save_count(30'000, {{5, 29'000, Loop::Direction::alternating}}), work);
    track.start({28'999, true}, true);
    std::vector<int> expected(28'995);
    std::iota(expected.rbegin(), expected.rend(), 5);
    EXPECT_EQ(frames_of(track, expected.size()), expected);
}

TEST_F(Tracks, EachChannelReachesItsOwnSpeaker) {
    EXPECT_THAT(routed(0x4, 1), ElementsAre(1));
    EXPECT_THAT(routed(0x3, 2), ElementsAre(1, 2));
    EXPECT_THAT(routed(0x7, 3), ElementsAre(1, 2, 3, 0, 0, 0));
    EXPECT_THAT(routed(0xB, 3), ElementsAre(1, 2, 0, 3, 0, 0));
    EXPECT_THAT(routed(0x33, 4), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(routed(0x603, 4), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(routed(0x37, 5), ElementsAre(1, 2, 3, 0, 4, 5));
    EXPECT_THAT(routed(0x60F, 6), ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(routed(0x70F, 7), ElementsAre(1, 2, 3, 4, 5, 6, 7));
    EXPECT_THAT(routed(0x637, 7), ElementsAre(1, 2, 3, 0, 4, 5, 6, 7));
    EXPECT_THAT(routed(0x63F, 8), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_F(Tracks, AChannelWhoseSpeakerNoDeviceHasGoesToTheNearest) {
    const auto near = [](const std::vector<float>& expected) { return Pointwise(FloatNear(1e-5F), expected); };
    EXPECT_THAT(routed(0x107, 4), near({1, 2, 3, 0, 4 * half_power, 4 * half_power}));
    EXPECT_THAT(routed(0x5003, 4), near({1 + 3, 2 + 4}));
    EXPECT_THAT(routed(0x3, 4), near({1 + 3.5, 2 + 3.5}));
    EXPECT_THAT(routed(0, 4, 0x11D30721), near({half_power + 1.5F, half_power - 1.5F}));
}

TEST_F(Tracks, FindsWhereATrimmedResultBeginsToTheFrame) {
    const fs::path source = save("speech.wav", speech(4321, 9000, 777));
    EXPECT_EQ(find_sound_offset(source, convert(source, {.rate = 22050, .trim_silence = true}), work), 4321.0 / 8000);
    EXPECT_EQ(find_sound_offset(source, convert(source, {.rate = 22050}), work), 0);
}

TEST_F(Tracks, FindsAnotherProgramsCutOrPaddingByItsShape) {
    const std::vector<float> samples = speech(1000, 60'000, 0);
    const fs::path source = save("speech.wav", samples);
    const fs::path cut = convert(save("cut.wav", std::span(samples).subspan(20'003, 9000)), {.rate = 44100});
    EXPECT_NEAR(find_sound_offset(source, cut, work), 20'003.0 / 8000, 0.001);
    EXPECT_NEAR(find_sound_offset(source, save("padded.wav", speech(5000, 60'000, 99)), work), -0.5, 0.001);
    EXPECT_EQ(find_sound_offset(source, save_count(20'000), work), 0);
}

TEST_F(Tracks, AMeterGivesInStepsWhatAStandardToneShould) {
    // At a quarter of the rate and this phase, every sample is 3 dB under the wave's peak.
    std::vector<float> samples(48'000);
    for (std::size_t frame = 0; frame < samples.size(); ++frame) samples[frame] = frame % 4 < 2 ? 0.25F : -0.25F;
    const fs::path file = save("tone.wav", samples, 1, {}, 48000);
    SoundMeter meter(file, 100, work);
    meter.measure(20'000, work);
    EXPECT_NEAR(meter.fraction(), 0.42, 0.05);
    EXPECT_NEAR(meter.waveform().channels.front().size(), 100 * meter.fraction(), 1);
    while (meter.fraction() < 1) meter.measure(5000, work);
    EXPECT_EQ(meter.waveform().channels.front().size(), 100U);
    EXPECT_EQ(meter.waveform().peak, 0.25F);
    EXPECT_NEAR(to_decibels(meter.true_peak()), -9.03, 0.15);
    // Its mean square is -12.04 dB, and the standard's filter adds 4.04 dB at 12 kHz to its constant of -0.69.
    EXPECT_NEAR(meter.loudness().value_or(0), -8.69, 0.1);
}

}  // namespace
}  // namespace tw
