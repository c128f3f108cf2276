#pragma once

#include <tickwork/ui/asset_browser.hpp>

#include "model/field.hpp"
#include "model/input_counter.hpp"

namespace tw::ui {

/// For a form's footer, which is always in sight: how many files it will take, and the filters in force.
void draw_form_files(std::span<Field> fields, const BatchRequest& request, const InputCounter& counter,
                     const std::function<void()>& edited);

/// A low form starts with what has to be set, and has the preview after its options.
[[nodiscard]] bool is_low_form();
/// The live preview, if the tool has one. Without `is_usable`, it only keeps the room.
void draw_form_preview(AssetBrowser& assets, const BatchRequest& request, bool is_usable);

}  // namespace tw::ui
