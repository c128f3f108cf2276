#include <gmock/gmock.h>

#include <string>

#include <imgui_internal.h>

#include <tickwork/ui/widgets.hpp>

#include "driver.hpp"

namespace tw::test {
namespace {

TEST(Widgets, HashesInALabelAreShownAndMakeNoId) {
    Runner runner;
    std::string pressed;
    Driver driver(runner, Driver::in_window([&] {
                      for (const char* label : {"a", "a##b", "x###same", "y###same", "100%s %n"}) {
                          if (ui::button(label)) pressed += label;
                      }
                  }));
    const auto width = [&](const char* name) { return driver.wait_for(name).max.x - driver.wait_for(name).min.x; };
    EXPECT_GT(width("a##b"), width("a") + 20);
    driver.click("y###same");
    EXPECT_EQ(pressed, "y###same");
}

TEST(Widgets, ALongLineIsCutToItsWindowAndWholeInItsTooltip) {
    Runner runner;
    const std::string line = std::string(200, 'w') + "\xff\xfe";
    Driver driver(runner, Driver::in_window([&] { ui::text(line); }), {300, 400});
    EXPECT_LT(driver.wait_for(line).max.x, 291);
    driver.hover(line);
    driver.frames(60);
    EXPECT_EQ(driver.screen(), line + "\nTooltip: " + line + "\n");
}

TEST(Widgets, ATickedBoxLooksTickedUnderThePointer) {
    Runner runner;
    bool is_on = true;
    float contrast = 0;
    const auto measure = [&](const std::function<void()>& draw_box) {
        const ImVector<ImDrawVert>& points = ImGui::GetWindowDrawList()->VtxBuffer;
        const int first = points.Size;
        draw_box();
        // The ground is drawn first, and the tick last.
        const auto green = [](const ImDrawVert& point) { return ImGui::ColorConvertU32ToFloat4(point.col).y; };
        contrast = std::abs(green(points[first]) - green(points.back()));
    };
    std::function<void()> draw_box;
    Driver driver(runner, Driver::in_window([&] { measure(draw_box); }));
    for (const bool is_ours : {true, false}) {
        // A host's panel may use Dear ImGui's own.
        draw_box = [&] { is_ours ? ui::checkbox("##box", is_on) : ImGui::Checkbox("##box", &is_on); };
        for (const ui::Theme theme : {ui::Theme::dark, ui::Theme::light}) {
            driver.context().set_look(theme, 1);
            for (const float place : {16.0F, 300.0F}) {
                ImGui::GetIO().AddMousePosEvent(place, place);
                driver.frames(3);
                ASSERT_EQ(GImGui->HoveredId != 0, place < 100);
                EXPECT_GT(contrast, 0.4F) << is_ours << " " << place;
            }
        }
    }
}

}  // namespace
}  // namespace tw::test
