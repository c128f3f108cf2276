#include <array>
#include <stdexcept>

#include <tickwork/assets/image_write.hpp>

#include "image/jpeg_message.hpp"
#include "image/jump_guard.hpp"

namespace tw {
namespace {

class JpegWriter {
public:
    JpegWriter(Sink& sink, Work& work) : sink_(sink), work_(work) {
        jpeg_.client_data = this;
        jpeg_.err = jpeg_std_error(&errors_);
        errors_.error_exit = on_error;
        errors_.emit_message = [](j_common_ptr, int) {};
    }
    JpegWriter(const JpegWriter&) = delete;
    JpegWriter& operator=(const JpegWriter&) = delete;
    ~JpegWriter() { jpeg_destroy_compress(&jpeg_); }

    /// The image is 8-bit grey or RGB.
    void write(const Image& image, Role role, int quality) {
        guard_.run([&] {
            jpeg_create_compress(&jpeg_);
            jpeg_.dest = &output_;
            jpeg_.progress = &progress_;
            jpeg_.image_width = image.width();
            jpeg_.image_height = image.height();
            jpeg_.input_components = image.channels();
            jpeg_.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
            jpeg_set_defaults(&jpeg_);
            // Stored as luma and chroma, each channel's errors would leak into the others.
            if (role != Role::color && image.channels() == 3) jpeg_set_colorspace(&jpeg_, JCS_RGB);
            jpeg_set_quality(&jpeg_, quality, TRUE);
            jpeg_.optimize_coding = TRUE;
            if (quality >= 90 || image.channels() == 1)
                jpeg_.comp_info[0].h_samp_factor = jpeg_.comp_info[0].v_samp_factor = 1;

            jpeg_start_compress(&jpeg_, TRUE);
            for (int y = 0; y < image.height(); ++y) {
                auto* row = const_cast<JSAMPROW>(image.row(y));
                jpeg_write_scanlines(&jpeg_, &row, 1);
            }
            jpeg_finish_compress(&jpeg_);
        });
    }

private:
    static JpegWriter& of(void* client_data) { return *static_cast<JpegWriter*>(client_data); }

    static void on_error(j_common_ptr jpeg) {
        of(jpeg->client_data).guard_.callback([&] {
            throw std::runtime_error("can't be written as a JPEG: " + jpeg_message(jpeg));
        });
    }

    static void on_progress(j_common_ptr jpeg) {
        JpegWriter& self = of(jpeg->client_data);
        self.guard_.callback([&] {
            const jpeg_progress_mgr& at = self.progress_;
            const double pass = static_cast<double>(at.pass_counter) / static_cast<double>(at.pass_limit);
            self.work_.check();
            self.work_.progress((at.completed_passes + pass) / at.total_passes);
        });
    }

    static boolean on_full(j_compress_ptr jpeg) {
        of(jpeg->client_data).flush(0);
        return TRUE;
    }

    static void on_end(j_compress_ptr jpeg) { of(jpeg->client_data).flush(jpeg->dest->free_in_buffer); }

    void flush(std::size_t unused) {
        guard_.callback([&] { sink_.write(Bytes(buffer_).first(buffer_.size() - unused)); });
        output_.next_output_byte = buffer_.data();
        output_.free_in_buffer = buffer_.size();
    }

    Sink& sink_;
    Work& work_;
    JumpGuard guard_;
    jpeg_compress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{.progress_monitor = on_progress};
    std::array<std::uint8_t, 1 << 15> buffer_{};
    jpeg_destination_mgr output_{buffer_.data(), buffer_.size(), [](j_compress_ptr) {}, on_full, on_end};
};

}  // namespace

void write_jpeg(const Image& image, Role role, int quality, Sink& sink, Work& work) {
    if (image.has_alpha() || image.sample_type() != ImageSample::uint8) {
        return write_jpeg(convert_pixels(image, image.channels() < 3 ? 1 : 3, ImageSample::uint8, work), role, quality,
                          sink, work);
    }
    JpegWriter(sink, work).write(image, role, quality);
}

}  // namespace tw
