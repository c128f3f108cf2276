#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <imgui.h>

namespace tw::ui {

struct Column {
    const char* name = "";
    float width = 0;      ///< In lines of text, for a fixed column.
    float weight = 0;     ///< Its share of what the fixed columns leave.
    bool minor = false;   ///< A narrow table goes without it.
    bool unused = false;  ///< So does any table.
};

/// Begins a table that scrolls under its headers and, unless it has a height, fills the window. If it returns true,
/// call `ImGui::EndTable`.
bool begin_table(const char* name, std::span<const Column> columns, ImGuiTableFlags flags = 0, float height = 0);

/// Calls `draw(row)`, with the cursor in the first cell, for the rows that are in view.
void table_rows(std::size_t count, const std::function<void(std::size_t)>& draw);

}  // namespace tw::ui
