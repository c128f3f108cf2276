#include <gmock/gmock.h>

#include <string>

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

}  // namespace
}  // namespace tw::test
