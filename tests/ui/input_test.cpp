#include "editor_fixture.hpp"

namespace tw::test {
namespace {

/// Queues input with no frame between its events, as a busy machine gets it.
class Bursts : public EditorTest {
protected:
    /// The modifiers are let go before the key.
    static void chord(ImGuiKeyChord keys) {
        ImGuiIO& io = ImGui::GetIO();
        for (const bool down : {true, false}) {
            for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift}) {
                if ((keys & modifier) != 0) io.AddKeyEvent(modifier, down);
            }
            io.AddKeyEvent(static_cast<ImGuiKey>(keys & ~ImGuiMod_Mask_), down);
        }
    }
    static void type(const char* words) { ImGui::GetIO().AddInputCharactersUTF8(words); }
    static void click(const ui::Widget& widget) {
        const ImVec2 centre = (widget.min + widget.max) / 2;
        ImGui::GetIO().AddMousePosEvent(centre.x, centre.y);
        for (const bool down : {true, false}) ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, down);
    }
};

TEST_F(Bursts, EveryChordCountsOnceAndInOrder) {
    chord(ImGuiMod_Ctrl | ImGuiKey_Equal);
    chord(ImGuiMod_Ctrl | ImGuiKey_0);
    for (int step = 0; step < 4; ++step) chord(ImGuiMod_Ctrl | ImGuiKey_Equal);
    chord(ImGuiMod_Ctrl | ImGuiKey_Minus);
    ImGui::GetIO().AddFocusEvent(false);
    user.frames(2);
    EXPECT_EQ(shell->settings().scale, 1.5F);
}

TEST_F(Bursts, TextWaitsForTheFieldThatAChordOpens) {
    open_project();
    chord(ImGuiMod_Ctrl | ImGuiKey_P);
    type("light theme");
    chord(ImGuiKey_Enter);
    user.frames(2);
    user.frames(2);
    EXPECT_EQ(shell->settings().theme, ui::Theme::light);
}

TEST_F(Bursts, AFormIsFilledAndRun) {
    write("in/a.txt", "one");
    fill_form();
    user.fill("Form/marks", "wrong");
    click(user.wait_for("Form/extra"));
    type("Word");
    click(*user.find("Form/marks"));
    chord(ImGuiMod_Ctrl | ImGuiKey_A);
    type("3");
    chord(ImGuiMod_Ctrl | ImGuiKey_Enter);
    user.until_shown("Jobs/Shout/Done");
    EXPECT_EQ(read("out/a.txt"), "ONE!!![Word]");
}

TEST_F(Bursts, AClickOnARowNeedsNoHoverFirst) {
    const AnyJob first = start_waiting({.name = "First"});
    const AnyJob second = start_waiting({.name = "Second"});
    click(user.wait_for("Jobs/First/First"));
    chord(ImGuiMod_Ctrl | ImGuiKey_K);
    user.frames();
    user.frames(3);
    EXPECT_EQ(first.state(), State::cancelled);
    EXPECT_EQ(second.state(), State::waiting);
}

TEST_F(Bursts, ADoubleClickOutlastsSlowFramesAndAShakyHand) {
    write("in/a.txt", "one");
    open_project();
    ui::Widget folder = user.wait_for("Assets/in");
    ImGui::GetIO().DeltaTime = 0.25F;
    click(folder);
    folder.max.x += 4;
    click(folder);
    user.frames();
    ImGui::GetIO().DeltaTime = 1.0F / 60;
    user.until_shown("Assets/a.txt");
}

TEST_F(Bursts, TwoSlowClicksAreNoDoubleClick) {
    write("in/a.txt", "one");
    open_project();
    const ui::Widget folder = user.wait_for("Assets/in");
    for (int time = 0; time < 2; ++time) {
        click(folder);
        user.frames(30);
    }
    EXPECT_EQ(shell->selection(), std::vector{project / "in"});
}

TEST_F(Bursts, AKeyThatIsLetGoAfterTheNextIsPressedDoesNotRepeat) {
    write("a.txt", "one");
    for (const char* name : {"b.txt", "c.txt", "d.txt"}) write(name, "");
    open_project();
    user.click("Assets/a.txt");
    user.frames(5);
    ImGuiIO& io = ImGui::GetIO();
    io.DeltaTime = 0.25F;
    io.AddKeyEvent(ImGuiKey_RightArrow, true);
    io.AddKeyEvent(ImGuiKey_F9, true);
    io.AddKeyEvent(ImGuiKey_RightArrow, false);
    io.AddKeyEvent(ImGuiKey_F9, false);
    user.frames();
    EXPECT_EQ(shell->selection(), std::vector{project / "b.txt"});
}

}  // namespace
}  // namespace tw::test
