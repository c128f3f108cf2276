#include <format>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/command_context.hpp>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

struct ReplaceOptions {
    std::string from = "old";
    std::string to = "new";
    fs::path header;
};

Task<> replace(CommandContext& context, const ReplaceOptions& options) {
    auto files = co_await context.selection();
    if (files.empty()) files = co_await context.files("*.txt");
    Edit& edit = context.edit("Replace ##" + options.from);
    co_await context.for_each_file(files, [&](const fs::path& file) {
        const std::string header = options.header.empty() ? "" : edit.read_text(options.header);
        edit.write_text(file, header + replace_all(edit.read_text(file), options.from, options.to));
    });
    co_await context.apply(edit);
}

class CommandsTest : public EditorTest {
protected:
    CommandsTest() {
        commands.add(CommandOf<ReplaceOptions>({.name = "replace", .menu = "Text/Replace", .extensions = {".txt"}})
                         .option("from", &ReplaceOptions::from, {})
                         .option("to", &ReplaceOptions::to, {})
                         .option("header", &ReplaceOptions::header, {})
                         .run(replace));
        add_renew("renew", "Renew", "ctrl + shift + m");
        write("a.txt", "an old text\n");
        write("b.txt", "old\n");
        start();
    }
    ~CommandsTest() override { shell.reset(); }

    void add_renew(const std::string& name, const std::string& title, const std::string& shortcut) {
        commands.add(CommandOf({.name = name, .menu = title, .shortcut = shortcut, .extensions = {".txt"}})
                         .run([this](CommandContext& context) { return replace(context, defaults); }));
    }
    void start() {
        launch([&](ui::ShellOptions& options) { options.commands = &commands; });
        open_project();
    }
    void apply_renewal() {
        menu({"Tools", "Renew"});
        user.click("Review/Apply");
        user.until_shown("2 files changed");
    }

    const ReplaceOptions defaults;
    Commands commands;
};

TEST_F(CommandsTest, OneWithNoOptionsRunsFromItsShortcutOnTheSelection) {
    user.click("Assets/b.txt");
    user.press(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_M);
    user.until_shown("Review/Diff/Added/new");
    EXPECT_FALSE(user.shows("Review/Files/a.txt"));
    user.click("Review/Discard");
    user.until_shown("1 file not changed");
    EXPECT_FALSE(user.shows("Tabs/Review"));
    EXPECT_EQ(read("b.txt"), "old\n");
}

TEST_F(CommandsTest, ItIsInThePaletteAndInTheMenuOfTheFilesThatItTakes) {
    write("c.png", "");
    user.right_click("Assets/c.png");
    user.wait_for("Menu/Copy path");
    EXPECT_FALSE(user.shows("Menu/Renew"));
    user.press(ImGuiKey_Escape);
    user.right_click("Assets/a.txt");
    user.click("Menu/Renew");
    user.until_shown("Review/Files/a.txt");

    user.press(ImGuiMod_Ctrl | ImGuiKey_P);
    user.type("text repl");
    user.press(ImGuiKey_Enter);
    user.wait_for("Form/from");
}

TEST_F(CommandsTest, AFormTakesAFileFromThePickerAndCopiesItsCommandLine) {
    write("in/header.md", "// ");
    user.click("Assets/b.txt");
    menu({"Tools", "Text", "Replace…"});
    user.fill("Form/to", "very new");
    user.click("Form/Choose a file or a folder");
    user.double_click("Picker/Folders/in");
    user.double_click("Picker/Folders/header.md");
    user.frames(3);
    user.click("Form/Copy as command line");
    EXPECT_EQ(clipboard, std::format("cd {0} && tickwork replace b.txt --to 'very new' --header {0}/in/header.md",
                                     project.string()));
    user.press(ImGuiMod_Ctrl | ImGuiKey_Enter);
    user.click("Review/Apply");
    user.until_shown("1 file changed");
    EXPECT_EQ(read("b.txt"), "// very new\n");
}

TEST_F(CommandsTest, AReviewBlocksNothingElseAndACancelClosesIt) {
    write("in/c.txt", "c");
    menu({"Tools", "Renew"});
    user.until_shown("Review/Files/a.txt");
    run_shout();
    user.until_shown("Jobs/Shout/Done");
    user.click("Question/Review");
    user.until_shown("Review/Files/a.txt");
    user.click("Jobs/Renew/Cancel");
    user.until([&] { return !user.shows("Tabs/Review"); });
    EXPECT_EQ(read("a.txt"), "an old text\n");
}

TEST_F(CommandsTest, AReviewDrawsOnlyTheFilesInViewAndFindsAnyByName) {
    for (int number = 0; number < 2000; ++number)
        write(std::format("in/{:04}.txt", number), std::format("old {}", number));
    menu({"Tools", "Renew"});
    user.until_shown("Review/2,002 modified");
    EXPECT_LT(user.context().widgets().size(), 250U);
    user.fill("Review/Filter", "1987");
    user.until_shown("Review/Diff/Added/new 1987");
}

TEST_F(CommandsTest, AChangeFarIntoALongLineIsInView) {
    write("a.txt", std::string(100'000, 'x') + " old " + std::string(100'000, 'y'));
    menu({"Tools", "Renew"});
    user.until_shown("Review/Diff/Added/…" + std::string(79, 'x') + " new y");
}

TEST_F(CommandsTest, AByteThatIsNotUtf8HidesNothingInADiff) {
    write("a.txt", "caf\xe9 old");
    menu({"Tools", "Renew"});
    user.until_shown(R"(Review/Diff/Added/caf\xe9 new)");
}

TEST_F(CommandsTest, CtrlZUndoesTheEditUnlessAFieldHasTheKeyboard) {
    apply_renewal();
    menu({"Tools", "Text", "Replace…"});
    user.fill("Form/to", "typed");
    user.press(ImGuiMod_Ctrl | ImGuiKey_Z);
    user.frames(5);
    EXPECT_FALSE(user.shows("Jobs/Undo"));
    user.click("Assets/a.txt");
    user.press(ImGuiMod_Ctrl | ImGuiKey_Z);
    user.until_shown("Undid 'Replace ##old' (2 files)");
    EXPECT_EQ(read("a.txt") + read("b.txt"), "an old text\nold\n");
}

TEST_F(CommandsTest, AnEditFromBeforeARestartIsUndoneOnAYes) {
    apply_renewal();
    start();
    menu({"Edit", "Undo Replace ##old"});
    user.until_shown("Undo 'Replace ##old' (2 files), from ");
    EXPECT_EQ(read("b.txt"), "new\n");
    user.click("Question/Yes");
    user.until_shown("Undid");
    EXPECT_EQ(read("b.txt"), "old\n");
}

TEST_F(CommandsTest, AShortcutThatIsTakenOrMisspeltIsPointedOut) {
    add_renew("second", "Second", "Ctrl+B");
    add_renew("third", "Third", "Crtl+M");
    user.frames(3);
    EXPECT_EQ(logged("Renew has"), 0);
    EXPECT_EQ(logged("Second has no shortcut: Ctrl+B belongs to Build all"), 1);
    EXPECT_EQ(logged("'Crtl+M' is no shortcut"), 1);
}

TEST_F(CommandsTest, APanelMovesBesideAssetsAndStaysThere) {
    const auto with_panel = [](ui::ShellOptions& options) {
        options.panels.push_back(
            {"Mine",
             [] { ui::mark("Inside", ImGui::GetCursorScreenPos(), ImGui::GetCursorScreenPos() + ImVec2(9, 9)); }});
    };
    launch(with_panel);
    open_project();
    user.click("Tabs/Mine");
    EXPECT_FALSE(user.shows("Assets/a.txt"));
    user.click("Show beside Assets");
    launch(with_panel);
    open_project();
    user.wait_for("Assets/a.txt");
    EXPECT_TRUE(user.shows("Mine/Inside"));
}

}  // namespace
}  // namespace tw::test
