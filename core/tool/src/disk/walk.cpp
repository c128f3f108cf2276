#include "disk/walk.hpp"

#include <algorithm>
#include <system_error>

#include <tickwork/tool/files.hpp>

#include "disk/disk.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

struct Place {
    std::string prefix;
    fs::path real;
};

/// `trail` holds the real paths of the folders that led here.
void visit(const Place& place, std::vector<fs::path>& trail, const Walk& visitor, Work& work) {
    if (std::ranges::any_of(visitor.ignored, [&](const fs::path& other) { return is_within(place.real, other); }))
        return;
    if (std::ranges::any_of(trail, [&](const fs::path& above) { return is_within(above, place.real); })) return;

    if (!visitor.on_folder(place.prefix)) return;

    std::vector<Place> subfolders;
    const auto meet = [&](std::string_view name, FileKind kind) {
        work.check();
        if (is_passed_over(name)) return;
        if (kind == FileKind::file) return visitor.on_file(place.prefix, name);
        std::error_code broken;
        fs::path real = kind == FileKind::link ? fs::canonical(place.real / name, broken) : place.real / name;
        if (kind == FileKind::folder || fs::is_directory(real, broken)) {
            subfolders.push_back({place.prefix + std::string(name) + "/", std::move(real)});
        } else if (fs::is_regular_file(real, broken)) {
            visitor.on_file(place.prefix, name);
        }
    };
    try {
        list_folder(place.real, meet);
    } catch (const FileError& error) {
        visitor.on_unreadable(place.prefix, error);
    }

    trail.push_back(place.real);
    for (const Place& subfolder : subfolders) visit(subfolder, trail, visitor, work);
    trail.pop_back();
}

}  // namespace

void walk(const fs::path& root, const Walk& visitor, Work& work) {
    std::vector<fs::path> trail;
    visit({"", root}, trail, visitor, work);
}

}  // namespace tw
