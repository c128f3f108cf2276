#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <tickwork/ui/shell.hpp>

namespace tw::ui {

/// Paths as the user types and reads them, which depends on the open project.
class TypedPaths {
public:
    explicit TypedPaths(const Desktop& desktop) : desktop_(desktop) {}

    /// Empty if none is open.
    [[nodiscard]] const std::filesystem::path& project() const { return project_; }
    void set_project(std::filesystem::path folder) { project_ = std::move(folder); }

    /// A typed path in full: `~` is the home folder, and a relative one starts at the project.
    [[nodiscard]] std::filesystem::path resolve(std::string_view typed) const;
    /// As `resolve`, but throws `UsageError` for what can't be meant as it stands, such as another system's drive.
    [[nodiscard]] std::filesystem::path parse(std::string_view typed) const;
    /// The shortest text that `resolve` turns back into this path.
    [[nodiscard]] std::string abbreviate(const std::filesystem::path& path) const;
    /// A path from the command line in full.
    [[nodiscard]] std::filesystem::path in_full(const std::filesystem::path& path) const;

private:
    [[nodiscard]] const std::filesystem::path& base() const {
        return project_.empty() ? desktop_.working_folder : project_;
    }

    const Desktop& desktop_;
    std::filesystem::path project_;
};

}  // namespace tw::ui
