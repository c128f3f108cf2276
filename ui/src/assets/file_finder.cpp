#include "file_finder.hpp"

#include <algorithm>
#include <tuple>

#include <tickwork/tool/with_work.hpp>

#include "listing.hpp"

namespace tw::ui::browser {
namespace {

/// A match in the file's own name beats one in its folders, and a short name beats a long one.
std::vector<std::string> best_matches(const std::vector<FileFinder::File>& files, const Filter& filter) {
    std::vector<std::tuple<bool, std::size_t, std::string_view>> ranked;
    for (const FileFinder::File& file : files) {
        if (!filter.matches(file.folded)) continue;
        const std::string_view name = std::string_view(file.folded).substr(file.folded.rfind('/') + 1);
        ranked.emplace_back(!filter.matches(name), name.size(), file.path);
    }
    const std::size_t count = std::min(ranked.size(), FileFinder::most_matches);
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    std::vector<std::string> paths;
    paths.reserve(count);
    for (std::size_t index = 0; index < count; ++index) paths.emplace_back(std::get<2>(ranked[index]));
    return paths;
}

}  // namespace

const std::vector<std::string>& FileFinder::find(std::string_view query) {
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
    auto read_names = [project = project_](Work& work) {
        std::vector<File> files;
        visit_files(project, work, [&](const Name& name) {
            files.push_back({name.text(), fold_case(name.text())});
            return files.size() < most_files;
        });
        return files;
    };
    std::vector<File> files = co_await with_work(std::move(read_names));
    files_ = share_large(indexing_.workers(), std::move(files));
    matching_.start("Find files", match());
}

Task<> FileFinder::match() {
    auto search = [files = files_, query = query_] {
        return query.empty() ? std::vector<std::string>() : best_matches(*files, Filter(query));
    };
    matches_ = co_await on_worker(std::move(search));
}

}  // namespace tw::ui::browser
