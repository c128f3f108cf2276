#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/workspace.hpp"

namespace tw::ui {

/// A dialog for choosing a folder. It lists on a worker, so a slow disk delays only its list.
class FolderPicker {
public:
    using Chosen = std::function<void(const std::filesystem::path& folder)>;

    struct Listing {
        std::filesystem::path folder;
        std::vector<std::string> folders;
        std::size_t files = 0;
        std::string error;
    };

    explicit FolderPicker(Workspace& workspace) : workspace_(workspace) {}

    /// Opens on `start`, or on the nearest folder above it that exists.
    void open(const char* title, const std::filesystem::path& start, Chosen chosen);
    void draw();

private:
    void go_to(const std::filesystem::path& folder);
    void list(const std::filesystem::path& folder, bool or_above);
    /// Returns whether Enter was pressed in it.
    bool draw_address();
    void draw_folders();

    Workspace& workspace_;
    const char* title_ = "Choose a folder";
    Chosen chosen_;
    bool opening_ = false;
    std::string address_;
    Listing listing_;
    AnyJob lister_;
    std::optional<std::size_t> selected_;
};

}  // namespace tw::ui
