#pragma once

#include <sys/stat.h>

#include <tickwork/platform/files.hpp>

namespace tw {

[[nodiscard]] Stamp stamp_of(const struct stat& info);
[[nodiscard]] FileKind kind_of(mode_t mode);

}  // namespace tw
