#pragma once

#include <string_view>

#include "panels/command_form_panel.hpp"
#include "panels/form_panel.hpp"
#include "panels/step_form_panel.hpp"

namespace tw::ui {

/// The one form that is open: a tool's, a step's, a command's, or none.
class OpenForm {
public:
    OpenForm(Workspace& workspace, AssetBrowser& assets, FolderPicker& picker)
        : tool_(workspace, assets, picker), step_(workspace, assets, picker), command_(workspace, assets, picker) {}

    /// As `FormPanel::follow`.
    bool follow() {
        const bool opens_tool = tool_.follow();
        const bool opens_step = step_.follow();
        const bool opens_command = command_.follow();
        if (opens_step || opens_command) tool_.close();
        if (opens_command || (opens_tool && !opens_step)) step_.close();
        if ((opens_tool || opens_step) && !opens_command) command_.close();
        return opens_tool || opens_step || opens_command;
    }

    [[nodiscard]] bool is_open() const { return is_tool() || step_.is_open() || command_.command() != nullptr; }
    /// These are for while it is open.
    [[nodiscard]] std::string_view title() const {
        return is_tool() ? tool_.tool()->title() : step_.is_open() ? step_.title() : command_.command()->title();
    }
    [[nodiscard]] bool can_run() const { return tool_.can_run() || step_.can_run() || command_.can_run(); }
    void run() { is_tool() ? tool_.run() : step_.is_open() ? step_.run() : command_.run(); }
    void draw() { is_tool() ? tool_.draw() : step_.is_open() ? step_.draw() : command_.draw(); }
    void close() { is_tool() ? tool_.close() : step_.is_open() ? step_.close() : command_.close(); }

private:
    [[nodiscard]] bool is_tool() const { return tool_.tool() != nullptr; }

    FormPanel tool_;
    StepFormPanel step_;
    CommandFormPanel command_;
};

}  // namespace tw::ui
