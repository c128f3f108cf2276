#include <tickwork/assets/libraries.hpp>

#include <cstdio>
#include <format>

#include <FLAC/format.h>
#include <OpenEXR/openexr_version.h>
#include <hwy/base.h>
#include <jconfig.h>
#include <lcms2.h>
#include <meshoptimizer.h>
#include <png.h>
#include <sndfile.h>
#include <soxr.h>
#include <tiffvers.h>
#include <vorbis/codec.h>
#include <webp/encode.h>
#include <zlib-ng.h>
#include <zstd.h>
#include <nlohmann/json_fwd.hpp>

namespace tw {

std::string image_libraries() {
    return std::format(
        "libpng {}, zlib-ng {}, libjpeg-turbo {}, libwebp {:x}, libtiff {}, OpenEXR {}.{}.{}, lcms {}, zstd {}, "
        "Highway {}.{}.{}",
        png_access_version_number(), zlibng_version(), LIBJPEG_TURBO_VERSION_NUMBER, WebPGetEncoderVersion(),
        TIFFLIB_VERSION, OPENEXR_VERSION_MAJOR, OPENEXR_VERSION_MINOR, OPENEXR_VERSION_PATCH, cmsGetEncodedCMMversion(),
        ZSTD_versionNumber(), HWY_MAJOR, HWY_MINOR, HWY_PATCH);
}

std::string model_libraries() {
    return std::format("meshoptimizer {}, nlohmann/json {}.{}.{}, {}", MESHOPTIMIZER_VERSION,
                       NLOHMANN_JSON_VERSION_MAJOR, NLOHMANN_JSON_VERSION_MINOR, NLOHMANN_JSON_VERSION_PATCH,
                       image_libraries());
}

std::string sound_libraries() {
    return std::format("{}, {}, {}, FLAC {}", sf_version_string(), soxr_version(), vorbis_version_string(),
                       FLAC__VERSION_STRING);
}

}  // namespace tw
