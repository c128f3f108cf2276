#pragma once

#include <tickwork/ui/asset_browser.hpp>

#include "file_actions.hpp"
#include "file_view.hpp"
#include "folder_tree.hpp"
#include "open_folder.hpp"
#include "preview_view.hpp"
#include "previewed_file.hpp"
#include "thumbnails.hpp"

namespace tw::ui::browser {

/// The tree, the files and the preview side by side, or one file or one comparison over the whole pane.
/// Its members are those of `AssetBrowser`.
class AssetsPane {
public:
    /// `project` must outlive it.
    AssetsPane(Runner& runner, const Registry& tools, Previews& previews, const fs::path& project,
               AssetCommands commands);

    void show_project();
    void reveal(const fs::path& path, std::uint64_t line = 0);
    void compare(const fs::path& source, const fs::path& result);
    void focus() { wants_focus_ = true; }
    void draw();
    void end_frame();
    void open_form_on_selection(const Tool& tool);

    [[nodiscard]] bool is_viewing() const { return mode_ != Mode::browsing; }
    [[nodiscard]] const OpenFolder& folder() const { return folder_; }
    [[nodiscard]] Thumbnails& thumbnails() { return thumbnails_; }
    [[nodiscard]] AssetLayout& layout() { return layout_; }

private:
    enum class Mode { browsing, viewing, comparing };
    /// A line that is viewed in place of the selected file. Its own file need not be one that the folder lists.
    struct Place {
        fs::path file;
        std::uint64_t line = 0;
    };

    void enter(Mode mode);
    void draw_browser();
    [[nodiscard]] Wish draw_columns();
    void draw_side_preview();
    void open_menu();
    void draw_menu();
    void draw_viewer();
    void grant(Wish wish);
    void step_to_file(int direction);
    Task<> go_to(fs::path path, std::uint64_t line);
    Task<> open_form(Task<BatchRequest> request);

    const Registry& tools_;
    const fs::path& project_;
    AssetCommands commands_;
    AssetLayout layout_;
    Mode mode_ = Mode::browsing;
    std::optional<Place> place_;
    bool wants_focus_ = false;
    bool must_show_cursor_ = false;
    bool is_file_shown_ = false;
    bool is_wish_from_tree_ = false;  ///< So it concerns the open folder, and not the selection.
    std::vector<ToolRef> menu_tools_;
    std::vector<CommandRef> menu_commands_;

    OpenFolder folder_;
    FileActions actions_;
    FolderTree tree_;
    Thumbnails thumbnails_;
    PreviewedFile file_;
    PreviewedFile before_;
    PreviewedFile after_;
    Views views_;
    JobSlot reveal_job_;
    JobSlot form_job_;
};

}  // namespace tw::ui::browser
