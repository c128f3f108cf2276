#include <exception>
#include <format>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include <FLAC/metadata.h>
#include <FLAC/stream_encoder.h>

#include "sound/encoder.hpp"
#include "sound/metadata.hpp"

namespace tw::sound {
namespace {

std::vector<std::string> comments_for(const SoundInfo& info) {
    std::vector<std::string> comments = loop_comments(info);
    const bool is_plain = info.channels <= 2 && info.speakers == usual_speakers(info.channels);
    if (!is_plain && info.speakers.kind == Speakers::Kind::stated) {
        comments.push_back(std::format("WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{:04X}", info.speakers.mask));
    }
    return comments;
}

class FlacEncoder final : public Encoder {
public:
    FlacEncoder(const SoundInfo& info, Sink& sink) : sink_(sink), type_(info.sample_type), channels_(info.channels) {
        if (info.channels > static_cast<int>(FLAC__MAX_CHANNELS)) {
            throw std::runtime_error(std::format("has {} channels, and FLAC holds 8: use WAV", info.channels));
        }
        if (!comments_ || !encoder_) throw std::bad_alloc();
        for (std::string& comment : comments_for(info)) {
            const FLAC__StreamMetadata_VorbisComment_Entry entry{static_cast<FLAC__uint32>(comment.size()),
                                                                 reinterpret_cast<FLAC__byte*>(comment.data())};
            if (!FLAC__metadata_object_vorbiscomment_append_comment(comments_.get(), entry, true)) {
                throw std::bad_alloc();
            }
        }
        FLAC__StreamEncoder* const encoder = encoder_.get();
        FLAC__StreamMetadata* metadata = comments_.get();
        FLAC__stream_encoder_set_metadata(encoder, &metadata, 1);
        FLAC__stream_encoder_set_channels(encoder, info.channels);
        FLAC__stream_encoder_set_bits_per_sample(encoder, bits_of(type_));
        FLAC__stream_encoder_set_sample_rate(encoder, info.rate);
        FLAC__stream_encoder_set_total_samples_estimate(encoder, info.frames);
        FLAC__stream_encoder_set_compression_level(encoder, 5);
        FLAC__stream_encoder_set_streamable_subset(encoder, FLAC__format_sample_rate_is_subset(info.rate));
        check(FLAC__stream_encoder_init_stream(encoder, write, seek, tell, nullptr, this) ==
              FLAC__STREAM_ENCODER_INIT_STATUS_OK);
    }

    void add(std::span<const float> samples) override {
        const std::span<const std::int32_t> integers = quantize(samples, type_);
        check(FLAC__stream_encoder_process_interleaved(encoder_.get(), integers.data(), samples.size() / channels_));
    }

    void finish() override { check(FLAC__stream_encoder_finish(encoder_.get())); }

private:
    static FLAC__StreamEncoderWriteStatus write(const FLAC__StreamEncoder* /*encoder*/, const FLAC__byte* bytes,
                                                std::size_t size, std::uint32_t /*samples*/, std::uint32_t /*frame*/,
                                                void* context) {
        FlacEncoder& self = *static_cast<FlacEncoder*>(context);
        try {
            if (self.offset_ < self.sink_.size()) {
                self.sink_.overwrite(self.offset_, {bytes, size});
            } else {
                self.sink_.write(Bytes(bytes, size));
            }
            self.offset_ += size;
            return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
        } catch (...) {
            self.error_ = std::current_exception();
            return FLAC__STREAM_ENCODER_WRITE_STATUS_FATAL_ERROR;
        }
    }

    static FLAC__StreamEncoderSeekStatus seek(const FLAC__StreamEncoder* /*encoder*/, FLAC__uint64 to, void* context) {
        static_cast<FlacEncoder*>(context)->offset_ = to;
        return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
    }

    static FLAC__StreamEncoderTellStatus tell(const FLAC__StreamEncoder* /*encoder*/, FLAC__uint64* at, void* context) {
        *at = static_cast<FlacEncoder*>(context)->offset_;
        return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
    }

    void check(bool succeeded) const {
        if (error_) std::rethrow_exception(error_);
        if (!succeeded) throw std::runtime_error(FLAC__stream_encoder_get_resolved_state_string(encoder_.get()));
    }

    Sink& sink_;
    SampleType type_;
    int channels_;
    std::uint64_t offset_ = 0;
    std::exception_ptr error_;
    std::unique_ptr<FLAC__StreamMetadata, void (*)(FLAC__StreamMetadata*)> comments_{
        FLAC__metadata_object_new(FLAC__METADATA_TYPE_VORBIS_COMMENT), FLAC__metadata_object_delete};
    std::unique_ptr<FLAC__StreamEncoder, void (*)(FLAC__StreamEncoder*)> encoder_{FLAC__stream_encoder_new(),
                                                                                  FLAC__stream_encoder_delete};
};

}  // namespace

std::unique_ptr<Encoder> make_flac_encoder(const SoundInfo& info, Sink& sink) {
    return std::make_unique<FlacEncoder>(info, sink);
}

}  // namespace tw::sound
