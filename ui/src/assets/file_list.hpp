#pragma once

// The columns of a folder that is shown as a list.

#include <string>
#include <vector>

#include <imgui.h>

#include "open_folder.hpp"

namespace tw::ui::browser {

struct Column {
    SortKey key;
    float x;
    float width;
};

/// A narrow list leaves out the less useful ones, but the one that it is sorted by last of all.
[[nodiscard]] std::vector<Column> lay_out_columns(float width, SortKey sorted_by);
void draw_header(OpenFolder& folder, const std::vector<Column>& columns);
/// Draws all of a row but its icon and its name.
void draw_values(const OpenFolder& folder, std::size_t row, ImVec2 corner, const std::vector<Column>& columns);

}  // namespace tw::ui::browser
