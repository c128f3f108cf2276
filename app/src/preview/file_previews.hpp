#pragma once

#include <memory>

#include "uploader.hpp"

namespace tw {

/// Previews of all that core/assets reads, for any GPU.
[[nodiscard]] std::unique_ptr<Previews> make_file_previews(Runner& runner, Uploader uploader);

}  // namespace tw
