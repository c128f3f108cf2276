#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <imgui.h>

#include <tickwork/ui/theme.hpp>

namespace tw::ui {

/// A widget or a piece of text that the last frame showed.
struct Widget {
    std::string path;  ///< The names of its `Group`s and then its own, joined by '/'.
    ImVec2 min;
    ImVec2 max;
    bool enabled = true;
};

/// A Dear ImGui context with the editor's fonts and theme. It is the current context while it lives.
class Context {
public:
    Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    [[nodiscard]] static Context& current();

    /// Call it between frames.
    void set_look(Theme theme, float scale);
    [[nodiscard]] Theme theme() const { return theme_; }
    [[nodiscard]] ImFont* regular_font() const { return regular_; }
    [[nodiscard]] ImFont* bold_font() const { return bold_; }

    void begin_frame();
    /// What the frame asked for through `request_redraw`, in seconds from its start.
    [[nodiscard]] std::optional<float> redraw_after() const { return redraw_after_; }

    /// Makes each frame list its widgets, which is how tests find them.
    void record_widgets() { recording_ = true; }
    [[nodiscard]] const std::vector<Widget>& widgets() const { return widgets_; }

private:
    friend class Group;
    friend void mark(std::string_view name, ImVec2 min, ImVec2 max);
    friend void request_redraw(float seconds);

    ImGuiContext* imgui_;
    ImFont* regular_ = nullptr;
    ImFont* bold_ = nullptr;
    Theme theme_ = Theme::dark;
    std::optional<float> redraw_after_;
    bool recording_ = false;
    std::string group_path_;
    std::vector<Widget> widgets_;
};

/// The editor draws after input and after any job's step. A change that comes of neither, such as an animation,
/// asks here for a frame in `seconds`. The request holds for one frame.
/// Only what changed shape, colour or texture is painted again, so after changing the pixels of a texture that is on
/// show, call it with 0, which paints this whole frame.
void request_redraw(float seconds = 0);

/// Names the last item for tests. The widgets of widgets.hpp do this themselves.
void mark(std::string_view name);
/// Names a rectangle, if any of it is visible.
void mark(std::string_view name, ImVec2 min, ImVec2 max);

/// Scopes the widgets drawn while it lives: `name` leads their paths, and `id` keeps their ids apart.
/// It must end in the window in which it began.
class Group {
public:
    explicit Group(const char* name);
    /// For a name that is the user's text, which is never an id.
    Group(std::string_view name, std::size_t id);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();

private:
    void enter(std::string_view name);

    std::size_t outer_length_ = 0;
};

}  // namespace tw::ui
