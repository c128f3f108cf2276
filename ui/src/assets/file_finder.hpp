#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tickwork/ui/asset_browser.hpp>

#include "background.hpp"

namespace tw::ui::browser {

/// Searches the names of a project's files. It reads them anew for each spell of searching, and then forgets them.
class FileFinder {
public:
    static constexpr std::size_t most_files = 500'000;
    static constexpr std::size_t most_matches = 50;

    /// `project` must outlive it.
    FileFinder(Runner& runner, const fs::path& project) : project_(project), indexing_(runner), matching_(runner) {}

    /// The matches for this query or, until they are found, for the last.
    [[nodiscard]] const std::vector<FoundFile>& find(std::string_view query);
    /// A frame without a `find` ends the spell.
    void end_frame();

    struct File {
        std::string path;
        std::string folded;
        bool is_output = false;
    };

private:
    Task<> index();
    Task<> match();

    const fs::path& project_;
    std::shared_ptr<const std::vector<File>> files_;
    std::string query_;
    std::vector<FoundFile> matches_;
    bool is_asked_ = false;
    JobSlot indexing_;
    JobSlot matching_;
};

}  // namespace tw::ui::browser
