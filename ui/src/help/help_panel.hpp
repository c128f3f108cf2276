#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/manual.hpp"
#include "shell/menu_entry.hpp"
#include "shell/pane.hpp"

namespace tw::ui {

/// The tabs of the Help menu: the manual, and the list of keys.
class HelpPanel {
public:
    HelpPanel(Workspace& workspace, std::function<std::vector<MenuEntry>()> list_entries)
        : workspace_(workspace), list_entries_(std::move(list_entries)) {}

    /// Opens those of its tabs that are to be shown. Call it in each frame.
    void follow(std::span<const Tab> to_show);
    [[nodiscard]] std::vector<Page> pages();

private:
    struct Place {
        std::size_t page = 0;
        std::size_t block = 0;
    };

    Task<> load();
    void draw_manual();
    void draw_toolbar();
    void draw_page();
    void draw_matches();
    void draw_keys();
    void search();
    void follow_link(const std::string& link);
    void go_to(Place place);
    [[nodiscard]] std::optional<std::size_t> page_named(std::string_view name) const;

    Workspace& workspace_;
    std::function<std::vector<MenuEntry>()> list_entries_;
    std::set<Tab> open_;
    AnyJob loading_;
    std::vector<ManualPage> manual_;
    std::string error_;
    Place place_;  ///< Its block is the first in view.
    bool is_to_scroll_ = false;
    bool is_to_focus_ = false;  ///< So that the keys scroll it.
    std::vector<Place> trail_;
    std::string query_;
    std::vector<Place> matches_;  ///< Headings.
};

}  // namespace tw::ui
