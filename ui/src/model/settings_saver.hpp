#pragma once

#include "model/workspace.hpp"

namespace tw::ui {

/// Saves the workspace's settings soon after they change.
class SettingsSaver {
public:
    explicit SettingsSaver(Workspace& workspace) : workspace_(workspace), saved_(workspace.settings) {}

    void update();
    /// Saves any change at once, on this thread.
    void flush();

private:
    Task<> save_soon();

    Workspace& workspace_;
    Settings saved_;
    bool failed_ = false;
    AnyJob saving_;
};

}  // namespace tw::ui
