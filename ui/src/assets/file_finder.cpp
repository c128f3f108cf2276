#include "file_finder.hpp"

#include <algorithm>
#include <tuple>

#include <tickwork/tool/made_files.hpp>
#include <tickwork/tool/walk.hpp>
#include <tickwork/tool/with_work.hpp>

#include "listing.hpp"

namespace tw::ui::browser {
namespace {

std::vector<FileFinder::File> read_names(const fs::path& project, Work& work) {
    std::vector<FileFinder::File> files;
    MadeFiles made;
    Name real_folder;
    const auto on_folder = [&](const Name& /*name*/, const Name& real) {
        real_folder = real;
        return true;
    };
    const auto on_file = [&](const Name& name) {
        files.push_back({name.text(), fold_case(name.text()), made.is_made(real_folder.joined(name.leaf()), work)});
        return files.size() < FileFinder::most_files;
    };
    try {
        walk(project, {.on_folder = on_folder, .on_file = on_file}, work);
    } catch (const FileError&) {
        return files;  // A maze of links: what was found so far will do.
    }
    return files;
}

/// A match in the file's own name beats one in its folders, then a source beats an output, and a short name a long one.
std::vector<FoundFile> best_matches(const std::vector<FileFinder::File>& files, const Filter& filter) {
    std::vector<std::tuple<bool, bool, std::size_t, std::string_view>> ranked;
    for (const FileFinder::File& file : files) {
        if (!filter.matches(file.folded)) continue;
        const std::string_view name = std::string_view(file.folded).substr(file.folded.rfind('/') + 1);
        ranked.emplace_back(!filter.matches(name), file.is_output, name.size(), file.path);
    }
    const std::size_t count = std::min(ranked.size(), FileFinder::most_matches);
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    ranked.resize(count);
    std::vector<FoundFile> found;
    found.reserve(count);
    for (const auto& [is_weak, is_output, length, path] : ranked) found.push_back({std::string(path), is_output});
    return found;
}

}  // namespace

const std::vector<FoundFile>& FileFinder::find(std::string_view query) {
    is_asked_ = true;
    if (!files_ && !indexing_.is_busy() && !project_.empty()) {
        indexing_.start("Read the project's file names", index(), Priority::normal);
    }
    if (query != query_) {
        query_ = query;
        if (files_) matching_.start("Find files", match());
    }
    return matches_;
}

void FileFinder::end_frame() {
    if (std::exchange(is_asked_, false)) return;
    indexing_.cancel();
    matching_.cancel();
    files_.reset();
    matches_.clear();
}

Task<> FileFinder::index() {
    std::vector<File> files =
        co_await with_work([project = project_](Work& work) { return read_names(project, work); });
    files_ = share_large(indexing_.workers(), std::move(files));
    matching_.start("Find files", match());
}

Task<> FileFinder::match() {
    auto search = [files = files_, query = query_] {
        return query.empty() ? std::vector<FoundFile>() : best_matches(*files, Filter(query));
    };
    matches_ = co_await on_worker(std::move(search));
}

}  // namespace tw::ui::browser
