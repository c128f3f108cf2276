#pragma once

#include <filesystem>

#include <tickwork/host/host.hpp>

#include "terminal/screen.hpp"

namespace tw {

/// Prints what each script declares, and its mistakes. Returns the exit status.
[[nodiscard]] int list_scripts(const Host& host, const std::filesystem::path& project, Screen& screen);

}  // namespace tw
