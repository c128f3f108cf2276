#include "browser_fixture.hpp"

namespace tw::test {
namespace {

class Texts : public BrowserTest {
protected:
    std::filesystem::path write_lines(const std::string& name, int count) {
        std::string text;
        for (int line = 1; line <= count; ++line) text += "words " + std::to_string(line) + " ##%s\n";
        return project.write(name, text);
    }
};

TEST_F(Texts, ASelectedFileShowsItsFirstLinesWithTheirNumbers) {
    write_lines("a.txt", 500);
    write_lines("b.txt", 400);
    open();
    ui.click("Assets/a.txt");
    ui.wait_for("Preview/1/words 1 ##%s");
    EXPECT_TRUE(ui.find("Preview/2/2"));
    EXPECT_TRUE(ui.shows("500 lines; UTF-8, 7.4 kB"));
    EXPECT_FALSE(ui.shows("words 100"));
    EXPECT_FALSE(ui.shows("Marked"));

    ui.click("Preview/Text");
    ui.press(ImGuiKey_End);
    ui.wait_for("500/words 500 ##%s");
    write_lines("a.txt", 600);
    ui.until_shown("600 lines");
    EXPECT_TRUE(ui.shows("words 500"));
    ui.click("Assets/b.txt");
    ui.wait_for("Preview/1/words 1 ##%s");
}

TEST_F(Texts, ALineIsOpenedInViewAndMarkedEvenInAFileThatIsNotListed) {
    write_lines("a.txt", 500);
    open();
    browser.reveal(write_lines(".hidden.txt", 500), 321);
    ui.wait_for("Viewer/321/Marked");
    EXPECT_TRUE(ui.shows("Viewer/321/words 321"));
    browser.reveal(project / "a.txt", 7);
    ui.wait_for("Viewer/7/Marked");
    ui.press(ImGuiKey_End);
    ui.until_shown("words 500");
    browser.reveal(project / "a.txt", 7);
    ui.wait_for("Viewer/7/Marked");

    ui.press(ImGuiKey_Escape);
    ui.wait_for("Preview/1/words 1 ##%s");
    EXPECT_EQ(browser.selection().file, project / "a.txt");
}

TEST_F(Texts, ALineInAFileThatIsNotTextShowsThatFileAsUsual) {
    project.write("a.png", "64 32");
    open();
    browser.reveal(project / "a.png", 3);
    ui.until_shown("Viewer/64 by 32");
}

}  // namespace
}  // namespace tw::test
