#include <format>

#include "editor_fixture.hpp"

namespace tw::test {
namespace {

using Details = std::vector<std::pair<std::string, Value>>;

class Outcomes : public EditorTest {
protected:
    /// Two steps with one tool and one input. Only the second takes the files that fail.
    void write_twins(int failures) {
        write("in/good.txt", "one");
        for (int file = 0; file < failures; ++file) write(std::format("in/bad{}.txt", file), "bad");
        write("tickwork.toml",
              "format = 1\n[[step]]\ntool = 'shout'\ninput = 'in'\noutput = 'a'\nexclude = ['bad*']\n"
              "[[step]]\ntool = 'shout'\ninput = 'in'\noutput = 'b'\n");
        open_project();
    }
    float top_of(const std::string& name) { return user.wait_for(name).min.y; }
};

TEST_F(Outcomes, AFailureInBuildAllNamesItsStepEverywhere) {
    write_twins(1);
    menu({"Tools", "Build all"});
    user.until_shown("Toast/2 steps, 2 done, 1 failed in Shout: in (2)");
    user.until_shown("Jobs/bad0.txt/Shout: in (2): 100%s bad");
    EXPECT_TRUE(user.shows("Details/In Shout: in (2)"));
    EXPECT_TRUE(user.shows("Details/Shout: in/1 done"));
    EXPECT_EQ(logged("Shout: in (2): bad0.txt: 100%s bad"), 1);
    user.click("Details/Show results");
    EXPECT_TRUE(user.shows("Results/Failed: Shout: in (2)"));
    EXPECT_TRUE(user.shows("Results/bad0.txt/Failed"));
}

TEST_F(Outcomes, AStepThatCantRunIsNamed) {
    write_twins(0);
    write("b", "a file where the second step's folder should be");
    menu({"Tools", "Build all"});
    user.until_shown("Jobs/Build all/Shout: in (2): ");
    EXPECT_TRUE(user.shows("Toast/Shout: in (2): "));
    menu({"Tools", "Watch"});
    user.until_shown("Status/Watching: 1 step can't run");
}

TEST_F(Outcomes, TheStatusBarCountsAWatchsFailuresUntilTheyAreMended) {
    write_twins(4);
    menu({"Tools", "Watch"});
    user.until_shown("Status/Watching: 4 items failed");
    EXPECT_FALSE(user.shows("Status/Ready"));
    write("in/bad0.txt", "mended");
    user.until_shown("Status/Watching: 3 items failed");
    for (const char* name : {"in/bad1.txt", "in/bad2.txt", "in/bad3.txt"}) write(name, "mended");
    user.until_shown("Status/Ready");
    EXPECT_NE(user.find("Status/Watching"), nullptr);
}

TEST_F(Outcomes, ACheckSaysWhenItFindsNothingAndOnlyThen) {
    write("in/a.txt", "fine");
    open_project();
    menu({"Tools", "Lint…"});
    user.click("Form/Run");
    user.until_shown("Toast/1 done, no problems found");
    user.click("Details/Show results");
    EXPECT_TRUE(user.shows("Results/No problems found in 1 file"));
    write("in/b.txt", "todo");
    user.click("Details/Run again");
    user.click("Details/Show results");
    user.until_shown("in/b.txt/Warning");
    EXPECT_FALSE(user.shows("Results/No problems found"));
}

TEST_F(Outcomes, FilesSortBySizeBothWays) {
    write("in/a.txt", std::string(900, 'a'));
    write("in/b.txt", std::string(2000, 'b'));
    write("in/c.txt", std::string(30, 'c'));
    run_shout();
    user.click("Details/Show results");
    for (const std::string order : {"cab", "bac", "abc"}) {
        user.click("Results/Before");
        const auto row = [&](int place) { return top_of(std::format("Results/{}.txt/Done", order[place])); };
        user.until([&] { return row(0) < row(1) && row(1) < row(2); });
    }
}

TEST_F(Outcomes, ALowWindowHasRoomForRows) {
    for (int file = 0; file < 20; ++file) write(std::format("in/{:02}.txt", file), file < 10 ? "bad" : "good");
    write("in/other.png", "");
    run_shout();
    user.until_shown("Jobs/Shout/Failed");
    user.context().set_look(ui::Theme::dark, 2);
    user.press(ImGuiMod_Ctrl | ImGuiKey_3);
    user.frames(3);
    EXPECT_GE(std::ranges::count_if(user.context().widgets(),
                                    [](const ui::Widget& widget) { return widget.path.ends_with(".txt/Failed"); }),
              6);
    ImGui::GetIO().DisplaySize.x = 800;
    user.click("Results/View");
    user.click("View/Done 10");
    user.until_shown(".txt/Done");

    const float with_room = top_of("Tabs/Results");
    user.press(ImGuiMod_Ctrl | ImGuiKey_1);
    EXPECT_GT(top_of("Tabs/Results"), with_room + 100);
}

TEST_F(Outcomes, DetailsBecomeSentencesWithUnits) {
    const std::vector<std::pair<Details, std::string>> cases = {
        {{{"hash", "00ff"}, {"format", "PNG"}, {"gpu_bytes", 1'400'000}}, "PNG. GPU memory: 1.4 MB."},
        {{{"hash", "00ff"}, {"unchecked", true}, {"gpu_bytes", 0}}, "Its contents were not checked."},
        {{{"role", "color"},
          {"role_reason", "it was given"},
          {"codec", "bc7"},
          {"source_width", 2048},
          {"source_height", 2048},
          {"width", 1024},
          {"height", 1024},
          {"levels", 11},
          {"srgb", true}},
         "1024×1024 px, from 2048×2048 px, BC7 in sRGB, 11 mip levels. Taken as colour: it was given."},
        {{{"gain_db", -3.5}, {"rate", 44100}, {"channels", 2}, {"frames", 88200}, {"loops", 1}},
         "2.0 s of stereo at 44.1 kHz, with a loop. Gain: -3.5 dB."},
        {{{"vertices_before", 3000}, {"vertices_after", 1200}, {"triangles_before", 9}, {"triangles_after", 9}},
         "Triangles stayed at 9. Vertices went from 3,000 to 1,200."},
        {{{"word_count", 12000},
          {"saved_bytes", 4200},
          {"is-tiled", false},
          {"width", 3},
          {"tags", std::vector<std::string>{"a", "b"}}},
         "Word count: 12,000. Saved: 4.2 kB. Is tiled: no. Width: 3. Tags: a, b."}};
    tools.add(
        ToolOf<>({.name = "tell", .menu = "Tell", .help = "Tells."}).each([&](Item& item, const NoOptions&) -> Task<> {
            for (const auto& [name, value] : cases.at(std::stoul(item.input().stem())).first) item.detail(name, value);
            co_return;
        }));
    for (std::size_t file = 0; file < cases.size(); ++file) write(std::format("in/{}.txt", file), "");
    open_project();
    menu({"Tools", "Tell…"});
    user.click("Form/Run");
    user.click("Details/Show results");
    for (std::size_t file = 0; file < cases.size(); ++file)
        EXPECT_NE(user.find(std::format("{}.txt/{}", file, cases[file].second)), nullptr) << user.screen();
}

}  // namespace
}  // namespace tw::test
