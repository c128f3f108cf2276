#include <tickwork/ui/asset_browser.hpp>

namespace tw {

struct AssetBrowser::Parts {
    AssetCommands commands;
    std::filesystem::path project;
    AssetLayout layout;
    std::vector<std::string> found;
};

AssetBrowser::AssetBrowser(Runner&, Engine&, const Registry&, Previews&, AssetCommands commands)
    : parts_(new Parts{std::move(commands)}) {}
AssetBrowser::~AssetBrowser() = default;
void AssetBrowser::open(std::filesystem::path project) { parts_->project = std::move(project); }
void AssetBrowser::reveal(const std::filesystem::path&) {}
void AssetBrowser::compare(std::filesystem::path, std::filesystem::path) {}
void AssetBrowser::focus() {}
void AssetBrowser::draw() {}
bool AssetBrowser::can_preview(const Tool&) const { return false; }
void AssetBrowser::draw_tool_preview(const BatchRequest&, float) {}
void AssetBrowser::end_frame() {}
AssetSelection AssetBrowser::selection() const { return {.folder = parts_->project}; }
void AssetBrowser::open_form_on_selection(const Tool& tool) {
    parts_->commands.open_form({.tool = &tool, .input = parts_->project});
}
const std::vector<std::string>& AssetBrowser::find_files(std::string_view) { return parts_->found; }
AssetLayout& AssetBrowser::layout() { return parts_->layout; }

}  // namespace tw
