#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tw::ui {

enum class Theme { dark, light };

/// How the user has arranged the Assets pane. Lengths are in font sizes, so they hold at any scale.
struct AssetLayout {
    bool as_list = false;
    bool show_folders = true;
    bool show_preview = true;
    float thumbnail_size = 5.5F;
    float folders_width = 10;
    float preview_width = 17;

    bool operator==(const AssetLayout&) const = default;
};

/// Where the splitters are.
struct Layout {
    float side = 0.27F;    ///< The right pane's share of the width.
    float bottom = 0.36F;  ///< The lower pane's share of the height.
    AssetLayout assets;
    float beside = 0.35F;                       ///< The share of the upper left pane that panels beside Assets take.
    std::map<std::string, bool> panels_beside;  ///< By title, for those that the user has moved.
    std::set<std::string> open_panels;          ///< Those of scripts, by title.
    bool show_job_internals = false;            ///< The part of Details that is for programmers.

    bool operator==(const Layout&) const = default;
};

/// What a form held when it was last used.
struct FormMemory {
    std::string project;                        ///< The folders among the fields hold only in this project.
    std::map<std::string, std::string> fields;  ///< As typed, by option name.

    bool operator==(const FormMemory&) const = default;
};

struct Settings {
    static constexpr float least_scale = 0.75F;
    static constexpr float most_scale = 3;
    static constexpr float least_budget_ms = 0.5F;
    static constexpr float most_budget_ms = 16;

    Theme theme = Theme::dark;
    float scale = 1;  ///< On top of the display's own.
    float budget_ms = 4;
    int window_width = 1280;  ///< Before the display's scale.
    int window_height = 800;
    Layout layout;
    std::vector<std::string> recent_projects;     ///< The latest first.
    std::map<std::string, FormMemory> forms;      ///< By the tool's or the command's name.
    std::vector<std::string> trusted_projects;    ///< Those whose scripts may run.
    std::string python;                           ///< If empty, our own.
    std::vector<std::string> text_editor;         ///< As `open_in_text_editor` takes it.
    std::map<std::string, std::string> profiles;  ///< The one that was last chosen, by project.

    bool operator==(const Settings&) const = default;
};

struct StoredSettings {
    Settings values;
    std::filesystem::path file;  ///< Where to save them. Empty if they must not be saved.
    std::string problem;         ///< Why the file was not used, for the user.
};

/// Never fails: whatever is wrong with the file, it gives the defaults and says why. A damaged file is renamed to
/// NAME.damaged. One that can't be read, or that a newer version wrote, is left alone and will not be saved over.
[[nodiscard]] StoredSettings load_settings(const std::filesystem::path& file);

/// Only reads it. Whatever is wrong with it, it gives the defaults.
[[nodiscard]] Settings peek_settings(const std::filesystem::path& file);

/// Writes the file whole. It blocks, and throws `FileError`.
void save_settings(const Settings& settings, const std::filesystem::path& file);

}  // namespace tw::ui
