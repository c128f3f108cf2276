#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <string>
#include <utility>

#include <tickwork/base/text.hpp>

#include "image/decoders.hpp"
#include "image/pixels.hpp"

namespace tw {
namespace {

using namespace std::string_view_literals;

struct Reader {
    ImageFormat format;
    std::string_view name;
    Decoded (*decode)(Source&, const DecodeRequest&);
};

constexpr std::array<Reader, 9> readers = {{
    {ImageFormat::png, "PNG", decode_png},
    {ImageFormat::jpeg, "JPEG", decode_jpeg},
    {ImageFormat::webp, "WebP", decode_webp},
    {ImageFormat::tiff, "TIFF", decode_tiff},
    {ImageFormat::tga, "TGA", decode_tga},
    {ImageFormat::bmp, "BMP", decode_bmp},
    {ImageFormat::psd, "PSD", decode_psd},
    {ImageFormat::radiance, "Radiance HDR", decode_radiance},
    {ImageFormat::exr, "OpenEXR", decode_exr},
}};

constexpr std::array<std::pair<std::string_view, ImageFormat>, 12> extensions = {{
    {".png", ImageFormat::png},
    {".jpg", ImageFormat::jpeg},
    {".jpeg", ImageFormat::jpeg},
    {".webp", ImageFormat::webp},
    {".tif", ImageFormat::tiff},
    {".tiff", ImageFormat::tiff},
    {".tga", ImageFormat::tga},
    {".bmp", ImageFormat::bmp},
    {".psd", ImageFormat::psd},
    {".psb", ImageFormat::psd},
    {".hdr", ImageFormat::radiance},
    {".exr", ImageFormat::exr},
}};

const Reader& reader_of(ImageFormat format) { return *std::ranges::find(readers, format, &Reader::format); }

ImageFormat sniff(Source& source) {
    if (source.size() == 0) source.fail("is empty");
    const std::string start = source.text(std::min<std::uint64_t>(source.size(), 32));
    source.seek(0);

    if (start.starts_with("\x89PNG")) return ImageFormat::png;
    if (start.starts_with("\xff\xd8\xff")) return ImageFormat::jpeg;
    if (start.starts_with("RIFF") && start.find("WEBP", 8) == 8) return ImageFormat::webp;
    for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (start.starts_with(signature)) return ImageFormat::tiff;
    }
    if (start.starts_with("8BPS")) return ImageFormat::psd;
    if (start.starts_with("BM")) return ImageFormat::bmp;
    if (start.starts_with("#?")) return ImageFormat::radiance;  // The name of its writer follows.
    if (start.starts_with("v/1\x01")) return ImageFormat::exr;
    if (looks_like_tga(to_bytes(start))) return ImageFormat::tga;
    refuse_lfs_pointer(source.name(), start);
    source.fail("is not a PNG, JPEG, WebP, TIFF, TGA, BMP, PSD, Radiance HDR or OpenEXR image");
}

}  // namespace

ImageInfo checked_info(const Source& source, std::int64_t width, std::int64_t height, int channels, ImageSample type) {
    if (width < 1 || height < 1) source.fail(std::format("is damaged: its size is {}×{}", width, height));
    if (width > max_image_side || height > max_image_side) {
        source.fail(
            std::format("is {}×{} pixels, over the limit of {} a side", width, height, with_commas(max_image_side)));
    }
    return {.width = static_cast<int>(width),
            .height = static_cast<int>(height),
            .channels = channels,
            .sample_type = type};
}

void rows_done(const Source& source, int done, int all) {
    source.work().check();
    if (done % 64 == 0) source.work().progress(static_cast<double>(done) / all);
}

int exif_orientation(Bytes exif) {
    constexpr std::string_view prefix = "Exif\0\0"sv;
    std::string whole(to_text(exif).starts_with(prefix) ? "" : prefix);
    whole += to_text(exif);
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
        exif_data_new_from_data(to_bytes(whole).data(), static_cast<unsigned>(whole.size())), exif_data_unref);
    const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
    return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

StoredImage decode_image(Source& source, const DecodeRequest& request) {
    const ImageFormat format = sniff(source);
    Decoded decoded = reader_of(format).decode(source, request);
    decoded.info.format = format;
    const bool may_have_exif = format == ImageFormat::png || format == ImageFormat::jpeg || format == ImageFormat::webp;
    if (request.ignore_exif && may_have_exif) decoded.orientation = 1;
    if (swaps_sides(decoded.orientation)) std::swap(decoded.info.width, decoded.info.height);
    if (request.header_only) return {.info = decoded.info};
    decoded.image = turn_upright(std::move(decoded.image), decoded.orientation, source.work());
    return std::move(static_cast<StoredImage&>(decoded));
}

std::string_view format_name(ImageFormat format) { return reader_of(format).name; }

std::span<const std::string_view> image_extensions() {
    static constexpr auto names = [] {
        std::array<std::string_view, extensions.size()> all;
        std::ranges::transform(extensions, all.begin(), [](const auto& entry) { return entry.first; });
        return all;
    }();
    return names;
}

std::optional<ImageFormat> image_format_by_name(const std::filesystem::path& file) {
    const std::string wanted = ascii_lower(file.extension().string());
    for (const auto& [extension, format] : extensions) {
        if (extension == wanted) return format;
    }
    return std::nullopt;
}

bool has_image_extension(const std::filesystem::path& file) { return image_format_by_name(file).has_value(); }

ImageInfo read_image_info(const std::filesystem::path& file) {
    Work work;
    Source source(file, work);
    return decode_image(source, {.header_only = true}).info;
}

ImageInfo read_image_info(Bytes bytes, const std::filesystem::path& name) {
    Work work;
    Source source(bytes, name, work);
    return decode_image(source, {.header_only = true}).info;
}

StoredImage read_image(const std::filesystem::path& file, Work& work) {
    Source source(file, work);
    return decode_image(source, {});
}

StoredImage read_image(Bytes bytes, const std::filesystem::path& name, Work& work) {
    Source source(bytes, name, work);
    return decode_image(source, {});
}

}  // namespace tw
