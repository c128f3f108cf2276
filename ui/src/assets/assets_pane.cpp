#include "assets_pane.hpp"

#include <algorithm>
#include <cmath>

#include <tickwork/ui/widgets.hpp>

#include "model/job_text.hpp"
#include "toolbar.hpp"

namespace tw::ui::browser {
namespace {

constexpr float narrowest_files = 14;
constexpr float narrowest_files_with_tree = 20;
constexpr float narrowest_folders = 6;
constexpr float narrowest_preview = 13;

/// A part of the pane, at a place of its own, that never scrolls as a whole.
void begin_part(const char* name, ImVec2 corner, ImVec2 size, ImVec2 padding) {
    ImGui::SetCursorScreenPos(corner);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
    ImGui::BeginChild(name, ImMax(size, {1, 1}), ImGuiChildFlags_NavFlattened | ImGuiChildFlags_AlwaysUseWindowPadding,
                      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
}

/// Continues the line with the title and then the picture's controls, which it leaves room for.
void draw_title(std::string_view title, const Shown& subject, Canvas& canvas) {
    ImGui::SameLine();
    const float controls = subject.has_picture() ? canvas.controls_width(*subject.preview) + em(0.75F) : 0;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = std::max(em(3), ImGui::GetContentRegionAvail().x - controls);
    ImGui::Dummy({width, ImGui::GetFrameHeight()});
    ImGui::PushFont(Context::current().bold_font(), 0);
    if (draw_text(corner + ImVec2(0, ImGui::GetStyle().FramePadding.y), width, title)) tooltip(title);
    ImGui::PopFont();
    if (!subject.has_picture()) return;
    ImGui::SameLine();
    canvas.draw_controls(*subject.preview);
}

/// The tools or commands that take one of the types. Those that take any file come last.
template <class T>
std::vector<CatalogRef<T>> takers_of(const std::optional<std::vector<std::string>>& types, const Catalog<T>& catalog) {
    std::vector<CatalogRef<T>> takers;
    for (const T& entry : catalog.all()) {
        const auto takes = [&](const std::string& name) { return entry.takes_name(name); };
        if (!types || std::ranges::any_of(*types, takes)) takers.emplace_back(&entry);
    }
    std::ranges::stable_partition(takers, [](const T* entry) { return !entry->info.extensions.empty(); });
    return takers;
}

}  // namespace

AssetsPane::AssetsPane(Runner& runner, const Registry& tools, Previews& previews, const fs::path& project,
                       AssetCommands commands)
    : tools_(tools),
      project_(project),
      commands_(std::move(commands)),
      folder_(runner, previews),
      actions_(runner, commands_, folder_, project),
      tree_(runner),
      thumbnails_(runner, previews, project),
      file_(runner, previews, project),
      before_(runner, previews, project),
      after_(runner, previews, project),
      views_(runner, previews),
      reveal_job_(runner),
      form_job_(runner) {}

void AssetsPane::show_project() {
    reveal_job_.cancel();
    enter(Mode::browsing);
    wants_focus_ = false;
    folder_.open(project_);
    tree_.set_root(project_);
}

void AssetsPane::reveal(const fs::path& path, std::uint64_t line) {
    reveal_job_.start("Go to a file", go_to(tidy(path), line));
}

Task<> AssetsPane::go_to(fs::path path, std::uint64_t line) {
    const bool is_folder = co_await on_worker([&] {
        std::error_code missing;
        return fs::is_directory(path, missing);
    });
    enter(Mode::browsing);
    folder_.open(is_folder ? path : path.parent_path(), is_folder ? "" : path.filename().string());
    if (is_folder || line == 0) co_return;
    enter(Mode::viewing);
    file_.show({});
    place_ = {std::move(path), line};
}

void AssetsPane::compare(const fs::path& source, const fs::path& result) {
    reveal_job_.cancel();
    enter(Mode::comparing);
    before_.show(source.lexically_normal());
    after_.show(result.lexically_normal());
}

void AssetsPane::enter(Mode mode) {
    mode_ = mode;
    place_.reset();
    wants_focus_ = must_show_cursor_ = true;
    before_.show({});
    after_.show({});
    views_.canvas.clear();
}

void AssetsPane::open_form_on_selection(const Tool& tool) {
    form_job_.start("Gather the selection", open_form(folder_.request_for(tool)));
}

Task<> AssetsPane::open_form(Task<BatchRequest> request) { commands_.open_form(co_await std::move(request)); }

void AssetsPane::draw() {
    const Group group("Assets");
    if (mode_ != Mode::browsing) {
        draw_viewer();
    } else if (folder_.path().empty()) {
        empty_state("No folder is open", "Open one from the File menu, or drop one on the window.");
    } else {
        draw_browser();
    }
}

void AssetsPane::end_frame() {
    thumbnails_.end_frame();
    views_.end_frame();
    if (std::exchange(is_file_shown_, false)) return;
    file_.show({});
    if (mode_ != Mode::comparing) views_.canvas.clear();
}

void AssetsPane::draw_browser() {
    const AssetLayout before = layout_;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 padding(em(0.4F), em(0.3F));
    const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight() + 2 * padding.y);
    begin_part("Toolbar", corner, size, padding);
    const ToolbarWishes wishes = draw_toolbar(folder_, project_, layout_);
    ImGui::EndChild();
    const ImVec2 below = corner + ImVec2(0, size.y + splitter_gap());
    ImGui::GetWindowDrawList()->AddRectFilled({corner.x, corner.y + size.y}, below + ImVec2(size.x, 0),
                                              palette().border);
    ImGui::SetCursorScreenPos(below);
    must_show_cursor_ = must_show_cursor_ || layout_ != before;
    wants_focus_ = wants_focus_ || wishes.focus_files;
    if (wishes.focus_files && folder_.size() > 0 && !folder_.cursor()) folder_.pick(0, OpenFolder::Pick::only);
    if (wishes.refresh) {
        folder_.refresh();
        tree_.refresh();
        file_.reload();
    }
    const Wish wish = draw_columns();
    grant(wishes.go_up ? Wish::go_up : wish);
    draw_menu();
    actions_.draw();
}

Wish AssetsPane::draw_columns() {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 room = ImGui::GetContentRegionAvail();

    // In a narrow pane the tree gives way first, and then the preview.
    const auto width_of = [](bool shown, float wanted, float narrowest, float spare) {
        return shown && spare >= em(narrowest) ? std::clamp(em(wanted), em(narrowest), spare) : 0;
    };
    const float width = std::floor(room.x);
    const float preview =
        width_of(layout_.show_preview, layout_.preview_width, narrowest_preview, width - em(narrowest_files));
    const float tree = width_of(layout_.show_folders, layout_.folders_width, narrowest_folders,
                                width - preview - em(narrowest_files_with_tree));

    Wish wish = Wish::none;
    if (tree > 0) {
        begin_part("Tree", corner, {tree - splitter_gap(), room.y}, {em(0.25F), em(0.25F)});
        wish = tree_.draw(folder_);
        if (wish != Wish::none) is_wish_from_tree_ = true;
        ImGui::EndChild();
        const float pull = splitter("Folders splitter", corner + ImVec2(tree - splitter_gap(), 0), room.y, true);
        if (pull != 0) layout_.folders_width = std::max(narrowest_folders, (tree + pull) / em());
    }
    const ImVec2 files_corner = corner + ImVec2(tree, 0);
    const ImVec2 preview_corner = corner + ImVec2(width - preview, 0);
    const ImVec2 files_size(preview_corner.x - files_corner.x, room.y - em(1.4F));
    begin_part("Files", files_corner, files_size, {em(0.25F), em(0.25F)});
    const FileViewOptions options{std::exchange(wants_focus_, false), std::exchange(must_show_cursor_, false)};
    if (const Wish in_files = draw_files(folder_, thumbnails_, layout_, options); in_files != Wish::none) {
        wish = in_files;
        is_wish_from_tree_ = false;
    }
    ImGui::EndChild();
    draw_text(files_corner + ImVec2(em(0.6F), files_size.y + em(0.1F)), files_size.x - em(1.2F), count_text(folder_),
              palette().muted);
    if (preview > 0) {
        const float pull = splitter("Preview splitter", preview_corner, room.y, true);
        if (pull != 0) layout_.preview_width = std::max(narrowest_preview, (preview - pull) / em());
        const ImVec2 line(splitter_gap(), 0);
        begin_part("Preview", preview_corner + line, ImVec2(preview, room.y) - line, {em(0.6F), em(0.45F)});
        draw_side_preview();
        ImGui::EndChild();
    }
    return wish;
}

void AssetsPane::draw_side_preview() {
    const Group group("Preview");
    file_.show(folder_.current_file());
    if (file_.file().empty())
        return empty_state("No file selected", "Select one to see it here. Enter shows it large.");
    is_file_shown_ = true;
    heading(file_.file().filename().string());
    if (file_.shown().has_picture()) views_.canvas.draw_controls(*file_.shown().preview);
    draw_preview(file_.shown(), views_, false);
}

void AssetsPane::grant(Wish wish) {
    const auto cursor = folder_.cursor();
    if (wish == Wish::go_up && can_go_up(folder_.path(), project_)) {
        folder_.open(folder_.path().parent_path(), folder_.path().filename().string());
    } else if (wish == Wish::open && cursor && folder_.at(*cursor).is_folder()) {
        folder_.open(folder_.path() / folder_.at(*cursor).name);
    } else if (wish == Wish::open && cursor) {
        if (!folder_.is_selected(*cursor)) folder_.pick(*cursor, OpenFolder::Pick::only);
        enter(Mode::viewing);
    } else if (wish == Wish::menu) {
        open_menu();
    } else {
        actions_.grant(wish, is_wish_from_tree_);
    }
    if (wish != Wish::none) request_redraw();
}

void AssetsPane::open_menu() {
    const auto types = folder_.types_in_selection();
    menu_tools_ = takers_of(types, tools_);
    menu_commands_.clear();
    if (commands_.commands != nullptr && !project_.empty()) menu_commands_ = takers_of(types, *commands_.commands);
    std::erase_if(menu_commands_, [](const Command* command) { return command->info.selection == SelectionUse::none; });
    ImGui::OpenPopup("Menu");
}

void AssetsPane::draw_menu() {
    if (!ImGui::BeginPopup("Menu")) return;
    {
        const Group group("Menu");
        const std::size_t count = folder_.selected_count();
        const auto cursor = folder_.cursor();
        const bool has_one = count == 1 && cursor && folder_.is_selected(*cursor);
        const fs::path path = has_one ? folder_.path() / folder_.at(*cursor).name : folder_.path();
        muted(count > 1 || !folder_.filter().empty() ? count_text(folder_) : path.filename().string());
        ImGui::Separator();
        for (const Tool* tool : menu_tools_) {
            if (menu_item(std::string(tool->title()) + "…")) open_form_on_selection(*tool);
        }
        if (!menu_tools_.empty() && !menu_commands_.empty()) ImGui::Separator();
        for (const Command* command : menu_commands_) {
            ImGui::PushID(command);
            if (menu_item(label_of(*command))) commands_.choose_command(*command, folder_.names_for_menu());
            tooltip(command->info.help);
            ImGui::PopID();
        }
        if (menu_tools_.empty() && menu_commands_.empty()) menu_item("No tool takes this", 0, false, false);
        ImGui::Separator();
        if (menu_item("Open", ImGuiKey_Enter, false, has_one)) grant(Wish::open);
        actions_.draw_menu_items(is_wish_from_tree_);
        if (menu_item("Copy path", 0, false, has_one || count == 0)) ImGui::SetClipboardText(path.string().c_str());
        if (menu_item("Select all", ImGuiMod_Ctrl | ImGuiKey_A)) folder_.select_all(true);
    }
    ImGui::EndPopup();
}

void AssetsPane::step_to_file(int direction) {
    const std::size_t row = folder_.cursor().value_or(0) + direction;
    if (place_ || row >= folder_.size() || folder_.at(row).is_folder()) return;
    folder_.pick(row, OpenFolder::Pick::only);
    wants_focus_ = true;
}

void AssetsPane::draw_viewer() {
    const bool is_comparing = mode_ == Mode::comparing;
    const Group group(is_comparing ? "Before and after" : "Viewer");
    const Shown& subject = (is_comparing ? after_ : file_).shown();
    begin_part("Viewer", ImGui::GetCursorScreenPos(), ImGui::GetContentRegionAvail(), {em(0.6F), em(0.4F)});
    const bool has_popup = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    bool leave = !has_popup && (ImGui::Shortcut(ImGuiKey_Escape) || ImGui::Shortcut(ImGuiKey_Backspace));
    if (!is_comparing) {
        if (ImGui::Shortcut(ImGuiKey_PageUp, ImGuiInputFlags_Repeat)) step_to_file(-1);
        if (ImGui::Shortcut(ImGuiKey_PageDown, ImGuiInputFlags_Repeat)) step_to_file(1);
        if (ImGui::Shortcut(ImGuiMod_Shift | ImGuiKey_Enter)) actions_.grant(Wish::open_outside, false);
        place_ ? file_.show(place_->file, place_->line) : file_.show(folder_.current_file());
        is_file_shown_ = true;
        leave = leave || file_.file().empty();
    }
    leave = button("Back") || leave;
    tooltip("Back to the folder (Escape)");
    // The keys work at once, and pass to the picture when it has loaded.
    const bool is_loaded = !subject.is_pending() && (is_comparing ? !before_.shown().is_pending()
                                                                  : subject.name == file_.file().filename().string());
    if (wants_focus_) {
        ImGui::FocusWindow(ImGui::GetCurrentWindow());
        ImGui::SetFocusID(ImGui::GetItemID(), ImGui::GetCurrentWindow());
    }
    const bool take_focus = is_loaded && std::exchange(wants_focus_, false);
    const std::string title =
        is_comparing ? before_.shown().name + "  →  " + subject.name : file_.file().filename().string();
    draw_title(title, subject, views_.canvas);
    if (is_comparing) {
        draw_comparison(before_.shown(), subject, views_, take_focus);
    } else {
        draw_preview(subject, views_, take_focus);
    }
    ImGui::EndChild();
    if (leave) {
        enter(Mode::browsing);
        request_redraw();
    }
}

}  // namespace tw::ui::browser
