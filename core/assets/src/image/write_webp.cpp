#include <webp/encode.h>

#include <exception>
#include <format>
#include <memory>
#include <new>
#include <stdexcept>

#include <tickwork/assets/image_write.hpp>
#include <tickwork/base/text.hpp>

namespace tw {
namespace {

/// What libwebp's callbacks need. They can only return a failure, so its cause waits here.
struct Output {
    Sink& sink;
    Work& work;
    std::exception_ptr failure;
};

int on_write(const std::uint8_t* data, std::size_t size, const WebPPicture* picture) {
    auto& output = *static_cast<Output*>(picture->custom_ptr);
    try {
        output.sink.write(Bytes(data, size));
    } catch (...) {
        output.failure = std::current_exception();
    }
    return output.failure ? 0 : 1;
}

int on_progress(int percent, const WebPPicture* picture) {
    Work& work = static_cast<Output*>(picture->custom_ptr)->work;
    work.progress(percent / 100.0);
    return work.stop_token().stop_requested() ? 0 : 1;
}

void import_pixels(const Image& image, WebPPicture& picture, Work& work) {
    if (image.sample_type() != ImageSample::uint8 || image.channels() < 3) {
        return import_pixels(convert_pixels(image, image.has_alpha() ? 4 : 3, ImageSample::uint8, work), picture, work);
    }
    const auto import = image.has_alpha() ? WebPPictureImportRGBA : WebPPictureImportRGB;
    if (import(&picture, image.row(0), static_cast<int>(image.row_size())) == 0) throw std::bad_alloc();
}

}  // namespace

void write_webp(const Image& image, std::optional<int> quality, Sink& sink, Work& work) {
    if (image.width() > WEBP_MAX_DIMENSION || image.height() > WEBP_MAX_DIMENSION) {
        throw std::runtime_error(std::format("{}×{} pixels is over WebP's limit of {} a side", image.width(),
                                             image.height(), with_commas(WEBP_MAX_DIMENSION)));
    }
    WebPConfig config{};
    WebPPicture picture{};
    if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0) {
        throw std::runtime_error("libwebp is not the version that this program was built with");
    }
    config.exact = 1;
    config.lossless = quality ? 0 : 1;
    if (quality) config.quality = static_cast<float>(*quality);

    Output output{sink, work};
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&picture, WebPPictureFree);
    picture.use_argb = 1;
    picture.width = image.width();
    picture.height = image.height();
    picture.writer = on_write;
    picture.progress_hook = on_progress;
    picture.custom_ptr = &output;
    import_pixels(image, picture, work);

    if (WebPEncode(&config, &picture) != 0) return;
    if (output.failure) std::rethrow_exception(output.failure);
    work.check();
    if (picture.error_code == VP8_ENC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
    throw std::runtime_error(std::format("the image is too large or too detailed for WebP (error {})",
                                         static_cast<int>(picture.error_code)));
}

}  // namespace tw
