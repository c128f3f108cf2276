#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <stdexcept>
#include <utility>

#include <vorbis/vorbisenc.h>

#include <tickwork/base/text.hpp>

#include "sound/channels.hpp"
#include "sound/encoder.hpp"
#include "sound/metadata.hpp"

namespace tw::sound {
namespace {

/// What libvorbis needs for one direction. Its clearing functions accept structures that are still zero.
struct Codec {
    Codec() {
        vorbis_info_init(&info);
        vorbis_comment_init(&comments);
    }
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() {
        vorbis_block_clear(&block);
        vorbis_dsp_clear(&state);
        vorbis_comment_clear(&comments);
        vorbis_info_clear(&info);
    }

    vorbis_info info{};
    vorbis_comment comments{};
    vorbis_dsp_state state{};
    vorbis_block block{};
};

/// A packet that outlasts the encoder's next step.
struct KeptPacket {
    ogg_packet packet;
    std::vector<unsigned char> bytes;
};

/// Decodes packets, in the order in which they were made.
class Player {
public:
    explicit Player(Listener listener) : listener_(std::move(listener)) {}

    void play(std::vector<KeptPacket> packets) {
        for (auto& [packet, bytes] : packets) {
            packet.packet = bytes.data();
            add(packet);
        }
    }

private:
    void add(ogg_packet& packet) {
        constexpr int header_count = 3;
        if (headers_ < header_count) {
            vorbis_synthesis_headerin(&codec_.info, &codec_.comments, &packet);
            if (++headers_ < header_count) return;
            vorbis_synthesis_init(&codec_.state, &codec_.info);
            vorbis_block_init(&codec_.state, &codec_.block);
            return;
        }
        vorbis_synthesis(&codec_.block, &packet);
        vorbis_synthesis_blockin(&codec_.state, &codec_.block);
        float** planes = nullptr;
        const int frames = vorbis_synthesis_pcmout(&codec_.state, &planes);
        const int channels = codec_.info.channels;
        samples_.resize(static_cast<std::size_t>(frames) * channels);
        for (int channel = 0; frames > 0 && channel < channels; ++channel) {
            const float* const plane = planes[vorbis_position(channels, channel)];
            for (int frame = 0; frame < frames; ++frame) samples_[frame * channels + channel] = plane[frame];
        }
        listener_(samples_);
        vorbis_synthesis_read(&codec_.state, frames);
    }

    Listener listener_;
    Codec codec_;
    int headers_ = 0;
    std::vector<float> samples_;
};

bool set_up(vorbis_info& codec, const SoundInfo& info, double quality) {
    if (vorbis_encode_setup_vbr(&codec, info.channels, info.rate, static_cast<float>(quality / 10)) != 0) return false;
    // Coupled as 5.1, the fourth channel keeps only its bass, which would ruin one that was guessed wrongly.
    int coupled = 0;
    if (info.speakers.kind == Speakers::Kind::guessed) vorbis_encode_ctl(&codec, OV_ECTL_COUPLING_SET, &coupled);
    return vorbis_encode_setup_init(&codec) == 0;
}

class VorbisEncoder final : public Encoder {
public:
    VorbisEncoder(const SoundInfo& info, double quality, Sink& sink, Listener listener, Work& work)
        : sink_(sink), work_(work) {
        if (!set_up(codec_.info, info, quality)) {
            throw std::runtime_error(std::format("Vorbis can't hold {} at {} Hz: give a rate of 192,000 or less",
                                                 counted(info.channels, "channel"), with_commas(info.rate)));
        }
        for (const std::string& comment : loop_comments(info)) vorbis_comment_add(&codec_.comments, comment.c_str());
        vorbis_analysis_init(&codec_.state, &codec_.info);
        vorbis_block_init(&codec_.state, &codec_.block);
        // The serial number should differ between sounds, in case they are joined, and yet repeat for each.
        ogg_stream_init(stream_.get(), static_cast<int>(info.frames & 0x7FFFFFFF));
        if (listener) player_.emplace(std::move(listener));

        std::array<ogg_packet, 3> headers{};
        vorbis_analysis_headerout(&codec_.state, &codec_.comments, &headers[0], &headers[1], &headers[2]);
        for (ogg_packet& header : headers) add_packet(header);
        write_pages(ogg_stream_flush);
    }

    /// An idle worker plays the last stretch while this one encodes the next.
    void add(std::span<const float> samples) override {
        if (!player_) return analyze(samples);
        std::vector<KeptPacket> earlier = std::exchange(unplayed_, {});
        work_.for_range(2, [&](std::size_t task) { task == 0 ? analyze(samples) : player_->play(std::move(earlier)); });
    }

    void finish() override {
        encode(0);
        write_pages(ogg_stream_flush);
        if (player_) player_->play(std::move(unplayed_));
    }

private:
    void analyze(std::span<const float> samples) {
        // libvorbis moves all that it holds after each block, so it is quickest with little at a time.
        constexpr std::size_t frames_per_step = 1024;
        const int channels = codec_.info.channels;
        while (!samples.empty()) {
            const int frames = static_cast<int>(std::min(frames_per_step, samples.size() / channels));
            float* const* const planes = vorbis_analysis_buffer(&codec_.state, frames);
            for (int channel = 0; channel < channels; ++channel) {
                float* const plane = planes[vorbis_position(channels, channel)];
                for (int frame = 0; frame < frames; ++frame) plane[frame] = samples[frame * channels + channel];
            }
            encode(frames);
            samples = samples.subspan(static_cast<std::size_t>(frames) * channels);
        }
    }

    void encode(int new_frames) {
        vorbis_analysis_wrote(&codec_.state, new_frames);
        while (vorbis_analysis_blockout(&codec_.state, &codec_.block) == 1) {
            ogg_packet packet{};
            vorbis_analysis(&codec_.block, &packet);
            add_packet(packet);
            // A decoder that finds the first and the last packet on one page may take the padding for sound.
            write_pages(++audio_packets_ == 2 ? ogg_stream_flush : ogg_stream_pageout);
        }
    }

    void add_packet(ogg_packet& packet) {
        ogg_stream_packetin(stream_.get(), &packet);
        if (player_) unplayed_.push_back({packet, {packet.packet, packet.packet + packet.bytes}});
    }

    void write_pages(int (*take)(ogg_stream_state*, ogg_page*)) {
        for (ogg_page page{}; take(stream_.get(), &page) != 0;) {
            sink_.write(Bytes(page.header, page.header_len));
            sink_.write(Bytes(page.body, page.body_len));
        }
    }

    Sink& sink_;
    Work& work_;
    Codec codec_;
    ogg_stream_state stream_state_{};
    std::unique_ptr<ogg_stream_state, int (*)(ogg_stream_state*)> stream_{&stream_state_, ogg_stream_clear};
    std::optional<Player> player_;
    std::vector<KeptPacket> unplayed_;
    std::uint64_t audio_packets_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> make_vorbis_encoder(const SoundInfo& info, double quality, Sink& sink, Listener listener,
                                             Work& work) {
    return std::make_unique<VorbisEncoder>(info, quality, sink, std::move(listener), work);
}

}  // namespace tw::sound
