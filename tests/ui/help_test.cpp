#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using Help = EditorTest;
using Menus = EditorTest;

TEST_F(Help, TheManualFollowsLinksGoesBackAndIsSearched) {
    menu({"Help", "Manual"});
    user.until_shown("Manual/Drag the lines between the panes to resize them. View has the themes");
    user.click("Manual/review");
    user.until_shown("Manual/Running one");
    EXPECT_FALSE(user.shows("Drag the lines"));
    user.click("Manual/Back");
    user.until_shown("Drag the lines");

    user.fill("Search the manual", "PSNR report");
    user.click("Match/cook-textures: The report");
    user.until_shown("Manual/source_width, source_height");
    EXPECT_FALSE(user.shows("`"));
}

TEST_F(Menus, AToolThatComesWhileItsMenuIsOpenMovesNoOtherEntry) {
    menu({"Tools"});
    user.frames(2);
    const float before = user.wait_for("Menu/Text").min.y;
    tools.add(
        ToolOf<>({.name = "late", .menu = "Aardvark/Late"}).each([](Item&, const NoOptions&) -> Task<> { co_return; }));
    user.frames(2);
    EXPECT_EQ(user.wait_for("Menu/Text").min.y, before);
    EXPECT_GT(user.wait_for("Menu/Aardvark").min.y, before);
    user.press(ImGuiKey_Escape);
    user.click("Status/Ready");
    menu({"Tools"});
    user.frames(2);
    EXPECT_EQ(user.wait_for("Menu/Aardvark").min.y, before);
}

TEST_F(Help, TheKeysAreThoseOfTheMenusTheCommandsAndThePanes) {
    Commands commands;
    commands.add(CommandOf({.name = "tidy", .menu = "Tidy up", .help = "Tidies.", .shortcut = "Ctrl+Shift+M"})
                     .run([](CommandContext&) -> Task<> { co_return; }));
    launch([&](ui::ShellOptions& options) { options.commands = &commands; });
    ImGui::GetIO().DisplaySize.y = 5000;
    menu({"Help", "Keys"});
    user.until_shown("Keys/Go up/Backspace, Alt+Up");
    for (const char* row : {"Tidy up/Ctrl+Shift+M", "Build all/Ctrl+B", "Run the open form/Ctrl+Enter"})
        EXPECT_NE(user.find(row), nullptr) << row;
    shell.reset();
}

}  // namespace
}  // namespace tw::test
