#include "folder_tree.hpp"

#include <algorithm>

#include <tickwork/tool/walk.hpp>
#include <tickwork/tool/with_work.hpp>
#include <tickwork/ui/widgets.hpp>

#include "surface.hpp"

namespace tw::ui::browser {
namespace {

using Row = FolderTree::Row;

/// A crowded folder is taken to have subfolders until it is unfolded, which saves reading all of it.
bool may_have_subfolders(const fs::path& folder, const Work& work) {
    int looks_left = 2000;
    const auto on_folder = [&](const Name& name, const Name&) {
        if (!name.empty()) looks_left = 0;
        return name.empty();
    };
    walk(folder, {.on_folder = on_folder, .on_file = [&](const Name&) { return --looks_left > 0; }}, work);
    return looks_left == 0;
}

void add_rows(std::vector<Row>& rows, const fs::path& folder, int depth, const std::set<fs::path>& unfolded,
              const Work& work) {
    work.check();
    if (!unfolded.contains(folder)) {
        rows.push_back({folder.string(), depth, may_have_subfolders(folder, work), false});
        return;
    }
    std::vector<std::string> names;
    try {
        names = list_subfolders(folder, work);
    } catch (const FileError&) {
        names.clear();  // The pane gives the cause when the folder is opened.
    }
    rows.push_back({folder.string(), depth, !names.empty(), true});
    for (const std::string& name : names) add_rows(rows, folder / name, depth + 1, unfolded, work);
}

float indent_of(const Row& row) { return em(0.75F) * row.depth; }

/// Returns whether the name was cut.
bool draw_row(const Row& row, const std::string& name, ImVec2 corner, ImVec2 size, ImU32 ground) {
    if (ground != 0) ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, ground, em(0.25F));
    const ImVec2 start = corner + ImVec2(indent_of(row), 0);
    if (row.has_children) {
        draw_icon(row.is_unfolded ? Icon::chevron_down : Icon::chevron_right, start + ImVec2(em(0.6F), size.y / 2),
                  em(0.875F), palette().muted);
        mark((row.is_unfolded ? "Fold " : "Unfold ") + name, start, start + ImVec2(em(1.1F), size.y));
    }
    draw_folder_icon(row.is_output, start + ImVec2(em(1.55F), size.y / 2), em(0.875F));
    const ImVec2 position = start + ImVec2(em(2.3F), em(0.25F));
    const float width = size.x - indent_of(row) - em(2.3F);
    const float after_name = text_width(name) + em(0.4F);
    if (row.is_output && after_name + text_width("output") <= width)
        draw_text(position + ImVec2(after_name, 0), width - after_name, "output", palette().muted);
    return draw_text(position, width, name);
}

}  // namespace

FolderTree::FolderTree(Runner& runner)
    : rows_(std::make_shared<std::vector<Row>>()),
      follower_(runner,
                [this](const std::vector<Change>& changes) {
                    if (std::ranges::any_of(changes, &Change::is_folder)) refresh();
                }),
      job_(runner) {}

void FolderTree::set_root(fs::path root) {
    root_ = std::move(root);
    current_.clear();
    current_row_.reset();
    rows_ = std::make_shared<std::vector<Row>>();
    unfolded_.clear();
    if (!root_.empty()) unfolded_.insert(root_);
    refresh();
}

void FolderTree::refresh() {
    follower_.follow({unfolded_.begin(), unfolded_.end()});
    job_.cancel();
    if (!root_.empty()) job_.start("Read the folder tree", read());
}

Task<> FolderTree::read() {
    co_await follower_.ready();
    auto read_rows = [root = root_, unfolded = unfolded_](Work& work) {
        std::vector<Row> rows;
        add_rows(rows, root, 0, unfolded, work);
        MadeFiles made;
        for (Row& row : rows) row.is_output = is_output_folder(row.path, made);
        return rows;
    };
    std::vector<Row> rows = co_await with_work(std::move(read_rows));
    rows_ = share_large(job_.workers(), std::move(rows));
    must_find_current_ = true;
}

void FolderTree::unfold_to(const fs::path& folder) {
    current_ = folder;
    must_find_current_ = must_scroll_ = true;
    if (!is_within(folder, root_)) return;
    const std::size_t before = unfolded_.size();
    for (fs::path above = folder; above != root_ && above.has_relative_path();) {
        above = above.parent_path();
        unfolded_.insert(above);
    }
    if (unfolded_.size() != before) refresh();
}

void FolderTree::toggle(const Row& row) {
    if (unfolded_.erase(row.path) == 0) unfolded_.insert(row.path);
    refresh();
}

std::optional<std::size_t> FolderTree::current_row() {
    if (std::exchange(must_find_current_, false)) {
        const auto found = std::ranges::find(*rows_, current_.string(), &Row::path);
        current_row_ = found == rows_->end() ? std::nullopt : std::optional<std::size_t>(found - rows_->begin());
    }
    return current_row_;
}

Wish FolderTree::draw(OpenFolder& folder) {
    if (folder.path() != current_) unfold_to(folder.path());
    const Group group("Tree");
    const std::vector<Row>& rows = *rows_;
    const Cells cells("Folders", rows.size(), {0, em(1.5F)}, false);
    const Surface& surface = cells.surface();
    const auto current = current_row();
    if (current && std::exchange(must_scroll_, false)) cells.scroll_to(*current);
    if (current) cells.place_menus_at(*current);

    std::string tip;
    for (std::size_t index = cells.first(); index < cells.end(); ++index) {
        const fs::path path = rows[index].path;
        const std::string name = (path.has_filename() ? path.filename() : path).string();
        const bool is_hovered = cells.hovered() == index;
        const ImVec2 corner = cells.corner(index);
        const ImU32 ground = current == index ? palette().selection : is_hovered ? palette().hover : 0;
        if (draw_row(rows[index], name, corner, cells.cell_size(), ground) && is_hovered) tip = name;
        if (rows[index].is_output && is_hovered) tip = name + ", an output folder";
        if (current == index && surface.shows_cursor()) {
            ImGui::GetWindowDrawList()->AddRect(corner, corner + cells.cell_size(), palette().accent, em(0.25F));
        }
    }
    tooltip(tip);

    if (const auto index = cells.hovered()) {
        const Row& row = rows[*index];
        const float x = ImGui::GetIO().MousePos.x - cells.corner(*index).x;
        const bool left = surface.clicked(ImGuiMouseButton_Left);
        if (left && row.has_children && (x < indent_of(row) + em(1.1F) || surface.double_clicked())) {
            toggle(row);
        } else if (left || surface.clicked(ImGuiMouseButton_Right)) {
            folder.open(row.path);
            folder.select_all(false);
        }
    }
    if (const auto index = cells.move(current)) folder.open(rows[*index].path);
    if (current) {
        const Row& row = rows[*current];
        const bool can_fold = row.has_children && row.is_unfolded;
        if (surface.pressed(ImGuiKey_RightArrow) && !row.is_unfolded) toggle(row);
        if (surface.pressed(ImGuiKey_LeftArrow)) {
            if (!can_fold) return Wish::go_up;
            toggle(row);
        }
    }
    return read_action_keys(surface);
}

}  // namespace tw::ui::browser
