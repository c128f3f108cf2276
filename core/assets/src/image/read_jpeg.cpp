#include "image/jpeg_message.hpp"

#include <jerror.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <utility>

#include "image/color_profile.hpp"
#include "image/decoders.hpp"
#include "image/jump_guard.hpp"

namespace tw {
namespace {

/// Encoders write about ten. Each is a pass over the whole image, however few bytes it has.
constexpr int most_scans = 500;

class JpegReader {
public:
    explicit JpegReader(Source& source) : source_(source) {
        jpeg_.client_data = this;
        jpeg_.err = jpeg_std_error(&errors_);
        errors_.error_exit = on_error;
        errors_.emit_message = on_message;
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

    Decoded decode(const DecodeRequest& request) {
        guard_.run([this] { read_header(); });
        Decoded decoded;
        decoded.info = checked_info(source_, jpeg_.image_width, jpeg_.image_height, jpeg_.num_components == 1 ? 1 : 3);
        if (jpeg_.out_color_space == JCS_UNKNOWN) source_.fail("is a JPEG that is not grey, RGB or CMYK");
        if (const Bytes exif = marker_starting("Exif"); !exif.empty()) decoded.orientation = exif_orientation(exif);
        if (request.header_only) return decoded;
        if (!marker_starting("MPF").empty()) {
            decoded.notes.emplace_back(
                "Its further images, such as a preview, a gain map or a second view, were left out.");
        }

        // Huffman coding spends at least one bit on each block of 64 pixels. Arithmetic coding may spend none, so it
        // is taken at its word up to a size that does no harm.
        const bool trusted = jpeg_.arith_code && decoded.info.pixels() <= 4096 * 4096;
        if (!trusted && source_.size() < decoded.info.pixels() / 64 / 8) source_.fail_cut_short();
        const int side = std::max(decoded.info.width, decoded.info.height);
        while (request.enough_side > 0 && jpeg_.scale_denom < 8 &&
               side >= request.enough_side * 2 * static_cast<int>(jpeg_.scale_denom)) {
            jpeg_.scale_denom *= 2;
        }
        guard_.run([&] { read_profile(decoded.profile); });
        guard_.run([&] { read_rows(decoded.image); });
        if (jpeg_.out_color_space == JCS_CMYK) {
            const Ink ink = jpeg_.saw_Adobe_marker ? Ink::zero_is_full : Ink::zero_is_none;
            decoded.image = cmyk_to_srgb(decoded.image, ink, std::exchange(decoded.profile, {}), source_);
        }
        return decoded;
    }

private:
    template <class Jpeg>
    static JpegReader& of(Jpeg* jpeg) {
        return *static_cast<JpegReader*>(jpeg->client_data);
    }

    static void on_error(j_common_ptr jpeg) {
        of(jpeg).guard_.callback([&] { of(jpeg).source_.fail("can't be read as a JPEG: " + jpeg_message(jpeg)); });
    }

    /// libjpeg only warns when it makes up pixels.
    static void on_message(j_common_ptr jpeg, int level) {
        constexpr std::array harmless = {JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_NOT_SEQUENTIAL, JWRN_ADOBE_XFORM};
        if (level < 0 && std::ranges::count(harmless, jpeg->err->msg_code) == 0) on_error(jpeg);
    }

    static void on_progress(j_common_ptr jpeg) {
        JpegReader& self = of(jpeg);
        self.guard_.callback([&] {
            self.source_.work().check();
            if (self.jpeg_.input_scan_number > most_scans) self.source_.fail("is a JPEG with too many scans");
        });
    }

    static boolean on_fill(j_decompress_ptr jpeg) {
        JpegReader& self = of(jpeg);
        const std::size_t count = std::clamp<std::uint64_t>(self.source_.left(), 1, self.buffer_.size());
        self.guard_.callback([&] { self.source_.read({self.buffer_.data(), count}); });
        self.input_.next_input_byte = self.buffer_.data();
        self.input_.bytes_in_buffer = count;
        return TRUE;
    }

    static void on_skip(j_decompress_ptr jpeg, long count) {
        JpegReader& self = of(jpeg);
        const std::size_t wanted = std::max(count, 0L);
        const std::size_t buffered = std::min(wanted, self.input_.bytes_in_buffer);
        self.input_.next_input_byte += buffered;
        self.input_.bytes_in_buffer -= buffered;
        self.guard_.callback([&] { self.source_.skip(wanted - buffered); });
    }

    void read_header() {
        jpeg_create_decompress(&jpeg_);
        jpeg_.src = &input_;
        jpeg_.progress = &progress_;
        jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);  // EXIF
        jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, 0xffff);  // ICC, and MPF for further images
        jpeg_read_header(&jpeg_, TRUE);
    }

    /// The data of the first saved marker with this signature, or nothing.
    [[nodiscard]] Bytes marker_starting(std::string_view signature) const {
        for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker; marker = marker->next) {
            const Bytes data(marker->data, marker->data_length);
            if (to_text(data).starts_with(signature)) return data;
        }
        return {};
    }

    void read_profile(std::vector<std::uint8_t>& profile) {
        JOCTET* data = nullptr;
        unsigned size = 0;
        if (!jpeg_read_icc_profile(&jpeg_, &data, &size)) return;
        const std::unique_ptr<JOCTET, void (*)(void*)> owner(data, std::free);
        profile.assign(data, data + size);
    }

    void read_rows(Image& image) {
        jpeg_start_decompress(&jpeg_);
        image =
            Image(static_cast<int>(jpeg_.output_width), static_cast<int>(jpeg_.output_height), jpeg_.output_components);
        for (int y = 0; y < image.height(); ++y) {
            rows_done(source_, y, image.height());
            JSAMPROW row = image.row(y);
            jpeg_read_scanlines(&jpeg_, &row, 1);
        }
        jpeg_finish_decompress(&jpeg_);
    }

    Source& source_;
    JumpGuard guard_;
    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{.progress_monitor = on_progress};
    jpeg_source_mgr input_{.init_source = [](j_decompress_ptr) {},
                           .fill_input_buffer = on_fill,
                           .skip_input_data = on_skip,
                           .resync_to_restart = jpeg_resync_to_restart,
                           .term_source = [](j_decompress_ptr) {}};
    std::array<std::uint8_t, 1 << 15> buffer_{};
};

}  // namespace

Decoded decode_jpeg(Source& source, const DecodeRequest& request) { return JpegReader(source).decode(request); }

}  // namespace tw
