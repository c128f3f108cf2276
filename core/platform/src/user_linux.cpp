#include <tickwork/platform/user.hpp>

#include <uv.h>

#include <array>
#include <cstdlib>
#include <ctime>

namespace tw {
namespace {

namespace fs = std::filesystem;

fs::path home_folder() {
    std::array<char, 4096> path{};
    std::size_t size = path.size();
    return uv_os_homedir(path.data(), &size) == 0 && path[0] == '/' ? path.data() : "/";
}

/// The XDG Base Directory Specification has a relative path count as unset.
fs::path folder_from(const char* variable, const fs::path& otherwise) {
    const fs::path value = environment_variable(variable).value_or("");
    return (value.is_absolute() ? value : otherwise) / "tickwork";
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

UserFolders user_folders() {
    const fs::path home = home_folder();
    return {.home = home,
            .config = folder_from("XDG_CONFIG_HOME", home / ".config"),
            .state = folder_from("XDG_STATE_HOME", home / ".local/state"),
            .data = folder_from("XDG_DATA_HOME", home / ".local/share"),
            .cache = folder_from("XDG_CACHE_HOME", home / ".cache")};
}

LocalTime local_time(std::chrono::system_clock::time_point time) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    const auto small = [](int number) { return static_cast<std::int8_t>(number); };
    return {static_cast<std::int16_t>(parts.tm_year + 1900),
            small(parts.tm_mon + 1),
            small(parts.tm_mday),
            small(parts.tm_hour),
            small(parts.tm_min),
            small(parts.tm_sec)};
}

WindowSystem window_system() {
    const auto is_set = [](const char* name) { return !environment_variable(name).value_or("").empty(); };
    if (is_set("WAYLAND_DISPLAY")) return WindowSystem::wayland;
    return is_set("DISPLAY") ? WindowSystem::x11 : WindowSystem::none;
}

}  // namespace tw
