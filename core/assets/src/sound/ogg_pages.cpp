#include <algorithm>
#include <memory>
#include <optional>

#include <ogg/ogg.h>

#include "sound/container.hpp"

namespace tw::sound {
namespace {

/// Hands out a file's pages. libogg passes over any whose checksum is wrong.
class Pages {
public:
    Pages(FileWindow& file, std::uint64_t start) : file_(file), offset_(start) { ogg_sync_init(&sync_); }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() { ogg_sync_clear(&sync_); }

    bool next(ogg_page& page, Work& work) {
        for (int result = 0; (result = ogg_sync_pageout(&sync_, &page)) != 1;) {
            if (result < 0) continue;
            work.check();
            const std::string_view piece = file_.at(offset_, FileWindow::capacity);
            if (piece.empty()) return false;
            std::ranges::copy(piece, ogg_sync_buffer(&sync_, std::ssize(piece)));
            ogg_sync_wrote(&sync_, std::ssize(piece));
            offset_ += piece.size();
        }
        return true;
    }

private:
    FileWindow& file_;
    std::uint64_t offset_;
    ogg_sync_state sync_{};
};

/// Opus has the layouts of Vorbis in its families 0 and 1, ambisonics in 2 and 3, and else no speakers.
void read_first_header(std::string_view packet, Metadata& metadata) {
    const bool is_opus = packet.starts_with("OpusHead");
    if (packet.size() < 19 || (!is_opus && !packet.starts_with("\1vorbis"))) return;
    const int channels = static_cast<std::uint8_t>(packet[is_opus ? 9 : 11]);
    const int family = is_opus ? static_cast<std::uint8_t>(packet[18]) : 1;
    if (is_opus) metadata.tag_rate = 48000;
    if (family == 2 || family == 3) metadata.layout = {{.kind = Speakers::Kind::ambisonic}};
    if (family > 1 || channels == 0) return;
    metadata.layout = {usual_speakers(channels)};
    for (int channel = 0; channel < channels; ++channel) {
        metadata.layout->positions.push_back(vorbis_position(channels, channel));
    }
}

/// The comments are a stream's second packet, in Vorbis and in Opus.
void read_headers(FileWindow& file, std::uint64_t start, Metadata& metadata, Work& work) {
    Pages pages(file, start);
    ogg_page page{};
    if (!pages.next(page, work)) return;
    ogg_stream_state stream{};
    ogg_stream_init(&stream, ogg_page_serialno(&page));
    const std::unique_ptr<ogg_stream_state, int (*)(ogg_stream_state*)> clear(&stream, ogg_stream_clear);
    do {
        ogg_stream_pagein(&stream, &page);
        for (ogg_packet packet{}; ogg_stream_packetout(&stream, &packet) == 1;) {
            const std::string_view text = to_text({packet.packet, static_cast<std::size_t>(packet.bytes)});
            if (packet.packetno == 0) {
                read_first_header(text, metadata);
                continue;
            }
            for (const std::string_view signature : {"\3vorbis", "OpusTags"}) {
                if (text.starts_with(signature)) read_vorbis_comments(text.substr(signature.size()), metadata);
            }
            // The format fixes the speakers, whatever a tag that was copied from a FLAC says.
            metadata.tags.erase(channel_mask_tag);
            return;
        }
    } while (pages.next(page, work));
}

}  // namespace

void inspect_ogg(FileWindow& file, Container& container, Work& work) {
    Pages pages(file, container.start);
    std::optional<int> serial;
    long next_number = 0;
    bool ended = false;
    for (ogg_page page{}; pages.next(page, work);) {
        if (serial && (ogg_page_bos(&page) != 0 || ogg_page_serialno(&page) != *serial)) {
            file.fail("holds several Ogg streams, of which only one could be read: save each as a file of its own");
        }
        // A recording of a broadcast has a gap in its page numbers too, but a lost page is lost sound either way.
        if (ogg_page_pageno(&page) != next_number++) file.fail("is damaged: one of its Ogg pages is lost or corrupt");
        serial = ogg_page_serialno(&page);
        ended |= ogg_page_eos(&page) != 0;
    }
    if (!ended) file.fail_cut_short("before the end of its Ogg stream");
    read_headers(file, container.start, container.metadata, work);
}

}  // namespace tw::sound
