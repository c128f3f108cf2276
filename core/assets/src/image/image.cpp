#include <tickwork/assets/image.hpp>

#include <cassert>

#include <tickwork/platform/machine.hpp>

namespace tw {

Image::Image(int width, int height, int channels, ImageSample type)
    : width_(width), height_(height), channels_(channels), type_(type) {
    assert(width > 0 && height > 0 && width <= max_image_side && height <= max_image_side && "check the size first");
    assert(channels >= 1 && channels <= 4 && "an image has 1 to 4 channels");
    pixels_ = std::make_unique_for_overwrite<std::uint8_t[]>(row_size() * height);
    prefer_huge_pages(bytes());
}

std::string_view role_name(Role role) {
    if (role == Role::color) return "color";
    return role == Role::data ? "data" : "normal";
}

}  // namespace tw
