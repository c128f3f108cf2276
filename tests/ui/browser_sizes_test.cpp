#include "browser_fixture.hpp"

namespace tw::test {
namespace {

class TextureList : public BrowserTest {
protected:
    TextureList() : BrowserTest({1400, 500}) {
        project.write("a.png", "100 100");
        project.write("b.dds", "200 100");
        project.write("bad.png", "no image");
        project.write("c.png", "10 20");
        project.write("notes.txt", "");
        project.write("z/inside.png", "1 1");
    }
};

TEST_F(TextureList, ItShowsAndSortsByPixelsAndGpuMemoryWithOtherFilesLast) {
    open();
    ui.click("Show a list");
    ui.wait_for("a.png/100 × 100");
    ui.wait_for("a.png/40 kB");
    ui.click("Sort by/Pixels");
    until_files({"z", "c.png", "a.png", "b.dds", "bad.png", "notes.txt"});
    ui.click("Sort by/GPU");
    until_files({"z", "c.png", "b.dds", "a.png", "bad.png", "notes.txt"});
    ui.click("Sort by/GPU");
    until_files({"z", "a.png", "b.dds", "c.png", "bad.png", "notes.txt"});

    project.write("c.png", "1000 2000");
    until_files({"z", "c.png", "a.png", "b.dds", "bad.png", "notes.txt"});
    ui.wait_for("c.png/8.0 MB");
}

TEST_F(TextureList, AnOrderTakesInFilesThatWereNeverInView) {
    add_numbered_images(300);
    project.write("250.png", "4000 4000");
    open();
    ui.click("View options");
    ui.click("Sort by pixels");
    ui.click("View options");
    ui.click("Reversed");
    ui.until([&] { return files().size() > 2 && files()[1] == "250.png" && files()[2] == "b.dds"; });
    EXPECT_FALSE(ui.shows("reading sizes"));
}

TEST_F(TextureList, AThumbnailOnShowFollowsTheOtherFilesThatItWasMadeFrom) {
    previews.thumbnail_source = project / "z/source.txt";
    project.write("z/source.txt", "1");
    open();
    const auto times_made = [&] { return std::ranges::count(previews.record().thumbnails_made, "a.png"); };
    ui.until([&] { return times_made() == 1 && previews.record().thumbnail_checks >= 6; });
    project.write("z/source.txt", "22");
    ui.until([&] { return times_made() == 2; });

    const int checks = previews.record().thumbnail_checks;
    project.write("z/other.txt", "");
    ui.until([&] { return previews.record().thumbnail_checks >= checks + 3; });
    ui.frames(5);
    EXPECT_EQ(times_made(), 2);
}

}  // namespace
}  // namespace tw::test
