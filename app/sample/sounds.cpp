#include <numbers>

#include <tickwork/assets/sound.hpp>

#include "parts.hpp"
#include "procedural.hpp"

namespace tw::sample {
namespace {

constexpr int rate = 44100;

float wave(float cycles) { return std::sin(2 * std::numbers::pi_v<float> * fraction_of(cycles)); }

/// A note that was struck `time` seconds ago, or is yet to be.
float struck(float time, float pitch, float decay) {
    return time < 0 ? 0 : wave(time * pitch) * ramp(0, 0.003F, time) * std::exp(-time * decay);
}

float coin(float time, int /*channel*/) { return 0.4F * struck(time, 988, 18) + 0.5F * struck(time - 0.08F, 1319, 9); }

float jump(float time, int /*channel*/) {
    const float cycles = 190 * time + 900 * time * time;
    return (0.35F * wave(cycles) + 0.1F * wave(3 * cycles)) * ramp(0, 0.01F, time) * ramp(0.4F, 0.05F, time);
}

float chimes(float time, int channel) {
    float sum = 0;
    int note = 0;
    for (const float pitch : {523.3F, 659.3F, 784.0F, 1046.5F}) {
        const float since = time - 0.3F * note;
        const float right = 0.2F + 0.2F * note++;
        sum +=
            (struck(since, pitch, 2.2F) + 0.3F * struck(since, pitch * 2.76F, 5)) * (channel == 1 ? right : 1 - right);
    }
    return 0.45F * sum;
}

float wind(float time, int channel) {
    const float gust = noise(time / 4, 0, 4, 1, 3, 20);
    return (noise(time / 4, 0, 2048, 1, 4, 21 + channel) - 0.5F) * gust * gust * 1.2F * ramp(0, 0.4F, time);
}

void add_sound(Parts& parts, std::string name, float seconds, int channels, float (*sample_at)(float, int)) {
    const auto make = [=](std::vector<MemorySink>& sinks, Work& work) {
        std::vector<float> samples;
        for (int frame = 0; frame < seconds * rate; ++frame) {
            work.check();
            const float time = static_cast<float>(frame) / rate;
            const float fade_out = ramp(seconds, seconds * 0.85F, time);
            for (int channel = 0; channel < channels; ++channel) samples.push_back(sample_at(time, channel) * fade_out);
        }
        write_wav(samples, rate, channels, sinks.front());
    };
    parts.push_back({{std::move(name)}, make});
}

}  // namespace

void add_sounds(Parts& parts) {
    add_sound(parts, "sounds/coin.wav", 0.7F, 1, coin);
    add_sound(parts, "sounds/jump.wav", 0.45F, 1, jump);
    add_sound(parts, "sounds/chimes.wav", 3, 2, chimes);
    add_sound(parts, "sounds/wind.wav", 4, 2, wind);
}

}  // namespace tw::sample
