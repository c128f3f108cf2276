#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/workspace.hpp"
#include "shell/pane.hpp"

namespace tw::ui {

/// The panels that the host's author adds, each in the place of Assets or beside it. One that throws shows its error.
class HostPanels {
public:
    explicit HostPanels(Workspace& workspace) : workspace_(workspace), errors_(workspace.host.panels.size()) {}

    [[nodiscard]] std::vector<Page> pages(bool beside_assets);

private:
    void draw(std::size_t index);
    void draw_move_button(std::size_t index, bool is_beside);

    Workspace& workspace_;
    std::vector<std::string> errors_;
};

}  // namespace tw::ui
