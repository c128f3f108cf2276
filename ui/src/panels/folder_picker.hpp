#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// A dialog for choosing a folder, or also a file. It lists on a worker, so a slow disk delays only its list.
class FolderPicker {
public:
    using Chosen = std::function<void(const std::filesystem::path& folder)>;

    struct Listing {
        std::filesystem::path folder;
        std::vector<std::string> folders;
        std::vector<std::string> files;
        std::string error;
    };

    explicit FolderPicker(Workspace& workspace) : workspace_(workspace) {}

    /// Opens on `start`, or on the nearest folder above it that exists.
    void open(const char* title, const std::filesystem::path& start, Chosen chosen, bool with_files = false);
    void draw();

private:
    void go_to(const std::filesystem::path& folder);
    void list(const std::filesystem::path& folder, bool or_above);
    /// Returns whether Enter was pressed in it.
    bool draw_address();
    /// Returns whether a file was chosen by a double click.
    bool draw_entries();
    [[nodiscard]] const std::string& name_at(std::size_t row) const;

    Workspace& workspace_;
    const char* title_ = "Choose a folder";
    Chosen chosen_;
    bool with_files_ = false;
    bool opening_ = false;
    std::string address_;
    Listing listing_;
    AnyJob lister_;
    std::optional<std::size_t> selected_;
};

}  // namespace tw::ui
