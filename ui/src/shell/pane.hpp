#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include <imgui.h>

#include "model/workspace.hpp"

namespace tw::ui {

/// One tab of a pane.
struct Page {
    Tab tab = Tab::assets;
    std::string title;
    std::function<void()> draw;
    bool padded = true;
    /// Buttons at the right of the tab strip while this page is in front.
    std::function<void()> draw_actions;
    /// If set, the tab has a button that calls it.
    std::function<void()> close;
};

/// A tile of the window: a strip of tabs over the page that is in front.
class Pane {
public:
    explicit Pane(const char* name) : name_(name) {}

    /// The last of `to_show` that is among `pages` comes to the front, and `to_focus` gets the keyboard.
    /// Returns the tab that was asked for in this frame, by that or by a click.
    std::optional<Tab> draw(ImVec2 min, ImVec2 max, std::span<const Page> pages, std::span<const Tab> to_show,
                            std::optional<Tab> to_focus);
    [[nodiscard]] Tab front() const { return front_; }

private:
    void draw_strip(std::span<const Page> pages, const Page& front);

    const char* name_;
    Tab front_ = Tab::assets;
    std::optional<Tab> asked_for_;
    float actions_width_ = 0;
    bool closing_ = false;
};

}  // namespace tw::ui
