#include <algorithm>
#include <bit>
#include <format>
#include <span>
#include <vector>

#include "image/decoders.hpp"
#include "image/exr_layers.hpp"
#include "image/float_profile.hpp"
#include "image/float_values.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr Chromaticities srgb_primaries = {0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};
/// A decoder holds a chunk as it is stored, as it is unpacked, and in up to two steps between.
constexpr std::uint64_t copies_of_a_chunk = 4;
constexpr std::uint64_t usual_buffer_bytes = 512 << 20;

/// Decodes chunks one after another, with the same buffers.
class ChunkDecoder {
public:
    ChunkDecoder(const ExrFile& file, const ExrLayout& layout) : file_(file), layout_(layout) {}
    ChunkDecoder(const ChunkDecoder&) = delete;
    ChunkDecoder& operator=(const ChunkDecoder&) = delete;
    ~ChunkDecoder() { exr_decoding_destroy(file_.get(), &pipeline_); }

    /// With no image, it only proves that the chunk unpacks.
    void decode(const ExrChunk& chunk, Image* image) {
        const auto start = pipeline_.channels ? exr_decoding_update : exr_decoding_initialize;
        file_.check(start(file_.get(), layout_.part, &chunk.info, &pipeline_));
        for (int c = 0; image && c < image->channels(); ++c) {
            if (layout_.channels[c] >= 0) aim(pipeline_.channels[layout_.channels[c]], chunk, *image, c);
        }
        file_.check(exr_decoding_choose_default_routines(file_.get(), layout_.part, &pipeline_));
        if (!image) pipeline_.unpack_and_convert_fn = nullptr;
        file_.check(exr_decoding_run(file_.get(), layout_.part, &pipeline_));
    }

private:
    /// A channel that has fewer samples than pixels leaves gaps.
    static void aim(exr_coding_channel_info_t& channel, const ExrChunk& chunk, Image& image, int place) {
        const int top = (chunk.y + channel.y_samples - 1) / channel.y_samples * channel.y_samples;
        channel.user_data_type = EXR_PIXEL_FLOAT;
        channel.user_bytes_per_element = sizeof(float);
        channel.user_pixel_stride = static_cast<std::int32_t>(image.pixel_size()) * channel.x_samples;
        channel.user_line_stride = static_cast<std::int32_t>(image.row_size()) * channel.y_samples;
        channel.decode_to_ptr =
            channel.height == 0 ? nullptr : image.row(top) + chunk.x * image.pixel_size() + place * sizeof(float);
    }

    const ExrFile& file_;
    const ExrLayout& layout_;
    exr_decode_pipeline_t pipeline_{.pipe_size = sizeof(exr_decode_pipeline_t)};
};

/// Interpolates between the samples of a channel that has one for every few pixels.
void fill_gaps(Image& image, int channel, int step_x, int step_y, Work& work) {
    for_strips(image, work, [&](int top, int bottom) {
        const auto at = [&](int x, int y) -> float& { return image.values<float>(y)[x * image.channels() + channel]; };
        for (int y = top; y < bottom; ++y) {
            const int above = y - y % step_y;
            const int below = y != above && above + step_y < image.height() ? above + step_y : above;
            const float down = static_cast<float>(y - above) / static_cast<float>(step_y);
            for (int x = 0; x < image.width(); ++x) {
                const int left = x - x % step_x;
                if (x == left && y == above) continue;
                const int right = x != left && left + step_x < image.width() ? left + step_x : left;
                const float across = static_cast<float>(x - left) / static_cast<float>(step_x);
                const auto along = [&](int row) { return at(left, row) * (1 - across) + at(right, row) * across; };
                at(x, y) = along(above) * (1 - down) + along(below) * down;
            }
        }
    });
}

/// The shares of red, green and blue in luminance.
std::array<double, 3> luminance_weights(const Chromaticities& xy) {
    // White is a mix of the primaries, each by the area of the triangle that white makes with the other two.
    std::array<double, 3> weights{};
    for (int c = 0; c < 3; ++c) {
        const int a = (c + 1) % 3 * 2;
        const int b = (c + 2) % 3 * 2;
        weights[c] = ((xy[a] - xy[6]) * (xy[b + 1] - xy[7]) - (xy[b] - xy[6]) * (xy[a + 1] - xy[7])) * xy[2 * c + 1];
    }
    const double sum = weights[0] + weights[1] + weights[2];
    return {weights[0] / sum, weights[1] / sum, weights[2] / sum};
}

void chroma_to_color(Image& image, const Chromaticities& primaries, Work& work) {
    const std::array<double, 3> weights = luminance_weights(primaries);
    for_strips(image, work, [&](int top, int bottom) {
        for (auto* pixel = image.values<float>(top); pixel != image.values<float>(bottom); pixel += image.channels()) {
            const float luminance = pixel[1];
            pixel[0] = (pixel[0] + 1) * luminance;
            pixel[2] = (pixel[2] + 1) * luminance;
            pixel[1] = static_cast<float>((luminance - pixel[0] * weights[0] - pixel[2] * weights[2]) / weights[1]);
        }
    });
}

class ExrReader {
public:
    explicit ExrReader(Source& source)
        : source_(source),
          file_(source),
          layout_(choose_layout(file_, source)),
          data_window_(file_.ask(exr_get_data_window, layout_.part)),
          display_window_(file_.ask(exr_get_display_window, layout_.part)),
          stored_(shape_of(data_window_)),
          decoder_bytes_(copies_of_a_chunk *
                         std::max<std::uint64_t>(1, file_.ask(exr_get_chunk_unpacked_size, layout_.part))) {}

    [[nodiscard]] ImageInfo info() const {
        ImageInfo info = shape_of(display_window_);
        // A render of a small region is as large as its frame, but a few bytes must not stand for gigabytes.
        if (info.pixels() > (1 << 24) + 16 * stored_.pixels()) {
            source_.fail(std::format("has only {}×{} pixels for a display window of {}×{}: crop it to its data",
                                     stored_.width, stored_.height, info.width, info.height));
        }
        info.is_half = true;
        for (const int index : layout_.channels) {
            if (index < 0) continue;
            info.is_half &= channel(index).pixel_type == EXR_PIXEL_HALF;
            if (std::max(channel(index).x_sampling, channel(index).y_sampling) > 64) {
                source_.fail("is an OpenEXR file with a channel whose samples are over 64 pixels apart");
            }
        }
        const auto chunks = static_cast<std::uint64_t>(file_.ask(exr_get_chunk_count, layout_.part));
        info.reader_bytes =
            std::min(chunks, most_decoders()) * decoder_bytes_ + (is_framed() ? stored_.decoded_size() : 0);
        return info;
    }

    void read(Decoded& decoded) const {
        Work& work = source_.work();
        decoded.image = read_pixels();
        const Chromaticities primaries = read_primaries();
        if (layout_.values == ExrLayout::Values::luminance_chroma) chroma_to_color(decoded.image, primaries, work);
        replace_non_finite(decoded, work);
        if (is_framed()) frame(decoded);

        decoded.holds_data = layout_.values == ExrLayout::Values::data;
        decoded.is_premultiplied = decoded.image.has_alpha();
        // CIE XYZ has no white to adapt.
        if (std::ranges::equal(std::span(primaries).first(6), std::array{1.0F, 0.0F, 0.0F, 1.0F, 0.0F, 0.0F})) {
            if (stored_.channels >= 3 && !decoded.holds_data) multiply_colors(decoded.image, xyz_to_srgb, work);
        } else if (primaries != srgb_primaries) {
            decoded.profile = linear_profile(primaries);
        }
        if (!layout_.note.empty()) decoded.notes.push_back(layout_.note);
        if (file_.has_mips(layout_.part)) decoded.notes.emplace_back("Its mips were left out.");
    }

private:
    [[nodiscard]] ImageInfo shape_of(const exr_attr_box2i_t& window) const {
        return checked_info(source_, std::int64_t{window.max.x} - window.min.x + 1,
                            std::int64_t{window.max.y} - window.min.y + 1, static_cast<int>(layout_.channels.size()),
                            ImageSample::float32);
    }

    [[nodiscard]] const exr_attr_chlist_entry_t& channel(int index) const {
        return file_.ask(exr_get_channels, layout_.part)->entries[index];
    }

    [[nodiscard]] bool is_framed() const {
        const auto sides = [](const exr_attr_box2i_t& box) {
            return std::array{box.min.x, box.min.y, box.max.x, box.max.y};
        };
        return sides(data_window_) != sides(display_window_);
    }

    [[nodiscard]] std::uint64_t most_decoders() const {
        return std::clamp<std::uint64_t>(usual_buffer_bytes / decoder_bytes_, 1, 32);
    }

    [[nodiscard]] Chromaticities read_primaries() const {
        exr_attr_chromaticities_t found{};
        if (exr_attr_get_chromaticities(file_.get(), layout_.part, "chromaticities", &found) != EXR_ERR_SUCCESS)
            return srgb_primaries;
        const auto primaries = std::bit_cast<Chromaticities>(found);
        return is_usable(primaries) ? primaries : srgb_primaries;
    }

    /// All of the data window.
    [[nodiscard]] Image read_pixels() const {
        Work& work = source_.work();
        for (int part = 0; part < file_.parts(); ++part) {
            if (part != layout_.part) std::ignore = file_.chunks(part);
        }
        const std::vector<ExrChunk> chunks = file_.chunks(layout_.part);
        // A header that lies about the width fails here, before there is an image.
        if (stored_.decoded_size() > 16 * source_.size()) ChunkDecoder(file_, layout_).decode(chunks.front(), nullptr);
        Image image = allocate(stored_);

        // Each call decodes a few milliseconds' worth, so that a worker is soon free for other jobs.
        const std::size_t step = std::max<std::uint64_t>(1, (4 << 20) / decoder_bytes_);
        const std::size_t calls = (chunks.size() + step - 1) / step;
        const std::size_t round = work.threads() > most_decoders() ? most_decoders() : calls;
        for (std::size_t first = 0; first < calls; first += round) {
            work.for_range(std::min(round, calls - first), [&](std::size_t call) {
                const std::size_t start = (first + call) * step;
                work.progress(static_cast<double>(start) / static_cast<double>(chunks.size()));
                ChunkDecoder decoder(file_, layout_);
                for (std::size_t i = start; i < std::min(start + step, chunks.size()); ++i)
                    decoder.decode(chunks[i], &image);
            });
        }
        for (int c = 0; c < image.channels(); ++c) {
            if (layout_.channels[c] < 0) {
                fill_channel(image, c, 0, work);
            } else if (const auto& entry = channel(layout_.channels[c]); entry.x_sampling > 1 || entry.y_sampling > 1) {
                fill_gaps(image, c, entry.x_sampling, entry.y_sampling, work);
            }
        }
        return image;
    }

    /// Cuts and pads the data to the display window.
    void frame(Decoded& decoded) const {
        Image framed = allocate(decoded.info);
        const std::int64_t left = std::int64_t{data_window_.min.x} - display_window_.min.x;
        const std::int64_t above = std::int64_t{data_window_.min.y} - display_window_.min.y;
        const std::int64_t from = std::max<std::int64_t>(left, 0);
        const std::int64_t count = std::min<std::int64_t>(left + stored_.width, framed.width()) - from;
        const std::size_t size = framed.pixel_size();
        for_strips(framed, source_.work(), [&](int top, int bottom) {
            std::fill(framed.row(top), framed.row(bottom), 0);
            for (int y = top; y < bottom && count > 0; ++y) {
                if (y < above || y >= above + stored_.height) continue;
                std::copy_n(decoded.image.row(static_cast<int>(y - above)) + (from - left) * size, count * size,
                            framed.row(y) + from * size);
            }
        });
        decoded.image = std::move(framed);
        decoded.notes.push_back(std::format("Its {}×{} pixels were placed in its display window of {}×{}.",
                                            stored_.width, stored_.height, decoded.info.width, decoded.info.height));
    }

    Source& source_;
    ExrFile file_;
    ExrLayout layout_;
    exr_attr_box2i_t data_window_;
    exr_attr_box2i_t display_window_;
    ImageInfo stored_;
    std::uint64_t decoder_bytes_;
};

}  // namespace

Decoded decode_exr(Source& source, const DecodeRequest& request) {
    const ExrReader reader(source);
    Decoded decoded;
    decoded.info = reader.info();
    if (!request.header_only) reader.read(decoded);
    return decoded;
}

}  // namespace tw
