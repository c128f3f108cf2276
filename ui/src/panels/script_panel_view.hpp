#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <tickwork/ui/asset_browser.hpp>

#include "model/workspace.hpp"

namespace tw::ui {

/// A script's panel. It draws the widgets of the function's last call, and calls it again after an input, so a slow
/// function only makes it late.
class ScriptPanelView {
public:
    ScriptPanelView(Workspace& workspace, AssetBrowser& assets) : workspace_(workspace), assets_(assets) {}
    ScriptPanelView(const ScriptPanelView&) = delete;
    ScriptPanelView& operator=(const ScriptPanelView&) = delete;
    ~ScriptPanelView();

    /// `panel` is its latest version.
    void draw(const std::shared_ptr<ScriptPanel>& panel);
    void refresh() { is_due_ = true; }

private:
    void follow(const std::shared_ptr<ScriptPanel>& panel);
    Task<> call(std::shared_ptr<ScriptPanel> panel);
    void draw_trouble();
    void draw_widget(ScriptWidget& widget, bool is_last);
    void draw_table(const ScriptWidget& widget, bool is_last);
    void set(ScriptWidget& widget, std::string value);
    void click(const ScriptWidget& widget, std::string value = {});

    Workspace& workspace_;
    AssetBrowser& assets_;
    std::shared_ptr<ScriptPanel> panel_;
    std::optional<Held<std::vector<ScriptWidget>>> widgets_;
    WidgetInputs unsent_;
    std::deque<WidgetInputs::value_type> clicks_;  ///< Each gets a call of its own.
    WidgetInputs set_by_user_;                     ///< A new process gets these.
    bool is_due_ = true;
    bool has_process_ = false;
    bool uses_selection_ = false;
    std::tuple<std::filesystem::path, std::size_t, std::filesystem::path> selection_;
    std::size_t jobs_ended_ = 0;
    std::string error_;
    std::vector<StackFrame> error_stack_;
    AnyJob job_;
};

}  // namespace tw::ui
