#include <cmath>
#include <numbers>
#include <random>

#include <gmock/gmock.h>

#include <tickwork/assets/loudness.hpp>
#include <tickwork/assets/sound_convert.hpp>
#include <tickwork/base/file.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

struct Tone {
    double hertz = 1000;
    double decibels = 0;
    double seconds = 1;
    int rate = 48000;
    int channels = 2;
    double phase = 0;
};

std::vector<float> samples_of(const Tone& tone) {
    std::vector<float> samples;
    const double amplitude = std::pow(10, tone.decibels / 20);
    for (int frame = 0; frame < std::lround(tone.seconds * tone.rate); ++frame) {
        const double angle = 2 * std::numbers::pi * tone.hertz * frame / tone.rate + tone.phase;
        samples.insert(samples.end(), tone.channels, static_cast<float>(amplitude * std::sin(angle)));
    }
    return samples;
}

TEST(Loudness, AStereoToneOfOneKilohertzReadsAsItsLevelAtAnyRate) {
    for (const int rate : {22050, 44100, 48000, 192000}) {
        LoudnessMeter meter(rate, 2);
        meter.add(samples_of({.decibels = -23, .seconds = 0.5, .rate = rate}));
        EXPECT_NEAR(meter.integrated().value(), -23, 0.1) << rate;
        EXPECT_NEAR(meter.integrated(2).value(), -23 + 6.02, 0.1) << rate;
    }
}

TEST(Loudness, QuietStretchesAreGatedOut) {
    LoudnessMeter meter(16000, 2);
    meter.add(samples_of({.decibels = -72, .seconds = 3, .rate = 16000}));
    meter.add(samples_of({.decibels = -23, .seconds = 12, .rate = 16000}));
    meter.add(samples_of({.decibels = -38, .seconds = 3, .rate = 16000}));
    EXPECT_NEAR(meter.integrated().value(), -23, 0.15);
}

TEST(Loudness, AClipOfHalfABlockReadsThreeDecibelsLower) {
    LoudnessMeter meter(48000, 2);
    meter.add(samples_of({.decibels = -20, .seconds = 0.2}));
    EXPECT_NEAR(meter.integrated().value(), -23.01, 0.1);
}

TEST(Loudness, SilenceHasNone) {
    LoudnessMeter meter(48000, 1);
    meter.add(std::vector<float>(48000));
    EXPECT_EQ(meter.integrated(), std::nullopt);
}

TEST(Loudness, TheSubwooferIsLeftOutAndSurroundChannelsCountMore) {
    LoudnessMeter meter(48000, 6);
    meter.add(samples_of({.decibels = -23, .seconds = 0.5, .channels = 6}));
    EXPECT_NEAR(meter.integrated().value(), -23 + 10 * std::log10((3 + 2 * 1.41) / 2), 0.1);
}

TEST(TruePeak, FindsACrestThatFallsBetweenSamples) {
    std::vector<float> samples =
        samples_of({.hertz = 12000, .decibels = -6, .seconds = 0.1, .channels = 1, .phase = std::numbers::pi / 4});
    for (std::size_t at = 0; at < 1000; ++at) {
        samples[at] *= at / 1000.0F;
        samples[samples.size() - 1 - at] *= at / 1000.0F;
    }
    ASSERT_NEAR(to_decibels(std::ranges::max(samples)), -9.01, 0.01);
    TruePeakMeter meter(48000, 1);
    meter.add(samples);
    EXPECT_NEAR(to_decibels(meter.finish()), -6, 0.02);
}

TEST(TruePeak, SeesALoneSampleAtAnyPlace) {
    for (std::size_t length = 1; length < 70; ++length) {
        TruePeakMeter meter(44100, 1);
        meter.add(std::vector<float>(length - 1));
        meter.add(std::vector{-0.5F});
        EXPECT_FLOAT_EQ(meter.finish(), 0.5F) << length;
    }
}

class SoundFiles : public testing::Test {
protected:
    std::filesystem::path save(std::span<const float> samples, int channels, std::span<const Loop> loops = {}) {
        MemorySink sink;
        write_wav(samples, 8000, channels, sink, loops);
        return folder.write("in.wav", to_text(sink.bytes()));
    }

    std::string convert(const std::filesystem::path& file, const SoundSettings& settings) {
        MemorySink sink;
        write_sound(plan_sound(file, settings, work), sink, work);
        return std::string(to_text(sink.bytes()));
    }

    std::filesystem::path looped_tone() {
        const std::vector loops{Loop{.start = 100, .end = 700}};
        return save(samples_of({.decibels = -12, .seconds = 0.2, .rate = 8000, .channels = 1}), 1, loops);
    }

    test::TempFolder folder;
    Work work;
};

TEST_F(SoundFiles, AWaveformHasEachChannelsExtremes) {
    const std::vector<float> samples{0.5, 0, -0.25, 0.125, 0, -0.75, 0.25, -0.5};
    const Waveform waveform = read_waveform(save(samples, 2), 2, work);
    EXPECT_THAT(waveform.channels, ElementsAre(ElementsAre(FieldsAre(-0.25, 0.5), FieldsAre(0, 0.25)),
                                               ElementsAre(FieldsAre(0, 0.125), FieldsAre(-0.75, -0.5))));
    EXPECT_EQ(waveform.peak, 0.75);
    EXPECT_EQ(waveform.info.frames, 4U);
    EXPECT_EQ(read_waveform(folder / "in.wav", 100, work).channels.front().size(), 4U);
}

TEST_F(SoundFiles, OnlyFlatTopsCountAsClipping) {
    const std::vector<float> samples{1, 1, 0, -1, -1, -1, -1, 0, 1, -1, 1, 0.5, 0.5, 0.5, 1, 1, 1};
    EXPECT_EQ(read_waveform(save(samples, 1), 1, work).clipped_runs, 2U);
}

TEST_F(SoundFiles, AFileCutAnywhereIsRefused) {
    for (const SoundFormat format : {SoundFormat::wav, SoundFormat::flac, SoundFormat::ogg}) {
        const std::string whole =
            convert(save(samples_of({.decibels = -9, .seconds = 0.05, .rate = 8000}), 2), {format});
        for (std::size_t size = 0; size < whole.size(); size += size < 64 ? 1 : 29) {
            EXPECT_THROW(std::ignore = read_waveform(folder.write("cut", whole.substr(0, size)), 1, work), FileError)
                << format_name(format) << " cut to " << size;
        }
    }
}

TEST_F(SoundFiles, AMutatedFileIsReadOrRefused) {
    std::mt19937 random(7);
    for (const SoundFormat format : {SoundFormat::wav, SoundFormat::flac, SoundFormat::ogg}) {
        const std::string whole = convert(looped_tone(), {format});
        int refused = 0;
        for (int round = 0; round < 200; ++round) {
            std::string mutant = whole;
            // The structure is at the two ends.
            const std::size_t depth = random() % 128;
            mutant[round % 3 == 0 ? mutant.size() - 1 - depth : depth] = static_cast<char>(random());
            try {
                const Waveform waveform = read_waveform(folder.write("mutant", mutant), 4, work);
                for (const Loop& loop : waveform.info.loops) EXPECT_LE(loop.end, waveform.info.frames);
            } catch (const FileError&) {
                ++refused;
            }
        }
        EXPECT_GT(refused, 10) << format_name(format);
    }
}

TEST_F(SoundFiles, ACancelEndsTheWritingPartWayThrough) {
    struct CancelOnProgress : Work {
        explicit CancelOnProgress(const std::stop_source& source) : Work(source.get_token()), source(source) {}
        void progress(double /*fraction*/) override { source.request_stop(); }
        std::stop_source source;
    };
    const auto file = save(std::vector<float>(1'000'000, 0.25), 1);
    for (const SoundFormat format : {SoundFormat::wav, SoundFormat::flac, SoundFormat::ogg}) {
        CancelOnProgress cancelled{std::stop_source()};
        MemorySink sink;
        EXPECT_THROW(write_sound(plan_sound(file, {format}, work), sink, cancelled), Stopped);
        EXPECT_LT(sink.size(), 200'000U);
    }
}

TEST_F(SoundFiles, AFailedWriteComesBackAsItWasThrown) {
    struct FullDisk : Sink {
        void write(Bytes /*bytes*/) override { throw FileError("out", "No space left on device"); }
        void overwrite(std::uint64_t /*offset*/, Bytes bytes) override { write(bytes); }
        [[nodiscard]] std::uint64_t size() const override { return 0; }
    };
    for (const SoundFormat format : {SoundFormat::wav, SoundFormat::flac, SoundFormat::ogg}) {
        FullDisk sink;
        EXPECT_THROW(write_sound(plan_sound(looped_tone(), {format}, work), sink, work), FileError);
    }
}

}  // namespace
}  // namespace tw
