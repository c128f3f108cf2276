#include <tickwork/ui/asset_browser.hpp>

#include <tickwork/ui/widgets.hpp>

#include "assets_pane.hpp"
#include "file_finder.hpp"
#include "tool_preview.hpp"

namespace tw {

namespace browser = ui::browser;

struct AssetBrowser::Parts {
    Parts(Runner& runner, Engine& engine, const Registry& tools, Previews& previews, AssetCommands commands)
        : pane(runner, tools, previews, project, std::move(commands)),
          tool_preview(runner, engine, previews, project),
          finder(runner, project),
          classify(previews.classifier()) {}

    std::filesystem::path project;
    browser::AssetsPane pane;
    browser::ToolPreview tool_preview;
    browser::FileFinder finder;
    Previews::Classifier classify;
};

AssetBrowser::AssetBrowser(Runner& runner, Engine& engine, const Registry& tools, Previews& previews,
                           AssetCommands commands)
    : parts_(std::make_unique<Parts>(runner, engine, tools, previews, std::move(commands))) {}

AssetBrowser::~AssetBrowser() = default;

void AssetBrowser::open(const std::filesystem::path& project) {
    parts_->project = tidy(project);
    parts_->pane.show_project();
}

void AssetBrowser::reveal(const std::filesystem::path& path, std::uint64_t line) { parts_->pane.reveal(path, line); }

void AssetBrowser::compare(const std::filesystem::path& source, const std::filesystem::path& result) {
    parts_->pane.compare(source, result);
}

void AssetBrowser::focus() { parts_->pane.focus(); }

void AssetBrowser::draw() { parts_->pane.draw(); }

bool AssetBrowser::can_preview(const Tool& tool) const {
    return tool.info.is_safe_to_preview && tool.writes && !tool.plan && tool.takes("image.png");
}

void AssetBrowser::draw_tool_preview(const BatchRequest& request, float height) {
    if (can_preview(*request.tool)) parts_->tool_preview.draw(request, parts_->pane.folder().current_file(), height);
}

bool AssetBrowser::draw_thumbnail(const std::string& file, const Stamp& stamp, float side) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool pressed = ImGui::InvisibleButton("Thumbnail", {side, side}, ImGuiButtonFlags_EnableNav);
    if (!ImGui::IsItemVisible()) return pressed;
    const browser::Entry entry{.name = std::string(Name(file).leaf()), .stamp = stamp, .kind = parts_->classify(file)};
    const std::string error = browser::draw_picture_of(file, entry, corner, side, parts_->pane.thumbnails());
    ui::tooltip(error.empty() ? entry.name : entry.name + ": " + error);
    return pressed;
}

void AssetBrowser::end_frame() {
    parts_->pane.end_frame();
    parts_->tool_preview.end_frame();
    parts_->finder.end_frame();
}

bool AssetBrowser::is_viewing() const { return parts_->pane.is_viewing(); }

AssetSelection AssetBrowser::selection() const {
    const browser::OpenFolder& folder = parts_->pane.folder();
    return {folder.path(), folder.selected_count(), folder.current_file()};
}

std::vector<Name> AssetBrowser::selected_names() const { return parts_->pane.folder().selected_names(); }

void AssetBrowser::open_form_on_selection(const Tool& tool) { parts_->pane.open_form_on_selection(tool); }

const std::vector<FoundFile>& AssetBrowser::find_files(std::string_view query) { return parts_->finder.find(query); }

ui::AssetLayout& AssetBrowser::layout() { return parts_->pane.layout(); }

}  // namespace tw
