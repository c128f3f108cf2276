#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <exception>
#include <format>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "image/channel_store.hpp"
#include "image/decoders.hpp"
#include "image/extra_channels.hpp"
#include "image/float_values.hpp"
#include "image/packed_pixels.hpp"
#include "image/photoshop_resources.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

constexpr tmsize_t largest_tile = 256 << 20;

/// libtiff on a `Source`. Its callbacks can only return a failure, so the cause waits here for `check`.
class TiffFile {
public:
    explicit TiffFile(Source& source) : source_(source) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), largest_tile + static_cast<tmsize_t>(source.size()));
        tiff_.reset(TIFFClientOpenExt(
            "", "rm", this, on_read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, on_seek,
            [](thandle_t) { return 0; }, [](thandle_t file) -> toff_t { return of(file).source_.size(); }, nullptr,
            nullptr, options.get()));
        check_directory(tiff_ != nullptr);
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_.get(); }

    template <class T = std::uint16_t>
    [[nodiscard]] T field(ttag_t tag, T fallback = 0) const {
        TIFFGetField(get(), tag, &fallback);
        return fallback;
    }

    void check(bool succeeded) const {
        if (failure_) std::rethrow_exception(failure_);
        if (!succeeded || !message_.empty()) source_.fail("can't be read as a TIFF: " + message_);
    }

    /// Goes to another of the file's images.
    void select(tdir_t directory) {
        if (directory == TIFFCurrentDirectory(get())) return;
        lacks_extra_samples_ = false;
        check_directory(TIFFSetDirectory(get(), directory) != 0);
    }

    /// Whether the image has channels that its tags don't account for. libtiff then lists them as unspecified.
    [[nodiscard]] bool lacks_extra_samples() const { return lacks_extra_samples_; }

    /// The values of a tag that is stored with their count.
    template <class Count, class T>
    [[nodiscard]] std::span<const T> values(ttag_t tag) const {
        Count count = 0;
        T* first = nullptr;
        TIFFGetField(get(), tag, &count, &first);
        return {first, count};
    }

private:
    void check_directory(bool succeeded) {
        if (succeeded) message_.clear();  // It also reports odd tags that it has coped with.
        check(succeeded);
    }

    static TiffFile& of(void* file) { return *static_cast<TiffFile*>(file); }

    static int on_error(TIFF*, void* file, const char*, const char* format, std::va_list arguments) {
        std::array<char, 256> text{};
        std::vsnprintf(text.data(), text.size(), format, arguments);
        if (of(file).message_.empty()) of(file).message_ = text.data();
        return 1;
    }

    /// Damage inside JPEG compression is only a warning to libtiff.
    static int on_warning(TIFF* tiff, void* file, const char* module, const char* format, std::va_list arguments) {
        if (std::string_view(format).find("Defining non-color channels") != std::string_view::npos) {
            of(file).lacks_extra_samples_ = true;
        }
        return module && std::string_view(module) == "JPEGLib" ? on_error(tiff, file, module, format, arguments) : 1;
    }

    static tmsize_t on_read(thandle_t file, void* data, tmsize_t size) {
        const std::span into(static_cast<std::uint8_t*>(data), size);
        return of(file).attempt([&](Source& source) { source.read(into); }) ? size : 0;
    }

    static toff_t on_seek(thandle_t file, toff_t offset, int origin) {
        if (origin == SEEK_CUR) offset += of(file).source_.position();
        if (origin == SEEK_END) offset += of(file).source_.size();
        return of(file).attempt([&](Source& source) { source.seek(offset); }) ? offset : ~toff_t{0};
    }

    template <class F>
    bool attempt(F step) {
        try {
            step(source_);
        } catch (...) {
            failure_ = std::current_exception();
        }
        return !failure_;
    }

    Source& source_;
    std::string message_;
    std::exception_ptr failure_;
    bool lacks_extra_samples_ = false;
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

struct Layout {
    int photometric = 0;
    int bits = 8;
    int samples = 1;
    int colors = 1;
    bool planar = false;
    bool is_float = false;
    bool premultiplied = false;
    Palette palette;
    ExtraChannels extras;

    [[nodiscard]] bool has_alpha() const { return extras.alpha().has_value(); }
    [[nodiscard]] int interleaved() const { return planar ? 1 : samples; }
};

Palette read_palette(const TiffFile& file, int bits, const Source& source) {
    std::uint16_t* red = nullptr;
    std::uint16_t* green = nullptr;
    std::uint16_t* blue = nullptr;
    if (bits > 8 || TIFFGetField(file.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0) {
        source.fail("is a TIFF whose palette is missing or has over 256 colours");
    }
    const auto high = [](std::uint16_t value) { return static_cast<std::uint8_t>(value >> 8); };
    Palette palette;
    for (int i = 0; i < 1 << bits; ++i) palette.push_back({high(red[i]), high(green[i]), high(blue[i]), 255});
    return palette;
}

/// Goes to the file's one page, past any thumbnails and mips, and returns whether there are such.
bool select_page(TiffFile& file, const Source& source) {
    std::optional<tdir_t> page;
    std::array<std::uint32_t, 2> previous{};
    tdir_t directory = 0;
    for (;; file.select(++directory)) {
        const std::array size{file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                              file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
        const auto halves = [&](int side) {
            return size[side] == previous[side] / 2 || size[side] == (previous[side] + 1) / 2;
        };
        // Not every writer marks its mips as reduced.
        const bool reduced = (file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0 ||
                             (size != previous && halves(0) && halves(1));
        if (!reduced && page) source.fail("is a TIFF of several pages, and only single images are read");
        if (!reduced) page = directory;
        previous = size;
        if (TIFFLastDirectory(file.get()) != 0) break;
    }
    file.select(page.value_or(0));
    if (!page && !file.values<std::uint16_t, std::uint64_t>(TIFFTAG_SUBIFD).empty()) {
        source.fail("is a TIFF whose main image is only a preview, as in a camera's raw file");
    }
    return directory > 0;
}

/// An unspecified channel is no alpha, unless Photoshop lists it as a painted one, or the writer left out the tag.
void read_extras(const TiffFile& file, const Source& source, Layout& layout) {
    const auto kinds = file.values<std::uint16_t, std::uint16_t>(TIFFTAG_EXTRASAMPLES);
    const std::size_t count = layout.samples - layout.colors;
    if (count == 0) return;
    std::optional<std::size_t> transparency;
    for (std::size_t i = 0; i < std::min(count, kinds.size()) && !transparency; ++i) {
        if (kinds[i] == EXTRASAMPLE_UNSPECIFIED) continue;
        transparency = i;
        layout.premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
    }
    Source resources(file.values<std::uint32_t, std::uint8_t>(TIFFTAG_PHOTOSHOP), source.name(), source.work());
    layout.extras = ExtraChannels(
        count, transparency, read_photoshop_resources(resources, resources.size()).channels,
        file.lacks_extra_samples() || kinds.empty() ? ExtraChannel::Kind::painted : ExtraChannel::Kind::other);
}

Layout read_layout(const TiffFile& file, const Source& source) {
    Layout layout{.photometric = file.field(TIFFTAG_PHOTOMETRIC, std::uint16_t{PHOTOMETRIC_MINISBLACK}),
                  .bits = file.field(TIFFTAG_BITSPERSAMPLE, std::uint16_t{1}),
                  .samples = file.field(TIFFTAG_SAMPLESPERPIXEL, std::uint16_t{1}),
                  .planar = file.field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
    if (layout.photometric == PHOTOMETRIC_YCBCR && file.field(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        !layout.planar) {
        TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        layout.photometric = PHOTOMETRIC_RGB;
    }
    const int format = file.field(TIFFTAG_SAMPLEFORMAT, std::uint16_t{SAMPLEFORMAT_UINT});
    layout.is_float = format == SAMPLEFORMAT_IEEEFP;
    if (layout.is_float) {
        if (std::ranges::count(std::array{16, 24, 32, 64}, layout.bits) == 0) {
            source.fail(std::format("is a TIFF of {}-bit floats: save it with 16 or 32 bits", layout.bits));
        }
        if (layout.photometric > PHOTOMETRIC_RGB) source.fail("is a TIFF of floats that is neither grey nor RGB");
    } else if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) {
        source.fail("is a TIFF of signed or complex values: save it with 8 or 16 bits a channel, or as floats");
    } else if (layout.bits == 0 || 16 % layout.bits != 0) {
        source.fail(std::format("is a TIFF of {} bits a channel: save it with 8 or 16, or as floats", layout.bits));
    }
    if (layout.photometric > PHOTOMETRIC_PALETTE && layout.photometric != PHOTOMETRIC_SEPARATED) {
        source.fail("is a TIFF in YCbCr, Lab or another colour space that isn't read: save it as RGB");
    }
    if (layout.photometric == PHOTOMETRIC_RGB) layout.colors = 3;
    if (layout.photometric == PHOTOMETRIC_SEPARATED) layout.colors = 4;
    if (layout.photometric == PHOTOMETRIC_PALETTE) layout.palette = read_palette(file, layout.bits, source);
    if (layout.samples < layout.colors || layout.samples > 64) {
        source.fail(std::format("is a damaged TIFF: it has {} channels", layout.samples));
    }
    read_extras(file, source, layout);
    return layout;
}

/// The most that a compression shrinks data. Where there is no such bound, a generous one.
std::uint64_t best_ratio(int compression) {
    if (compression == COMPRESSION_NONE) return 1;
    if (compression == COMPRESSION_PACKBITS) return 64;
    const bool bounded = compression == COMPRESSION_LZW || compression == COMPRESSION_DEFLATE ||
                         compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_JPEG;
    return bounded ? 4096 : 65536;
}

/// Reads strips or tiles into a `ChannelStore`.
class PixelReader {
public:
    PixelReader(const TiffFile& file, const Layout& layout, const ImageInfo& info, ChannelStore& store)
        : file_(file), layout_(layout), info_(info), store_(store), planes_(layout.planar ? store.count() : 1) {}

    /// By the row, since one strip may be the whole image.
    void read_strips(const Source& source) {
        std::vector<std::uint8_t> row(TIFFScanlineSize(file_.get()));
        file_.check(!row.empty());
        for (int plane = 0; plane < planes_; ++plane) {
            for (int y = 0; y < info_.height; ++y) {
                rows_done(source, plane * info_.height + y, planes_ * info_.height);
                file_.check(TIFFReadScanline(file_.get(), row.data(), y, store_.place_in_file(plane)) > 0);
                store_run(row.data(), plane, 0, y, info_.width);
            }
        }
    }

    void read_tiles(const Source& source) {
        const tmsize_t size = TIFFTileSize(file_.get());
        file_.check(size > 0);
        if (size >= largest_tile) source.fail("is a TIFF whose tiles are 256 MB or more");
        const auto width = static_cast<int>(file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH));
        const auto height = static_cast<int>(file_.field<std::uint32_t>(TIFFTAG_TILELENGTH));
        const tmsize_t row_size = TIFFTileRowSize(file_.get());
        const auto tile = std::make_unique_for_overwrite<std::uint8_t[]>(size);
        for (int top = 0; top < info_.height; top += height) {
            for (int left = 0; left < info_.width; left += width) {
                for (int plane = 0; plane < planes_; ++plane) {
                    file_.check(TIFFReadTile(file_.get(), tile.get(), left, top, 0, store_.place_in_file(plane)) > 0);
                    for (int y = top; y < std::min(top + height, info_.height); ++y) {
                        rows_done(source, top, info_.height);
                        store_run(&tile[(y - top) * row_size], plane, left, y, std::min(width, info_.width - left));
                    }
                }
            }
        }
    }

private:
    void store_run(const std::uint8_t* values, int plane, int x, int y, int pixels) {
        if (layout_.bits < 8) {
            unpacked_.resize(pixels * layout_.interleaved());
            unpack_bits(values, layout_.bits, unpacked_.data(), static_cast<int>(unpacked_.size()));
            const int scale = 255 / ((1 << layout_.bits) - 1);
            for (std::size_t i = 0; i < unpacked_.size(); ++i) {
                const bool is_index = !layout_.palette.empty() && plane == 0 && i % layout_.interleaved() == 0;
                if (!is_index) unpacked_[i] *= scale;
            }
            values = unpacked_.data();
        }
        if (layout_.is_float && layout_.bits != 32) {
            floats_.resize(pixels * layout_.interleaved());
            unpack_floats(values, layout_.bits, floats_.data(), static_cast<int>(floats_.size()));
            values = reinterpret_cast<const std::uint8_t*>(floats_.data());
        }
        const int size = sample_size(info_.sample_type);
        for (int i = 0; i < std::min(layout_.interleaved(), store_.count()); ++i) {
            const int place = layout_.planar ? 0 : store_.place_in_file(i);
            store_.store(plane + i, x, y, values + place * size, layout_.interleaved() * size, pixels);
        }
    }

    const TiffFile& file_;
    const Layout& layout_;
    ImageInfo info_;
    ChannelStore& store_;
    int planes_;
    std::vector<std::uint8_t> unpacked_;
    std::vector<float> floats_;
};

}  // namespace

Decoded decode_tiff(Source& source, const DecodeRequest& request) {
    TiffFile file(source);
    const bool has_smaller_copies = select_page(file, source);
    const Layout layout = read_layout(file, source);
    const ImageInfo stored = checked_info(source, file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                          file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                                          std::min(layout.colors, 3) + (layout.has_alpha() ? 1 : 0),
                                          layout.is_float ? ImageSample::float32 : integer_sample(layout.bits));
    Decoded decoded;
    decoded.info = stored;
    decoded.info.is_half = layout.is_float && layout.bits == 16;
    if (!layout.palette.empty()) decoded.info.channels = channels_of(layout.palette, layout.has_alpha());
    decoded.orientation = file.field(TIFFTAG_ORIENTATION);
    if (request.header_only) return decoded;

    const Bytes profile = file.values<std::uint32_t, std::uint8_t>(TIFFTAG_ICCPROFILE);
    decoded.profile.assign(profile.begin(), profile.end());

    const std::uint64_t raw_size = stored.pixels() * layout.samples * layout.bits / 8;
    if (source.size() < raw_size / best_ratio(file.field(TIFFTAG_COMPRESSION))) source.fail_cut_short();
    ChannelStore store(stored, layout.colors == 4 ? std::optional(Ink::zero_is_none) : std::nullopt,
                       layout.extras.alpha());
    PixelReader reader(file, layout, stored, store);
    if (TIFFIsTiled(file.get()) != 0) {
        reader.read_tiles(source);
    } else {
        reader.read_strips(source);
    }
    store.finish(decoded, source);

    if (!layout.palette.empty()) decoded.image = expand_palette(decoded.image, layout.palette, source);
    if (layout.premultiplied)
        remove_matte(decoded.image, layout.colors == 4 ? Matte::white : Matte::black, source.work());
    if (layout.photometric == PHOTOMETRIC_MINISWHITE) invert_channel(decoded.image, 0, source.work());
    layout.extras.settle(decoded, source.work());
    if (has_smaller_copies) decoded.notes.emplace_back("Its thumbnail or mips were left out.");
    return decoded;
}

}  // namespace tw
