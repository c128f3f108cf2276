#include "file_view.hpp"

#include <algorithm>
#include <cmath>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

#include "file_list.hpp"
#include "model_view.hpp"

namespace tw::ui::browser {
namespace {

using Pick = OpenFolder::Pick;

Icon icon_of(AssetKind kind) {
    constexpr Icon icons[] = {Icon::folder, Icon::image, Icon::sound, Icon::model, Icon::file};
    return icons[static_cast<std::size_t>(kind)];
}

constexpr const char* about_outputs = "An output folder: tools write their results here";

/// Returns what a tooltip should say of the row.
std::string draw_row(const OpenFolder& folder, std::size_t row, ImVec2 corner, const std::vector<Column>& columns) {
    const Entry& entry = folder.at(row);
    const ImVec2 centre = corner + ImVec2(em(0.9F), em(0.75F));
    if (entry.is_folder()) {
        draw_folder_icon(entry.is_output, centre, em());
    } else {
        draw_icon(icon_of(entry.kind), centre, em(), palette().muted);
    }
    const bool is_cut = draw_text(corner + ImVec2(em(1.8F), em(0.25F)), columns[0].width - em(2), entry.name);
    draw_values(folder, row, corner, columns);
    return is_cut ? entry.name : "";
}

/// Centres a name on up to two lines. One that is too long loses its middle, since texture names differ at both ends.
bool draw_caption(std::string_view name, ImVec2 corner, float width) {
    const auto draw_line = [&](float y, std::string_view line) {
        draw_text(corner + ImVec2(std::floor(std::max(0.0F, width - text_width(line)) / 2), y), width, line);
    };
    const char* end = name.data();
    ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), width, 0, name.data(), name.data() + name.size(), &end);
    std::size_t split = end - name.data();
    if (split < name.size()) {
        const std::size_t word = name.find_last_of("_-. ", split);
        const bool is_good = word != name.npos && word > 0 && text_width(name.substr(word)) <= width;
        if (is_good) split = word;
    }
    draw_line(0, name.substr(0, split));

    std::string_view rest = name.substr(split);
    const bool is_cut = text_width(rest) > width;
    const auto is_inside_letter = [&] { return !rest.empty() && (rest.front() & 0xC0) == 0x80; };
    const float room = width - text_width("…");
    if (is_cut) rest = rest.substr(rest.size() - std::min<std::size_t>(rest.size(), 48));
    while (is_cut && !rest.empty() && (is_inside_letter() || text_width(rest) > room)) rest.remove_prefix(1);
    if (!rest.empty()) draw_line(em(), (is_cut ? "…" : "") + std::string(rest));
    return is_cut;
}

void draw_thumbnail(const GpuImage& image, AssetKind kind, ImVec2 corner, float side) {
    const ImVec2 pixels = to_vector(image.size);
    const float room = side / std::max(pixels.x, pixels.y);
    const ImVec2 size = ImMax(ImFloor(pixels * (room >= 1 ? std::floor(room) : room)), {1, 1});
    const ImVec2 min = corner + ImFloor((ImVec2(side, side) - size) / 2);
    if (kind != AssetKind::image) {
        const ImU32 ground = kind == AssetKind::model ? model_backdrop() : palette().well;
        ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(side, side), ground);
    } else if (!image.opaque) {
        draw_checkerboard(min, min + size);
    }
    draw_image(image, min, min + size);
    mark("Thumbnail", min, min + size);
}

/// Returns what a tooltip should say of the tile.
std::string draw_tile(const OpenFolder& folder, const Entry& entry, const ImRect& cell, float side,
                      Thumbnails& thumbnails) {
    const ImVec2 corner(std::floor(cell.GetCenter().x - side / 2), cell.Min.y + em(0.4F));
    const std::string error = draw_picture_of((folder.path() / entry.name).string(), entry, corner, side, thumbnails);
    ImGui::PushFont(nullptr, std::round(ImGui::GetStyle().FontSizeBase * 0.875F));
    const bool is_cut =
        draw_caption(entry.name, {cell.Min.x + em(0.4F), corner.y + side + em(0.3F)}, cell.GetWidth() - em(0.8F));
    ImGui::PopFont();
    if (!error.empty()) return entry.name + ": " + error;
    return is_cut ? entry.name : "";
}

void draw_highlight(const OpenFolder& folder, const Cells& cells, std::size_t row, ImRect cell) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (cell.GetHeight() > em(2)) cell.Expand(-1);
    if (folder.is_selected(row) || cells.hovered() == row) {
        list.AddRectFilled(cell.Min, cell.Max, folder.is_selected(row) ? palette().selection : palette().hover,
                           em(0.25F));
    }
    if (folder.cursor() == row && cells.surface().shows_cursor()) {
        list.AddRect(cell.Min, cell.Max, palette().accent, em(0.25F));
    }
}

Wish read_pointer(OpenFolder& folder, const Cells& cells) {
    const Surface& surface = cells.surface();
    const ImGuiIO& io = ImGui::GetIO();
    const auto row = cells.hovered();
    const bool right = surface.clicked(ImGuiMouseButton_Right);
    if (!right && !surface.clicked(ImGuiMouseButton_Left)) return Wish::none;
    if (!row) {
        if (!io.KeyCtrl && !io.KeyShift) folder.select_all(false);
    } else if (right) {
        folder.pick(*row, folder.is_selected(*row) ? Pick::keep : Pick::only);
    } else if (io.KeyShift) {
        folder.pick(*row, io.KeyCtrl ? Pick::add_range : Pick::range);
    } else {
        const bool again = folder.cursor() == row;
        folder.pick(*row, io.KeyCtrl ? Pick::toggle : Pick::only);
        if (again && !io.KeyCtrl && surface.double_clicked()) return Wish::open;
    }
    return Wish::none;
}

Wish read_keys(OpenFolder& folder, const Cells& cells) {
    const Surface& surface = cells.surface();
    const ImGuiIO& io = ImGui::GetIO();
    if (const auto row = cells.move(folder.cursor())) {
        folder.pick(*row, io.KeyShift ? Pick::range : io.KeyCtrl ? Pick::keep : Pick::only);
    }
    if (surface.pressed(ImGuiKey_Space) && folder.cursor()) folder.pick(*folder.cursor(), Pick::toggle);
    if (io.KeyCtrl && surface.pressed(ImGuiKey_A)) folder.select_all(true);
    if (surface.pressed(ImGuiKey_Escape)) folder.select_all(false);
    if (surface.pressed(ImGuiKey_Backspace) || (io.KeyAlt && surface.pressed(ImGuiKey_UpArrow))) return Wish::go_up;
    if (surface.pressed(ImGuiKey_Enter) && !io.KeyShift && folder.cursor()) return Wish::open;
    return read_action_keys(surface);
}

void draw_nothing_here(const OpenFolder& folder) {
    if (!folder.is_listed()) {
        empty_state("Reading the folder…", "");
    } else if (!folder.error().empty()) {
        empty_state("This folder can't be read", folder.error());
    } else if (folder.unfiltered_size() > 0) {
        empty_state("No matches", "No name in this folder holds “" + folder.filter() + "”.");
    } else {
        empty_state("This folder is empty", "Files appear here as they are saved.");
    }
}

}  // namespace

std::string draw_picture_of(const std::string& file, const Entry& entry, ImVec2 corner, float side,
                            Thumbnails& thumbnails) {
    const ImVec2 centre = corner + ImVec2(side, side) / 2;
    Thumbnail thumbnail;
    if (!entry.is_folder() && entry.kind != AssetKind::other) {
        const int pixels = static_cast<int>(side * ImGui::GetIO().DisplayFramebufferScale.x);
        thumbnail = thumbnails.get(file, entry.stamp, pixels);
    }
    if (thumbnail.image.texture) {
        draw_thumbnail(thumbnail.image, entry.kind, corner, side);
    } else if (entry.is_folder()) {
        draw_folder_icon(entry.is_output, centre, side * 0.72F);
    } else {
        const bool failed = !thumbnail.error.empty();
        ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(side, side), palette().well);
        draw_icon(failed ? Icon::warning : icon_of(entry.kind), centre, side * 0.36F,
                  failed ? palette().danger : mix(palette().well, palette().muted, 0.7F));
        if (failed) mark("Unreadable", corner, corner + ImVec2(side, side));
    }
    return thumbnail.error;
}

ImU32 folder_colour() { return mix(mix(palette().accent, palette().muted, 0.3F), palette().pane, 0.25F); }

void draw_folder_icon(bool is_output, ImVec2 centre, float size) {
    draw_icon(Icon::folder, centre, size, is_output ? mix(palette().muted, palette().pane, 0.3F) : folder_colour());
    if (!is_output) return;
    const ImVec2 middle = centre + ImVec2(0, size * 0.06F);
    const float step = size * 0.09F;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(middle + ImVec2(-2.4F, -0.6F) * step, middle + ImVec2(0.4F, 0.6F) * step, palette().pane);
    list.AddTriangleFilled(middle + ImVec2(0, -1.9F) * step, middle + ImVec2(2.4F, 0) * step,
                           middle + ImVec2(0, 1.9F) * step, palette().pane);
    mark("Output folder", centre - ImVec2(size, size) / 2, centre + ImVec2(size, size) / 2);
}

Wish read_action_keys(const Surface& surface) {
    if (surface.pressed(ImGuiKey_Enter) && ImGui::GetIO().KeyShift) return Wish::open_outside;
    if (surface.pressed_unless_taken(ImGuiKey_F2)) return Wish::rename;
    if (surface.pressed_unless_taken(ImGuiKey_Delete)) return Wish::remove;
    return surface.wants_menu() ? Wish::menu : Wish::none;
}

const char* name_of(SortKey key) {
    constexpr const char* names[] = {"Name", "Type", "Size", "Pixels", "GPU", "Modified"};
    return names[static_cast<std::size_t>(key)];
}

Wish draw_files(OpenFolder& folder, Thumbnails& thumbnails, AssetLayout& layout, FileViewOptions options) {
    const auto columns =
        lay_out_columns(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize, folder.order().key);
    if (layout.as_list && folder.size() > 0) draw_header(folder, columns);
    layout.thumbnail_size = std::clamp(layout.thumbnail_size, smallest_thumbnail, largest_thumbnail);
    // A low pane gets smaller thumbnails, so that a whole row shows with its names.
    const float fitting = std::floor((ImGui::GetContentRegionAvail().y / em() - 2.7F) * 2) / 2;
    const float side = em(std::clamp(fitting, 2.5F, layout.thumbnail_size));
    const Cells cells("Files", folder.size(),
                      layout.as_list ? ImVec2(0, em(1.5F)) : ImVec2(side + em(0.8F), side + em(2.7F)),
                      options.take_focus);
    if (const auto row = folder.take_row_to_show()) cells.scroll_to(*row);
    if (options.show_cursor_row) cells.scroll_to(folder.cursor().value_or(0));
    const Wish clicked = read_pointer(folder, cells);
    const Wish typed = read_keys(folder, cells);
    folder.measure_rows(cells.first(), layout.as_list ? cells.end() : cells.first());

    std::string tip;
    for (std::size_t row = cells.first(); row < cells.end(); ++row) {
        const Entry& entry = folder.at(row);
        const ImRect cell(cells.corner(row), cells.corner(row) + cells.cell_size());
        draw_highlight(folder, cells, row, cell);
        {
            const Group group(entry.name, row);
            std::string about = layout.as_list ? draw_row(folder, row, cell.Min, columns)
                                               : draw_tile(folder, entry, cell, side, thumbnails);
            if (entry.is_output) about += (about.empty() ? "" : "\n") + std::string(about_outputs);
            if (cells.hovered() == row) tip = std::move(about);
        }
        mark(entry.name, cell.Min, cell.Max);
    }
    tooltip(tip);
    if (folder.size() == 0) draw_nothing_here(folder);
    if (folder.cursor()) cells.place_menus_at(*folder.cursor());
    return clicked != Wish::none ? clicked : typed;
}

}  // namespace tw::ui::browser
