#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "background.hpp"
#include "file_view.hpp"

namespace tw::ui::browser {

/// The project's folders. A worker reads the ones that are unfolded, and again whenever they change.
class FolderTree {
public:
    explicit FolderTree(Runner& runner);

    void set_root(fs::path root);
    void refresh();
    /// Marks the open folder and unfolds the way to it. Picking another opens that.
    [[nodiscard]] Wish draw(OpenFolder& folder);

    struct Row {
        std::string path;
        int depth = 0;
        bool has_children = false;
        bool is_unfolded = false;
        bool is_output = false;
    };

private:
    Task<> read();
    void unfold_to(const fs::path& folder);
    void toggle(const Row& row);
    [[nodiscard]] std::optional<std::size_t> current_row();

    fs::path root_;
    fs::path current_;
    std::optional<std::size_t> current_row_;
    bool must_find_current_ = false;
    bool must_scroll_ = false;
    std::set<fs::path> unfolded_;
    std::shared_ptr<const std::vector<Row>> rows_;
    Follower follower_;
    JobSlot job_;
};

}  // namespace tw::ui::browser
