#pragma once

#include <filesystem>

#include "model/workspace.hpp"

namespace tw::ui {

/// Opens a folder as the workspace's project.
class Project {
public:
    explicit Project(Workspace& workspace) : workspace_(workspace) {}

    /// Given a file, it opens the file's folder and selects the file.
    void open(const std::filesystem::path& path);
    void close();
    [[nodiscard]] bool is_opening() const { return !opening_.is_finished(); }

    [[nodiscard]] bool has_sample() const { return static_cast<bool>(workspace_.host.create_sample); }
    /// Creates the sample project where it is missing, opens it, and with `run_batch` starts its batch.
    void open_sample(bool run_batch);

private:
    Task<> start_sample(bool run_batch);
    void enter(const std::filesystem::path& folder);

    Workspace& workspace_;
    AnyJob opening_;
};

}  // namespace tw::ui
