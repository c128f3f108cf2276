#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/diff_rows.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// The edits that wait for a yes: each one's files, the diff of the chosen file, and Apply.
/// Workers filter the list and make each diff, so a frame costs the same with any number of files.
class ReviewPanel {
public:
    explicit ReviewPanel(Workspace& workspace) : workspace_(workspace) {}

    /// Lets go of an edit that has had its answer. Call it in each frame.
    void follow();
    void draw();

private:
    struct Shown {
        std::size_t change = 0;
        std::string summary;  ///< "+3 −1", or why there is no diff.
        std::vector<DiffRow> rows;
    };

    void show(const Review& review);
    void draw_header();
    void answer(EditAnswer choice) const;
    void draw_files();
    void draw_change();
    void filter();
    void choose(std::size_t change);

    Workspace& workspace_;
    Review review_;
    std::string tally_;
    std::string filter_;
    std::optional<std::vector<std::size_t>> matches_;  ///< None while there is no filter.
    std::size_t chosen_ = 0;
    std::optional<Held<Shown>> shown_;
    float files_share_ = 0.35F;
    AnyJob filtering_;
    AnyJob comparing_;
};

}  // namespace tw::ui
