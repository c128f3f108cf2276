#include "sound/reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <format>
#include <utility>

#include <tickwork/base/text.hpp>

namespace tw::sound {
namespace {

constexpr std::size_t frames_per_piece = 4096;

SampleType sample_type_of(int encoding) {
    switch (encoding) {
        case SF_FORMAT_PCM_24:
            return SampleType::int24;
        case SF_FORMAT_PCM_32:
        case SF_FORMAT_FLOAT:
        case SF_FORMAT_DOUBLE:
            return SampleType::float32;
        default:
            return SampleType::int16;
    }
}

std::string encoding_name(int encoding) {
    SF_FORMAT_INFO about{.format = encoding};
    return sf_command(nullptr, SFC_GET_FORMAT_INFO, &about, sizeof about) == 0 ? about.name : "";
}

}  // namespace

Reader::Reader(const std::filesystem::path& file, Work& work)
    : work_(&work), file_(file), container_(inspect_container(file_, work)) {
    const SF_INFO opened = open();
    if (opened.samplerate < min_sound_rate || opened.samplerate > max_sound_rate) {
        file_.fail(std::format("has a rate of {} Hz, outside {} to {}", with_commas(opened.samplerate),
                               with_commas(min_sound_rate), with_commas(max_sound_rate)));
    }
    if (opened.channels > max_sound_channels) {
        file_.fail(std::format("has {} channels, over the limit of {}", opened.channels, max_sound_channels));
    }
    const int encoding = opened.format & SF_FORMAT_SUBMASK;
    info_ = {.format = container_.format,
             .encoding = encoding_name(encoding),
             .sample_type = sample_type_of(encoding),
             .rate = opened.samplerate,
             .channels = opened.channels};
    samples_.resize(frames_per_piece * info_.channels);
    info_.frames = opened.frames == SF_COUNT_MAX ? count_frames() : container_.frames.value_or(opened.frames);
    if (info_.frames == 0) file_.fail("holds no sound");
    info_.extras = container_.metadata.extras;
    describe_loops(container_.metadata, info_);
    StoredLayout layout = describe_layout(container_.metadata, info_.channels, file_);
    info_.speakers = layout.speakers;
    const bool fits = std::ssize(layout.positions) == info_.channels;
    if (fits && !std::ranges::is_sorted(layout.positions)) positions_ = std::move(layout.positions);
}

std::span<float> Reader::next(std::uint64_t most) {
    const std::size_t wanted = std::min<std::uint64_t>({frames_per_piece, most, info_.frames - position_});
    if (wanted == 0) return {};
    const std::size_t frames = decode(wanted);
    position_ += frames;
    if (frames < wanted || sf_error(decoder_.get()) != 0) {
        file_.fail(std::format("is damaged or cut short after {} of its {}", with_commas(position_),
                               counted(info_.frames, "frame")));
    }
    const std::span samples(samples_.data(), frames * info_.channels);
    // Far above any real level, and low enough that no filter overflows.
    const auto is_sane = [](float sample) { return std::abs(sample) < 1e12F; };
    if (info_.sample_type == SampleType::float32 && !std::ranges::all_of(samples, is_sane)) {
        file_.fail("holds a sample that is infinite or not a number");
    }
    if (!positions_.empty()) reorder(samples);
    return samples;
}

void Reader::seek(std::uint64_t frame) {
    if (frame == position_) return;
    // A lossy decoder needs a run-up before it gives the samples that it would have given from the start.
    const bool is_lossy = info_.format == SoundFormat::ogg || info_.format == SoundFormat::mp3;
    const auto target = static_cast<sf_count_t>(frame - std::min<std::uint64_t>(frame, is_lossy ? 16384 : 0));
    if (sf_seek(decoder_.get(), target, SEEK_SET) == target) {
        position_ = target;
    } else {
        // Some encodings, such as GSM, can only be read from their start.
        open();
        position_ = 0;
    }
    while (position_ < frame && !next(frame - position_).empty()) {
    }
}

SF_VIRTUAL_IO Reader::callbacks() {
    const auto size = [](void* self) -> sf_count_t { return static_cast<Reader*>(self)->container_.padded_size; };
    const auto tell = [](void* self) -> sf_count_t { return static_cast<Reader*>(self)->offset_; };
    const auto seek = [](sf_count_t distance, int whence, void* self) -> sf_count_t {
        Reader& reader = *static_cast<Reader*>(self);
        const std::uint64_t from_end = whence == SEEK_END ? reader.container_.padded_size : 0;
        const auto target = static_cast<sf_count_t>((whence == SEEK_CUR ? reader.offset_ : from_end) + distance);
        if (target < 0) return -1;
        reader.offset_ = target;
        return target;
    };
    const auto read = [](void* destination, sf_count_t wanted, void* self) -> sf_count_t {
        Reader& reader = *static_cast<Reader*>(self);
        const Container& container = reader.container_;
        const std::uint64_t left = container.padded_size - std::min(container.padded_size, reader.offset_);
        const std::span out(static_cast<char*>(destination), std::min<std::uint64_t>(wanted, left));
        std::size_t done = 0;
        for (std::uint64_t from = container.start + reader.offset_; done < out.size() && from < container.end;) {
            const std::string_view piece = reader.file_.at(from, std::min(out.size() - done, container.end - from));
            if (piece.empty()) return 0;
            std::ranges::copy(piece, &out[done]);
            done += piece.size();
            from += piece.size();
        }
        std::ranges::fill(out.subspan(done), 0);
        reader.offset_ += out.size();
        return std::ssize(out);
    };
    return {.get_filelen = size, .seek = seek, .read = read, .write = nullptr, .tell = tell};
}

SF_INFO Reader::open() {
    SF_VIRTUAL_IO io = callbacks();
    SF_INFO opened{};
    offset_ = 0;
    decoder_.reset(sf_open_virtual(&io, SFM_READ, &opened, this));
    // libsndfile keeps the reason in one variable for all threads, so it might be another file's.
    if (!decoder_) {
        file_.fail(std::format("is a damaged {} file, or has an unknown encoding", format_name(container_.format)));
    }
    return opened;
}

std::size_t Reader::decode(std::size_t frames) {
    work_->check();
    return std::max<sf_count_t>(0, sf_readf_float(decoder_.get(), samples_.data(), static_cast<sf_count_t>(frames)));
}

/// For a FLAC that was written to a pipe, and so declares no length.
std::uint64_t Reader::count_frames() {
    std::uint64_t total = 0;
    for (std::size_t frames = 1; frames > 0; total += frames) {
        frames = decode(frames_per_piece);
        if (sf_error(decoder_.get()) != 0) file_.fail("is damaged or cut short after " + counted(total, "frame"));
    }
    open();
    return total;
}

void Reader::reorder(std::span<float> samples) const {
    std::array<float, max_sound_channels> stored{};
    for (std::size_t start = 0; start < samples.size(); start += info_.channels) {
        std::copy_n(&samples[start], info_.channels, stored.begin());
        for (int channel = 0; channel < info_.channels; ++channel) {
            samples[start + channel] = stored[positions_[channel]];
        }
    }
}

}  // namespace tw::sound
