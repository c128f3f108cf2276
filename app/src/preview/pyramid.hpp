#pragma once

#include <memory>

#include <tickwork/assets/image.hpp>

#include "uploader.hpp"

namespace tw {

/// Keeps the image as it is, with halved copies down to thumbnail size: a third more memory in all.
[[nodiscard]] std::unique_ptr<const Picture> make_pyramid(Image image, Role role, Uploader upload, Work& work);

}  // namespace tw
