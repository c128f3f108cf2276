#include "records/staging.hpp"

#include <format>
#include <system_error>
#include <vector>

#include <tickwork/platform/files.hpp>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_prefix = "run-";

std::string scratch_prefix(std::uint64_t input_inode) { return std::format("scratch-{}-", input_inode); }

void keep_moved_inputs(const fs::path& staging, const fs::path& output) {
    std::vector<fs::path> inputs;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(staging, error), end; !error && entry != end; entry.increment(error)) {
        const Name file = name_of(entry->path());
        const std::string place = name_of(entry->path().lexically_relative(staging)).text();
        const bool is_the_input = !is_link(file) && place.starts_with(scratch_prefix(status_of(file).stamp.inode));
        if (std::error_code gone; is_the_input && entry->hard_link_count(gone) == 1) inputs.push_back(entry->path());
    }
    for (const fs::path& file : inputs) keep_aside(file, output / file.filename(), false);
}

}  // namespace

fs::path keep_aside(const fs::path& file, const fs::path& target, bool may_take_name) {
    make_folders(target.parent_path(), target);
    for (int number = may_take_name ? 0 : 1;; ++number) {
        fs::path place = target;
        if (number > 0) place += number == 1 ? ".kept" : std::format(".kept-{}", number);
        if (std::error_code missing; fs::exists(fs::symlink_status(place, missing))) continue;
        std::error_code error;
        fs::rename(file, place, error);
        if (error == std::errc::cross_device_link && fs::copy_file(file, place, error)) fs::remove(file, error);
        if (error) throw FileError(place, "can't be written: " + error.message());
        return place;
    }
}

Staging::Staging(const fs::path& parent) : folder_(parent, staging_prefix) {}

void Staging::clear_leftovers(const fs::path& parent, const fs::path& output) {
    list_folder(parent, [&](std::string_view leaf, FileKind kind) {
        if (kind != FileKind::folder || !leaf.starts_with(staging_prefix)) return;
        keep_moved_inputs(parent / leaf, output);
        std::error_code ignored;
        fs::remove_all(parent / leaf, ignored);
    });
}

ScratchFolder Staging::scratch_for(std::uint64_t input_inode) const { return {path(), scratch_prefix(input_inode)}; }

}  // namespace tw
