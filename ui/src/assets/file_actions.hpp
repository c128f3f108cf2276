#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tickwork/ui/asset_browser.hpp>

#include "file_view.hpp"

namespace tw::ui::browser {

/// Rename, Delete, and opening a file in the user's own program: their menu items and their dialogs.
/// With `on_folder` they work on the open folder itself, as from the tree, and otherwise on the selection.
class FileActions {
public:
    /// What it is given must outlive it.
    FileActions(Runner& runner, const AssetCommands& commands, OpenFolder& folder, const fs::path& project)
        : commands_(commands), folder_(folder), project_(project), following_(runner) {}

    /// Does nothing for a wish that is another's, or that can't be granted now.
    void grant(Wish wish, bool on_folder);
    void draw_menu_items(bool on_folder);
    /// Draws whichever dialog is open.
    void draw();

private:
    [[nodiscard]] bool can_grant(Wish wish, bool on_folder) const;
    /// The one file or folder that is meant. With nothing selected it is the open folder, and with several, empty.
    [[nodiscard]] fs::path single_target(bool on_folder) const;
    [[nodiscard]] std::string neighbour_of_selection() const;
    [[nodiscard]] std::string problem_with_new_name() const;
    void draw_name_field();
    void draw_rename_dialog();
    void draw_delete_dialog();
    /// Once the edit is applied, moves the view on from `old`: to its new name, or for an empty one, to `neighbour`.
    Task<> follow(AnyJob edit, fs::path old, std::string new_name, std::string neighbour);

    const AssetCommands& commands_;
    OpenFolder& folder_;
    const fs::path& project_;

    Wish dialog_to_open_ = Wish::none;
    std::vector<Name> targets_;  ///< Fixed as the dialog opens, whatever then happens to the selection.
    bool has_folder_ = false;
    std::string neighbour_;
    std::string new_name_;
    std::string problem_;
    bool must_select_stem_ = false;
    JobSlot following_;
};

}  // namespace tw::ui::browser
