#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/commands.hpp"
#include "model/workspace.hpp"

namespace tw::ui {

/// Finds any command, tool, step or file by a few words, and runs or shows it.
class CommandPalette {
public:
    explicit CommandPalette(Workspace& workspace) : workspace_(workspace) {}

    void open() { opening_ = true; }
    /// Returns what the user chose in this frame, if anything.
    [[nodiscard]] std::function<void()> draw(std::span<const Command> commands);

private:
    [[nodiscard]] std::vector<Command> matches(std::span<const Command> commands) const;
    [[nodiscard]] const Command* draw_matches(std::span<const Command> found, bool moved);

    Workspace& workspace_;
    bool opening_ = false;
    std::string query_;
    std::size_t current_ = 0;
};

}  // namespace tw::ui
