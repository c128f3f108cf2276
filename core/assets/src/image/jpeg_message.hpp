#pragma once

#include <array>
#include <cstdio>
#include <string>

// jpeglib.h needs <cstdio> first.
#include <jpeglib.h>

namespace tw {

/// The text of the error or warning that libjpeg is reporting.
[[nodiscard]] inline std::string jpeg_message(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    return text.data();
}

}  // namespace tw
