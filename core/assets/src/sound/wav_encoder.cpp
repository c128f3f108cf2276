#include <algorithm>
#include <cassert>
#include <limits>
#include <stdexcept>
#include <string>

#include "sound/encoder.hpp"

namespace tw {
namespace sound {
namespace {

void put(std::string& out, std::uint64_t value, int bytes) {
    for (int byte = 0; byte < bytes; ++byte) out += static_cast<char>(value >> (8 * byte));
}

std::string chunk_header(std::string name, std::uint64_t size) {
    put(name, size, 4);
    return name;
}

std::string format_chunks(const SoundInfo& info) {
    using namespace std::string_view_literals;
    constexpr int extensible_tag = 0xFFFE;
    const bool is_float = info.sample_type == SampleType::float32;
    const int tag = is_float ? 3 : 1;
    const int bits = bits_of(info.sample_type);
    const int frame_size = info.channels * bits / 8;
    // Every reader takes the plain header. Only the longer one can name the speakers.
    const bool extensible = info.channels > 2 || info.speakers != usual_speakers(info.channels);

    std::string body;
    put(body, extensible ? extensible_tag : tag, 2);
    put(body, info.channels, 2);
    put(body, info.rate, 4);
    put(body, static_cast<std::uint64_t>(info.rate) * frame_size, 4);
    put(body, frame_size, 2);
    put(body, bits, 2);
    if (extensible || is_float) put(body, extensible ? 22 : 0, 2);
    if (extensible) {
        put(body, bits, 2);
        put(body, info.speakers.kind == Speakers::Kind::stated ? info.speakers.mask : 0, 4);
        put(body, tag, 4);
        // The rest of the tag's GUID.
        body += info.speakers.kind == Speakers::Kind::b_format ? "\x21\x07\xD3\x11\x86\x44\xC8\xC1\xCA\x00\x00\x00"sv
                                                               : "\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"sv;
    }
    std::string chunks = chunk_header("fmt ", body.size()) + body;
    if (is_float) {
        chunks += chunk_header("fact", 4);
        put(chunks, info.frames, 4);
    }
    return chunks;
}

std::string sampler_chunk(const SoundInfo& info) {
    if (info.loops.empty() && info.root_note == SoundInfo().root_note && info.fine_tuning == 0) return {};
    std::string body(8, '\0');  // No maker, no product.
    put(body, 1'000'000'000 / info.rate, 4);
    put(body, info.root_note, 4);
    put(body, info.fine_tuning, 4);
    body.append(8, '\0');  // No time code.
    put(body, info.loops.size(), 4);
    put(body, 0, 4);
    for (std::uint64_t id = 0; const Loop& loop : info.loops) {
        const auto direction = static_cast<std::uint64_t>(loop.direction);
        for (const auto field : {id++, direction, loop.start, loop.end - 1}) put(body, field, 4);
        put(body, loop.fraction, 4);
        put(body, loop.plays, 4);
    }
    return chunk_header("smpl", body.size()) + body;
}

std::string instrument_chunk(const SoundInfo& info) {
    const KeyZone& zone = info.zone;
    if (zone == KeyZone()) return {};
    // This chunk has the nearest note, and the cents that bring the sound to it.
    const auto cents = static_cast<int>((std::uint64_t{info.fine_tuning} * 100 + (1U << 31)) >> 32);
    const int up = cents > 50 && info.root_note < 127 ? 1 : 0;
    std::string chunk = chunk_header("inst", 7);
    for (const int field : {info.root_note + up, 100 * up - cents, std::clamp(zone.gain, -128, 127), zone.low_note,
                            zone.high_note, zone.low_velocity, zone.high_velocity, 0}) {
        put(chunk, field, 1);
    }
    return chunk;
}

class WavEncoder final : public Encoder {
public:
    WavEncoder(const SoundInfo& info, Sink& sink) : sink_(sink), type_(info.sample_type) {
        const std::uint64_t data_size = info.frames * info.channels * bits_of(type_) / 8;
        const std::string head = "WAVE" + format_chunks(info) + chunk_header("data", data_size);
        tail_ = std::string(data_size % 2, '\0') + sampler_chunk(info) + instrument_chunk(info);
        const std::uint64_t size = head.size() + data_size + tail_.size();
        if (size > std::numeric_limits<std::uint32_t>::max()) {
            throw std::runtime_error("would be over 4 GB, which is more than WAV holds: use FLAC");
        }
        sink_.write(chunk_header("RIFF", size) + head);
    }

    void add(std::span<const float> samples) override {
        if (type_ == SampleType::float32) {
            sink_.write(Bytes(reinterpret_cast<const std::uint8_t*>(samples.data()), samples.size_bytes()));
            return;
        }
        const std::size_t sample_size = bits_of(type_) / 8;
        bytes_.resize(samples.size() * sample_size);
        std::uint8_t* out = bytes_.data();
        for (const std::int32_t value : quantize(samples, type_)) {
            for (std::size_t byte = 0; byte < sample_size; ++byte) *out++ = value >> (8 * byte);
        }
        sink_.write(bytes_);
    }

    void finish() override { sink_.write(tail_); }

private:
    Sink& sink_;
    SampleType type_;
    std::string tail_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace

std::unique_ptr<Encoder> make_wav_encoder(const SoundInfo& info, Sink& sink) {
    return std::make_unique<WavEncoder>(info, sink);
}

}  // namespace sound

void write_wav(std::span<const float> samples, int rate, int channels, Sink& sink, std::span<const Loop> loops) {
    assert(channels > 0 && samples.size() % channels == 0 && "give whole frames");
    const SoundInfo info{.rate = rate,
                         .channels = channels,
                         .speakers = usual_speakers(channels),
                         .frames = samples.size() / channels,
                         .loops = {loops.begin(), loops.end()}};
    const auto encoder = sound::make_wav_encoder(info, sink);
    encoder->add(samples);
    encoder->finish();
}

}  // namespace tw
