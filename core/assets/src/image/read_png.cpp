#include <png.h>

#include <bit>
#include <new>
#include <string>

#include "image/decoders.hpp"
#include "image/jump_guard.hpp"
#include "image/packed_pixels.hpp"
#include "image/pixels.hpp"
#include "image/png_tags.hpp"

namespace tw {
namespace {

class PngReader {
public:
    explicit PngReader(Source& source) : source_(source) {}
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    Decoded decode(const DecodeRequest& request) {
        guard_.run([this] { read_header(); });
        const Palette palette = read_palette();
        const bool keyed = png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
        const int stored_channels = png_get_channels(png_, info_);
        const int bits = png_get_bit_depth(png_, info_);

        Decoded decoded;
        decoded.info = checked_info(source_, png_get_image_width(png_, info_), png_get_image_height(png_, info_),
                                    palette.empty() ? stored_channels + (keyed ? 1 : 0) : channels_of(palette),
                                    integer_sample(bits));
        read_png_tags(source_, decoded);
        if (request.header_only) return decoded;

        source_.require(decoded.info.pixels() * stored_channels * bits / 8 / best_deflate_ratio);
        decoded.image = palette.empty() ? allocate(decoded.info) : Image(decoded.info.width, decoded.info.height, 1);
        guard_.run([&] { read_rows(decoded.image, !palette.empty()); });
        if (!palette.empty()) decoded.image = expand_palette(decoded.image, palette, source_);
        return decoded;
    }

private:
    static void on_error(png_structp png, png_const_charp message) {
        auto& self = *static_cast<PngReader*>(png_get_error_ptr(png));
        self.guard_.callback([&] { self.source_.fail(std::string("is a damaged PNG: ") + message); });
    }

    static void on_read(png_structp png, png_bytep data, std::size_t size) {
        auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
        self.guard_.callback([&] { self.source_.read({data, size}); });
    }

    void read_header() {
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (!info_) throw std::bad_alloc();
        png_set_read_fn(png_, this, on_read);
        png_set_compression_buffer_size(png_, 1 << 16);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        // By default a damaged tRNS or iCCP chunk is dropped, which would change the pixels without a word.
        png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
    }

    [[nodiscard]] Palette read_palette() const {
        if (png_get_color_type(png_, info_) != PNG_COLOR_TYPE_PALETTE) return {};
        png_colorp colors = nullptr;
        png_bytep alphas = nullptr;
        int color_count = 0;
        int alpha_count = 0;
        png_get_PLTE(png_, info_, &colors, &color_count);
        png_get_tRNS(png_, info_, &alphas, &alpha_count, nullptr);
        Palette palette(color_count);
        for (int i = 0; i < color_count; ++i) {
            palette[i] = {colors[i].red, colors[i].green, colors[i].blue, i < alpha_count ? alphas[i] : png_byte{255}};
        }
        return palette;
    }

    void read_rows(Image& image, bool indexed) {
        if (indexed) {
            png_set_packing(png_);
            png_set_check_for_invalid_index(png_, 0);  // expand_palette does, and faster.
        } else {
            png_set_expand(png_);
        }
        if (std::endian::native == std::endian::little) png_set_swap(png_);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        for (int row = 0; row < passes * image.height(); ++row) {
            rows_done(source_, row, passes * image.height());
            png_read_row(png_, image.row(row % image.height()), nullptr);
        }
        png_read_end(png_, nullptr);
    }

    Source& source_;
    JumpGuard guard_;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
};

}  // namespace

Decoded decode_png(Source& source, const DecodeRequest& request) { return PngReader(source).decode(request); }

}  // namespace tw
