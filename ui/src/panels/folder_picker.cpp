#include "panels/folder_picker.hpp"

#include <algorithm>
#include <system_error>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

#include "assets/listing.hpp"

namespace tw::ui {
namespace {

namespace fs = std::filesystem;

FolderPicker::Listing read_folder(fs::path folder, bool or_above, const Work& work) {
    std::error_code missing;
    while (or_above && folder.has_relative_path() && !fs::is_directory(folder, missing)) folder = folder.parent_path();
    FolderPicker::Listing listing{.folder = folder};
    try {
        listing.folders = browser::list_subfolders(folder, work, &listing.files);
    } catch (const FileError& error) {
        listing.error = error.cause();
    }
    return listing;
}

}  // namespace

void FolderPicker::open(const char* title, const fs::path& start, Chosen chosen, bool with_files) {
    with_files_ = with_files;
    title_ = title;
    chosen_ = std::move(chosen);
    opening_ = true;
    listing_ = {};
    address_ = workspace_.paths.abbreviate(start);
    list(start, true);
}

void FolderPicker::go_to(const fs::path& folder) {
    address_ = workspace_.paths.abbreviate(folder);
    list(folder, false);
}

void FolderPicker::list(const fs::path& folder, bool or_above) {
    selected_.reset();
    lister_.cancel();
    lister_ = workspace_.jobs.chore("List a folder", "Can't list the folder", [this, folder, or_above]() -> Task<> {
        Listing listing = co_await with_work([&](Work& work) { return read_folder(folder, or_above, work); });
        workspace_.jobs.runner().workers().dispose(std::exchange(listing_, std::move(listing)));
        selected_.reset();
        if (listing_.folder != folder) address_ = workspace_.paths.abbreviate(listing_.folder);
    });
}

void FolderPicker::draw() {
    if (std::exchange(opening_, false)) ImGui::OpenPopup(title_);
    if (!begin_dialog(title_, {em(36), em(28)})) return;
    {
        const Group group("Picker");
        bool entered = draw_address();
        ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().pane);
        const bool visible = ImGui::BeginChild("Folders", {0, -ImGui::GetFrameHeightWithSpacing()},
                                               ImGuiChildFlags_Borders | ImGuiChildFlags_NavFlattened);
        ImGui::PopStyleColor();
        if (visible && draw_entries()) entered = true;
        ImGui::EndChild();

        ImGui::AlignTextToFramePadding();
        muted(counted(listing_.folders.size(), "folder") + ", " + counted(listing_.files.size(), "file"));
        align_right(button_width("Cancel") + button_width("Choose") + ImGui::GetStyle().ItemSpacing.x);
        if (button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
        ImGui::SameLine();
        if (button("Choose", Emphasis::primary) || entered) {
            chosen_(selected_ ? listing_.folder / name_at(*selected_) : workspace_.paths.resolve(address_));
            ImGui::CloseCurrentPopup();
        }
    }
    ImGui::EndPopup();
}

bool FolderPicker::draw_address() {
    const fs::path here = workspace_.paths.resolve(address_);
    if (icon_button(Icon::arrow_up, "Up one folder", false, here.has_relative_path())) go_to(here.parent_path());
    ImGui::SameLine();
    if (button("Home")) go_to(workspace_.host.desktop.home);
    if (!workspace_.paths.project().empty()) {
        ImGui::SameLine();
        if (button("Project")) go_to(workspace_.paths.project());
    }
    ImGui::SameLine();
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    if (input("Path", address_)) list(workspace_.paths.resolve(address_), false);
    return ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGuiKey_Enter);
}

const std::string& FolderPicker::name_at(std::size_t row) const {
    return row < listing_.folders.size() ? listing_.folders[row] : listing_.files[row - listing_.folders.size()];
}

bool FolderPicker::draw_entries() {
    const std::size_t count = listing_.folders.size() + (with_files_ ? listing_.files.size() : 0);
    if (!listing_.error.empty()) {
        empty_state("Can't list this folder", listing_.error + ".");
    } else if (listing_.folder.empty()) {
        empty_state("Listing…", "");
    } else if (count == 0) {
        empty_state(with_files_ ? "Nothing in here" : "No folders in here", "Choose takes this one.");
    }
    bool is_chosen = false;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (auto row = static_cast<std::size_t>(clipper.DisplayStart); std::cmp_less(row, clipper.DisplayEnd); ++row) {
            const Group group("Folders", row);
            const bool is_folder = row < listing_.folders.size();
            const ImVec2 corner = ImGui::GetCursorScreenPos();
            const float width = ImGui::GetContentRegionAvail().x;
            if (selectable("", selected_ == row,
                           ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
                selected_ = row;
                if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) || ImGui::IsKeyPressed(ImGuiKey_Enter)) {
                    is_chosen = !is_folder;
                    if (is_folder) go_to(listing_.folder / name_at(row));
                }
            }
            draw_icon(is_folder ? Icon::folder : Icon::file, corner + ImVec2(em(0.5F), em(0.5F)), em(0.9F),
                      is_folder ? palette().accent : palette().muted);
            draw_text(corner + ImVec2(em(1.5F), 0), width - em(1.5F), name_at(row));
        }
    }
    return is_chosen;
}

}  // namespace tw::ui
