#pragma once

#include <imgui.h>

#include <tickwork/ui/asset_browser.hpp>

#include "open_folder.hpp"
#include "surface.hpp"
#include "thumbnails.hpp"

namespace tw::ui::browser {

/// What the user asked for in a view of files or folders, beyond a change of selection.
enum class Wish { none, open, open_outside, go_up, menu, rename, remove };

/// What the keys that work in both the tree and the files ask for.
[[nodiscard]] Wish read_action_keys(const Surface& surface);

struct FileViewOptions {
    bool take_focus = false;
    bool show_cursor_row = false;
};

/// Draws the folder as a grid of thumbnails or as a list, in what is left of the window.
[[nodiscard]] Wish draw_files(OpenFolder& folder, Thumbnails& thumbnails, AssetLayout& layout, FileViewOptions options);

/// Paints an entry's thumbnail, or else its icon. Returns why it has none, if it failed to load.
std::string draw_picture_of(const std::string& file, const Entry& entry, ImVec2 corner, float side,
                            Thumbnails& thumbnails);

[[nodiscard]] ImU32 folder_colour();
/// An output folder's icon is grey, and holds an arrow.
void draw_folder_icon(bool is_output, ImVec2 centre, float size);

/// Its column's title.
[[nodiscard]] const char* name_of(SortKey key);

inline constexpr float smallest_thumbnail = 3.5F;
inline constexpr float largest_thumbnail = 10;

}  // namespace tw::ui::browser
