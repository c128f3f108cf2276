#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// A batch's or a command's findings, sorted by any column. A click on one leads to its file.
class FindingsTable {
public:
    explicit FindingsTable(Workspace& workspace) : workspace_(workspace) {}

    void draw(const std::shared_ptr<Batch>& batch);
    void draw(const std::shared_ptr<const CommandResult>& result);

private:
    /// Findings that may still grow, in groups that each cost little to copy.
    struct Source {
        std::shared_ptr<const void> owner;
        std::filesystem::path folder;
        std::size_t groups = 0;
        bool is_growing = false;  ///< A group may still gain findings.
        std::function<void(std::size_t group, std::vector<FileFinding>& rows)> append;
    };
    /// All that the rows depend on, besides their owner.
    struct Key {
        std::size_t groups = 0;
        bool is_growing = false;
        int column = 0;
        bool descending = false;

        bool operator==(const Key&) const = default;
    };

    void draw(const Source& source);
    void follow(const Source& source);
    Task<> sort(Source source, Key key);

    Workspace& workspace_;
    std::shared_ptr<const void> owner_;
    Key key_;
    AnyJob sorting_;
    std::optional<Held<std::vector<FileFinding>>> rows_;
    std::optional<std::size_t> selected_;
};

}  // namespace tw::ui
