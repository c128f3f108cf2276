#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <tickwork/coro/runner.hpp>
#include <tickwork/ui/context.hpp>

namespace tw::test {

/// Runs a user interface with no display, and works it as a user would.
///
/// A widget is found by the end of its path, such as "Cancel all" or "Cook textures/Cancel". Of several, it is the
/// one drawn last. Each action first waits for its widget, and throws with a list of what is shown if none comes.
class Driver {
public:
    /// Each frame updates `runner` and then calls `draw`.
    Driver(Runner& runner, std::function<void()> draw, ImVec2 size = {1280, 800});

    /// Wraps the drawing of a single pane in a window that fills the display.
    [[nodiscard]] static std::function<void()> in_window(std::function<void()> draw);

    /// Each frame is a sixtieth of a second to Dear ImGui. More follow for as long as input waits.
    void frames(int count = 1);
    /// Draws frames until `done()`, however long workers take.
    void until(const std::function<bool()>& done);
    void until_shown(std::string_view words);

    /// Whether any widget's path holds `words`.
    [[nodiscard]] bool shows(std::string_view words) const;
    /// Null if the last frame had none.
    [[nodiscard]] const ui::Widget* find(std::string_view name) const;
    ui::Widget wait_for(std::string_view name);
    /// Every widget's path, one to a line.
    [[nodiscard]] std::string screen() const;

    void hover(std::string_view name);
    void click(std::string_view name, ImGuiKeyChord modifiers = 0);
    void right_click(std::string_view name);
    void double_click(std::string_view name);
    void drag(std::string_view name, ImVec2 by);
    /// Turns the wheel over a widget. Positive is up.
    void scroll(std::string_view name, float notches);
    void press(ImGuiKeyChord chord);
    void type(std::string_view words);
    /// Replaces what a text field holds.
    void fill(std::string_view name, std::string_view words);

    [[nodiscard]] ui::Context& context() { return context_; }

private:
    void tap(ImGuiMouseButton button);
    void hold(ImGuiKeyChord modifiers, bool down);

    Runner& runner_;
    std::function<void()> draw_;
    ui::Context context_;
};

}  // namespace tw::test
