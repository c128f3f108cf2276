#include "scan/scan.hpp"

#include <algorithm>

#include <tickwork/tool/walk.hpp>

namespace tw {

std::vector<Name> ScanArea::names_of(const Name& real) const {
    std::vector<Name> names;
    if (is_left_out(real)) return names;
    for (Name root = real;; root = root.parent()) {
        for (auto [entry, end] = roots_.equal_range(root); entry != end; ++entry) {
            names.push_back(entry->second / *real.relative_to(root));
        }
        if (!root.has_parent()) return names;
    }
}

bool ScanArea::has_root_within(const Name& folder) const {
    if (roots_.contains(folder)) return true;
    const auto next = roots_.lower_bound(folder.has_parent() ? Name(folder.text() + '/') : folder);
    return next != roots_.end() && next->first.is_within(folder);
}

std::vector<Name> ScanArea::parts_of(const Name& folder) const {
    std::vector<Name> parts = names_of(folder);
    for (const auto& [real, name] : roots_) {
        if (real != folder && real.is_within(folder) && !is_left_out(real)) parts.push_back(name);
    }
    return parts;
}

void scan_folder(const ScanOptions& options, const Selection& selection, Scan& scan, Work& work) {
    const auto on_folder = [&](const Name& name, const Name& real) {
        if (!selection.enters(name, &scan.tally)) return false;
        if (scan.area.is_left_out(real)) {
            if (real != options.output) scan.output_folders.push_back(name);
            return false;
        }
        if (options.has_records && options.has_records(real)) scan.recorded_folders.push_back(real);
        if (options.on_folder) options.on_folder(real);
        return true;
    };
    const auto on_file = [&](Name name) {
        if (selection.takes(name, &scan.tally)) scan.files.push_back(std::move(name));
        return true;
    };
    const auto on_link = [&](const Name& name, const Name& real, FileKind kind) {
        const bool is_file = kind == FileKind::file;
        if (!selection.takes(name) && (is_file || !selection.enters(name))) return;
        if (options.on_link) options.on_link(options.input / name, is_file);
        scan.area.add(name, real);
        if (!is_file && kind != FileKind::folder) scan.gaps.push_back({name, "is a broken link", true});
    };
    const auto on_unreadable = [&](const Name& name, const FileError& error) {
        if (name.empty()) throw FileError(error);
        scan.gaps.push_back({name, error.cause()});
    };
    walk(path_of(options.input), {on_folder, on_file, on_link, on_unreadable, is_side_file}, work);
    std::ranges::sort(scan.files);
    std::ranges::sort(scan.gaps, {}, &Gap::name);
    std::ranges::sort(scan.output_folders);
}

}  // namespace tw
