#pragma once

// The user's folders, clock and desktop.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace tw {

[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

struct UserFolders {
    std::filesystem::path home;
    std::filesystem::path config;  ///< These four are Tickwork's own, and may not exist yet.
    std::filesystem::path state;
    std::filesystem::path data;
    std::filesystem::path cache;
};

[[nodiscard]] UserFolders user_folders();

struct LocalTime {
    std::int16_t year = 0;
    std::int8_t month = 0;
    std::int8_t day = 0;
    std::int8_t hour = 0;
    std::int8_t minute = 0;
    std::int8_t second = 0;
};

[[nodiscard]] LocalTime local_time(std::chrono::system_clock::time_point time);

enum class WindowSystem : std::uint8_t { none, x11, wayland };

/// Where a window would open.
[[nodiscard]] WindowSystem window_system();

}  // namespace tw
