#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// A batch's findings, sorted by any column. A click on one leads to its file.
class FindingsTable {
public:
    struct Row {
        std::string file;
        Finding finding;
    };

    explicit FindingsTable(Workspace& workspace) : workspace_(workspace) {}

    void draw(const std::shared_ptr<Batch>& batch);

private:
    /// All that the order of the rows depends on.
    struct Source {
        const Batch* batch = nullptr;
        std::size_t items = 0;
        State state = State::running;
        int column = 0;
        bool descending = false;

        bool operator==(const Source&) const = default;
    };

    void follow(const std::shared_ptr<Batch>& batch);

    Workspace& workspace_;
    std::shared_ptr<Batch> batch_;
    Source source_;
    AnyJob sorting_;
    std::optional<Held<std::vector<Row>>> rows_;
    std::optional<std::size_t> selected_;
};

}  // namespace tw::ui
