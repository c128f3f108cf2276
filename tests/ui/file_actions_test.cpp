#include <set>

#include <tickwork/tool/command_context.hpp>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

class FileActionsTest : public EditorTest {
protected:
    FileActionsTest() {
        for (const char* name : {"a.txt", "a.txt.meta", "a.txt.import", "b.txt", "b.txt.uid", "c.txt", "in/d.txt",
                                 "in/d.txt.meta", "in.meta"}) {
            write(name, name);
        }
        at_first = names();
        open_project();
    }

    [[nodiscard]] Names names() const {
        Names found;
        for (const auto& entry : fs::recursive_directory_iterator(project)) {
            const std::string name = entry.path().lexically_relative(project).string();
            if (entry.is_regular_file() && name.find(".tickwork") == std::string::npos) found.insert(name);
        }
        return found;
    }
    void until_selected(const std::string& name) {
        user.until([&] { return shell->selection() == std::vector{project / name}; });
    }
    void begin_rename() {
        user.press(ImGuiKey_F2);
        user.wait_for("Rename/New name");
        user.frames(3);
    }
    void undo(const std::string& title) {
        menu({"Edit", "Undo " + title});
        user.until_shown("Undo " + title + " is done");
        EXPECT_EQ(names(), at_first);
    }

    Names at_first;
};

TEST_F(FileActionsTest, ARenameKeepsTheExtensionTakesSideFilesAlongAndIsUndone) {
    user.click("Assets/a.txt");
    begin_rename();
    user.type("z ##1");
    user.press(ImGuiKey_Enter);
    until_selected("z ##1.txt");
    EXPECT_EQ(names(), (Names{"z ##1.txt", "z ##1.txt.meta", "z ##1.txt.import", "b.txt", "b.txt.uid", "c.txt",
                              "in/d.txt", "in/d.txt.meta", "in.meta"}));
    EXPECT_EQ(read("z ##1.txt.import"), "a.txt.import");
    undo("Rename a.txt to z ##1.txt");
}

TEST_F(FileActionsTest, ANameThatWontDoIsRefusedAsItIsTyped) {
    user.click("Assets/a.txt");
    begin_rename();
    for (const auto& [name, cause] : {std::pair{"B.TXT", "already has b.txt"}, std::pair{"../a.txt", "can't hold"},
                                      std::pair{".a.txt", "would be hidden"}, std::pair{"a.", "end with a dot"},
                                      std::pair{"Aux.txt", "Windows can't open"}}) {
        user.fill("Rename/New name", name);
        user.until_shown(cause);
        user.press(ImGuiKey_Enter);
        user.wait_for("Rename/Cancel");
        EXPECT_FALSE(user.find("Rename/Rename")->enabled);
    }
    user.fill("Rename/New name", "A.txt");
    user.click("Rename/Rename");
    until_selected("A.txt");
}

TEST_F(FileActionsTest, ARenameThatASideFileBlocksChangesNothing) {
    write("z.txt.meta", "another's");
    at_first = names();
    user.click("Assets/a.txt");
    begin_rename();
    user.type("z");
    user.press(ImGuiKey_Enter);
    user.until([&] { return logged("z.txt.meta: already exists") > 0; });
    EXPECT_EQ(names(), at_first);
}

TEST_F(FileActionsTest, DeleteAsksThenTakesTheWholeSelectionAndIsUndone) {
    user.click("Assets/in");
    user.click("Assets/a.txt", ImGuiMod_Ctrl);
    user.press(ImGuiKey_F2);
    EXPECT_FALSE(user.shows("Rename/"));
    user.press(ImGuiKey_Delete);
    user.until_shown("A folder goes with all that it holds");
    user.press(ImGuiKey_Escape);
    user.until([&] { return !user.shows("Delete/"); });
    EXPECT_EQ(names(), at_first);

    user.press(ImGuiKey_Delete);
    user.wait_for("Delete/Cancel");
    user.frames(2);
    user.press(ImGuiKey_Enter);
    until_selected("b.txt");
    EXPECT_EQ(names(), (Names{"b.txt", "b.txt.uid", "c.txt"}));
    undo("Delete 2 items");
    EXPECT_EQ(read("in/d.txt"), "in/d.txt");
}

TEST_F(FileActionsTest, InTheTreeTheyWorkOnTheOpenFolderButNeverOnTheProject) {
    user.right_click("Tree/game");
    user.wait_for("Menu/Copy path");
    EXPECT_FALSE(user.find("Menu/Delete…")->enabled);
    user.press(ImGuiKey_Escape);

    user.right_click("Tree/in");
    user.click("Menu/Rename…");
    user.fill("Rename/New name", "art");
    user.click("Rename/Rename");
    user.until_shown("Path/art");
    user.wait_for("Assets/d.txt");
    EXPECT_THAT(names(), testing::IsSupersetOf({"art/d.txt", "art.meta"}));

    user.right_click("Tree/art");
    user.click("Menu/Delete…");
    user.click("Delete/Delete");
    user.wait_for("Assets/a.txt");
    EXPECT_FALSE(fs::exists(project / "art") || fs::exists(project / "art.meta"));
}

TEST_F(FileActionsTest, WithNothingSelectedDeleteDoesNothing) {
    user.double_click("Assets/in");
    user.click("Assets/d.txt");
    user.press(ImGuiKey_Escape);
    user.press(ImGuiKey_Delete);
    user.frames(3);
    EXPECT_FALSE(user.shows("Delete/"));
}

TEST_F(FileActionsTest, ACommandWhoseShortcutIsF2KeepsIt) {
    Commands commands;
    int runs = 0;
    commands.add(CommandOf({.name = "mine", .menu = "Mine", .shortcut = "F2"}).run([&](CommandContext&) -> Task<> {
        ++runs;
        co_return;
    }));
    launch([&](ui::ShellOptions& options) { options.commands = &commands; });
    open_project();
    user.click("Assets/a.txt");
    user.press(ImGuiKey_F2);
    user.until([&] { return runs == 1; });
    EXPECT_FALSE(user.shows("Rename/"));
    shell.reset();
}

TEST_F(FileActionsTest, AFileOpensInItsOwnProgram) {
    user.click("Assets/a.txt");
    user.press(ImGuiMod_Shift | ImGuiKey_Enter);
    user.right_click("Assets/b.txt");
    user.click("Menu/Open in its own program");
    user.until([&] { return opened_outside.size() == 2; });
    EXPECT_THAT(opened_outside, testing::ElementsAre(project / "a.txt", project / "b.txt"));
}

TEST_F(FileActionsTest, HeldKeysOpenAFileOnce) {
    user.click("Assets/a.txt");
    for (const bool down : {true, false}) {
        for (const ImGuiKey key : {ImGuiMod_Shift, ImGuiKey_Enter}) ImGui::GetIO().AddKeyEvent(key, down);
        user.frames(60);
    }
    EXPECT_THAT(opened_outside, testing::ElementsAre(project / "a.txt"));
}

TEST_F(FileActionsTest, SideFilesGoAlongInAnyLetterCase) {
    write("c.txt.META", "id");
    user.click("Assets/c.txt");
    begin_rename();
    user.type("z");
    user.press(ImGuiKey_Enter);
    until_selected("z.txt");
    EXPECT_EQ(read("z.txt.META"), "id");
    EXPECT_FALSE(exists(project / "c.txt.META"));
}

TEST_F(FileActionsTest, OutputsAreMarkedAndThePalettePutsThemAfterTheirSources) {
    write("in/zebra.txt", "z");
    fill_form();
    user.fill("Form/output", "built");
    user.click("Form/Run");
    user.until([&] { return fs::exists(project / "built/zebra.txt") && user.shows("is done"); });
    user.click("View options");
    user.click("Refresh");
    user.wait_for("Assets/built/Output folder");
    user.wait_for("Tree/Output folder");
    EXPECT_FALSE(user.shows("Assets/in/Output folder"));

    user.press(ImGuiMod_Ctrl | ImGuiKey_P);
    user.wait_for("Palette/Query");
    user.frames(2);
    user.type("zebra");
    user.until_shown("built  ·  output");
    user.press(ImGuiKey_Enter);
    until_selected("in/zebra.txt");

    user.right_click("Tree/built");
    user.until_shown("in an output folder");
    user.click("Menu/Delete…");
    user.click("Delete/Delete");
    user.until([&] { return logged("is an output folder") > 0; });
    EXPECT_EQ(read("built/zebra.txt"), "Z!");
}

}  // namespace
}  // namespace tw::test
