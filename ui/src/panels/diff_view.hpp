#pragma once

#include <span>

#include "model/diff_rows.hpp"

namespace tw::ui {

/// Fills the window with a diff that scrolls. Only the rows in view cost anything.
void draw_diff(std::span<const DiffRow> rows);

}  // namespace tw::ui
