// std::filesystem would ask the system about each file three times, and by its whole path.

#include <dirent.h>
#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <memory>
#include <system_error>

#include <tickwork/base/file.hpp>
#include <tickwork/tool/files.hpp>

#include "listing.hpp"

namespace tw::ui::browser {
namespace {

/// Wraps for dates centuries away, which still tells versions apart.
std::int64_t nanoseconds(timespec time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

LocalTime local_time(std::time_t time) {
    std::tm parts{};
    localtime_r(&time, &parts);
    return {static_cast<std::int16_t>(parts.tm_year + 1900), static_cast<std::int8_t>(parts.tm_mon + 1),
            static_cast<std::int8_t>(parts.tm_mday), static_cast<std::int8_t>(parts.tm_hour),
            static_cast<std::int8_t>(parts.tm_min)};
}

}  // namespace

std::vector<Entry> read_entries(const fs::path& folder, const Work& work) {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
    if (!stream) throw FileError(folder, std::generic_category().message(errno));
    std::vector<Entry> entries;
    while (const dirent* found = readdir(stream.get())) {
        work.check();
        struct stat status{};
        if (is_passed_over(found->d_name) || fstatat(dirfd(stream.get()), found->d_name, &status, 0) != 0) continue;
        const bool is_folder = S_ISDIR(status.st_mode);
        if (!is_folder && !S_ISREG(status.st_mode)) continue;
        entries.push_back({.name = found->d_name,
                           .stamp = {is_folder ? 0 : static_cast<std::uint64_t>(status.st_size),
                                     nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)},
                           .modified = local_time(status.st_mtime),
                           .kind = is_folder ? AssetKind::folder : AssetKind::other});
    }
    return entries;
}

}  // namespace tw::ui::browser
