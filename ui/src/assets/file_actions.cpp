#include "file_actions.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include <imgui_internal.h>

#include <tickwork/base/text.hpp>
#include <tickwork/ui/widgets.hpp>

#include "model/file_commands.hpp"
#include "model/job_text.hpp"

namespace tw::ui::browser {
namespace {

constexpr const char* rename_title = "Rename";
constexpr const char* delete_title = "Delete";
constexpr const char* mending_command = "rename-files";
constexpr std::size_t most_names_listed = 6;

/// Not in the frame that opens the dialog, since that Enter chose its menu item.
bool is_enter_pressed() {
    return !ImGui::IsWindowAppearing() &&
           (ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false));
}

/// Draws a dialog's last line, and closes the dialog on either answer. Returns whether it was a yes.
bool draw_answers(const char* yes, Emphasis emphasis, bool enabled, bool is_entered) {
    ImGui::Spacing();
    const bool is_yes = (button(yes, emphasis, enabled) || is_entered) && enabled;
    ImGui::SetItemDefaultFocus();
    ImGui::SameLine();
    const bool is_no = button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape);
    if (is_yes || is_no) ImGui::CloseCurrentPopup();
    return is_yes && !is_no;
}

}  // namespace

fs::path FileActions::single_target(bool on_folder) const {
    if (on_folder || folder_.selected_count() == 0) return folder_.path();
    return folder_.selected_count() == 1 ? path_of(folder_.selected_names().front()) : fs::path();
}

bool FileActions::can_grant(Wish wish, bool on_folder) const {
    const std::size_t count = on_folder ? 1 : folder_.selected_count();
    if (wish == Wish::open_outside) return commands_.open_outside && count <= 1;
    const bool is_editable =
        !project_.empty() && is_within(folder_.path(), project_) && !(on_folder && folder_.path() == project_);
    if (wish == Wish::rename) return commands_.rename && is_editable && count == 1;
    return wish == Wish::remove && commands_.remove && is_editable && count > 0;
}

void FileActions::grant(Wish wish, bool on_folder) {
    if (!can_grant(wish, on_folder)) return;
    if (wish == Wish::open_outside) return commands_.open_outside(single_target(on_folder));
    dialog_to_open_ = wish;
    targets_ = on_folder ? std::vector{tw::name_of(folder_.path())} : folder_.selected_names();
    has_folder_ = on_folder || !folder_.types_in_selection();
    neighbour_ = on_folder ? "" : neighbour_of_selection();
    new_name_ = targets_.front().leaf();
    problem_.clear();
    must_select_stem_ = true;
}

std::string FileActions::neighbour_of_selection() const {
    const std::size_t cursor = folder_.cursor().value_or(0);
    for (std::size_t row = cursor; row < folder_.size(); ++row) {
        if (!folder_.is_selected(row)) return folder_.at(row).name;
    }
    for (std::size_t row = cursor; row-- > 0;) {
        if (!folder_.is_selected(row)) return folder_.at(row).name;
    }
    return {};
}

void FileActions::draw_menu_items(bool on_folder) {
    const auto draw_item = [&](const char* label, ImGuiKeyChord keys, Wish wish) {
        if (menu_item(label, keys, false, can_grant(wish, on_folder))) grant(wish, on_folder);
    };
    draw_item("Open in its own program", ImGuiMod_Shift | ImGuiKey_Enter, Wish::open_outside);
    draw_item("Rename…", ImGuiKey_F2, Wish::rename);
    draw_item("Delete…", ImGuiKey_Delete, Wish::remove);
}

void FileActions::draw() {
    const Wish wish = std::exchange(dialog_to_open_, Wish::none);
    if (wish != Wish::none) ImGui::OpenPopup(wish == Wish::rename ? rename_title : delete_title);
    if (begin_dialog(rename_title, {em(28), 0})) {
        draw_rename_dialog();
        ImGui::EndPopup();
    }
    if (begin_dialog(delete_title, {em(28), 0})) {
        draw_delete_dialog();
        ImGui::EndPopup();
    }
}

/// Only the rows on show are known here. The edit refuses any other clash.
std::string FileActions::problem_with_new_name() const {
    const Name& target = targets_.front();
    if (new_name_ == target.leaf()) return {};
    if (const std::string_view problem = problem_with_name(new_name_); !problem.empty()) return std::string(problem);
    if (path_of(target.parent()) != folder_.path()) return {};
    const std::string folded = fold_case(new_name_);
    for (std::size_t row = 0; row < folder_.size(); ++row) {
        const Entry& entry = folder_.at(row);
        if (entry.folded == folded && entry.name != target.leaf()) return "This folder already has " + entry.name + ".";
    }
    return {};
}

void FileActions::draw_name_field() {
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    if (input("New name", new_name_)) problem_ = problem_with_new_name();
    ImGuiInputTextState* state = ImGui::IsItemActive() ? ImGui::GetInputTextState(ImGui::GetItemID()) : nullptr;
    if (state == nullptr || !std::exchange(must_select_stem_, false) || new_name_ != targets_.front().leaf()) return;
    const std::size_t extension = has_folder_ ? 0 : targets_.front().extension().size();
    state->SetSelection(0, static_cast<int>(new_name_.size() - extension));
}

void FileActions::draw_rename_dialog() {
    const Group group("Rename");
    const Name target = targets_.front();
    draw_name_field();
    const bool is_entered = ImGui::IsItemDeactivated() && is_enter_pressed();
    if (is_entered && !problem_.empty()) ImGui::SetKeyboardFocusHere(-1);
    if (!problem_.empty()) paragraph(problem_, palette().danger);
    paragraph("Its .meta, .import and .uid files go along. Other files that name it keep the old name.",
              palette().muted);
    const Command* mender = commands_.commands != nullptr ? commands_.commands->find(mending_command) : nullptr;
    if (mender != nullptr && link(std::format("To mend those too, use {}", label_of(*mender)))) {
        commands_.choose_command(*mender, targets_);
        ImGui::CloseCurrentPopup();
    }
    if (!draw_answers("Rename", Emphasis::primary, problem_.empty(), is_entered) || new_name_ == target.leaf()) return;
    following_.start("Follow a rename", follow(commands_.rename(target, new_name_), path_of(target), new_name_, {}));
}

void FileActions::draw_delete_dialog() {
    const Group group("Delete");
    for (const Name& name : targets_ | std::views::take(most_names_listed)) text(name.leaf());
    if (targets_.size() > most_names_listed) text("and " + with_commas(targets_.size() - most_names_listed) + " more");
    paragraph(std::string(has_folder_ ? "A folder goes with all that it holds. " : "") +
                  "Any .meta, .import and .uid files go along. Edit > Undo brings it all back, until later edits push "
                  "it out of the history.",
              palette().muted);
    // Until the keyboard's cursor shows, no button would take Enter.
    const bool is_entered = is_enter_pressed() && !ImGui::GetCurrentContext()->NavCursorVisible;
    if (!draw_answers("Delete", Emphasis::danger, true, is_entered)) return;
    const fs::path first = path_of(targets_.front());
    following_.start("Follow a deletion", follow(commands_.remove(targets_), first, {}, neighbour_));
}

Task<> FileActions::follow(AnyJob edit, fs::path old, std::string new_name, std::string neighbour) {
    try {
        co_await edit;
    } catch (const JobFailed&) {
        co_return;  // Its own row and toast give the cause.
    } catch (const JobCancelled&) {
        co_return;
    }
    const fs::path above = old.parent_path();
    if (folder_.path() == above) {
        folder_.refresh_and_select(new_name.empty() ? neighbour : new_name);
    } else if (is_within(folder_.path(), old)) {
        folder_.open(new_name.empty() ? above : tidy(above / new_name / folder_.path().lexically_relative(old)));
    }
}

}  // namespace tw::ui::browser
