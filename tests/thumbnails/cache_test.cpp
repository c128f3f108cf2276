#include <thread>

#include <gmock/gmock.h>

#include <tickwork/coro/coro.hpp>
#include <tickwork/platform/entries.hpp>

#include "preview/thumbnail_cache.hpp"
#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

/// A thumbnail here is one pixel, which holds the count of those drawn so far.
class Cache : public testing::Test {
protected:
    Cache() {
        save("art/a.png", "image");
        save("art/data/a.bin", "1");
    }

    /// Writes a file, and waits until its stamp would show another write.
    void save(const std::string& name, std::string_view content) const {
        folder.write(name, content);
        let_the_clock_tick();
    }
    void let_the_clock_tick() const {
        std::this_thread::sleep_for(std::chrono::nanoseconds(clock_tick_of(status_of(name_of(folder.path())).stamp)));
    }

    /// As after a restart, since only the folder is kept from one call to the next.
    int load(int side = 64) {
        const RoleCache role_cache;
        const auto draw = [this]() -> Task<DrawnThumbnail> {
            DrawnThumbnail drawn{Image(1, 1, 4), {folder / "art/data/a.bin", folder / "art/maps/missing.png"}};
            std::ranges::fill(drawn.image.bytes(), ++drawings);
            if (while_drawing) std::exchange(while_drawing, {})();
            co_return drawn;
        };
        const auto upload = [](const std::uint8_t* pixels, PixelSize) {
            return std::make_shared<std::uint64_t>(*pixels);
        };
        const ThumbnailRequest request{.file = folder / "art/a.png",
                                       .side = side,
                                       .roles = std::make_shared<SharedSearch>(role_cache),
                                       .draw = draw};
        const auto job = runner.start(
            "Load", load_thumbnail(std::make_shared<ThumbnailStore>(folder / ".cache"), role_cache, upload, request));
        runner.run();
        last = job.result();
        return static_cast<int>(*last.image.texture);
    }

    bool is_outdated() {
        ThumbnailCheck check;
        Work work;
        const bool outdated = last.is_outdated(check, work);
        followed = check.folders;
        return outdated;
    }

    void expect_one_redrawing() {
        const int next = drawings + 1;
        EXPECT_TRUE(is_outdated());
        EXPECT_EQ(load(), next);
        EXPECT_EQ(load(), next);
        EXPECT_FALSE(is_outdated());
    }

    TempFolder folder;
    Runner runner{{.workers = 2}};
    std::uint8_t drawings = 0;
    std::function<void()> while_drawing;
    LoadedThumbnail last;
    std::set<fs::path> followed;
};

TEST_F(Cache, ItIsDrawnOnceForEachSize) {
    EXPECT_EQ(load(), 1);
    EXPECT_EQ(load(128), 2);
    save("art/notes.txt", "no concern of its");
    EXPECT_EQ(load(), 1);
    EXPECT_FALSE(is_outdated());
    EXPECT_THAT(followed, testing::IsSupersetOf({folder / "art", folder / "art/data"}));
}

TEST_F(Cache, AChangeThatKeepsTheFilesSizeAndTimeOutdatesIt) {
    load();
    const auto time = fs::last_write_time(folder / "art/a.png");
    folder.write("art/a.png", "IMAGE");
    fs::last_write_time(folder / "art/a.png", time);
    let_the_clock_tick();
    expect_one_redrawing();
}

TEST_F(Cache, SoDoesAnotherOfItsFilesThatChangesComesOrGoes) {
    load();
    save("art/data/a.bin", "2");
    expect_one_redrawing();
    save("art/maps/missing.png", "found");
    expect_one_redrawing();
    fs::remove_all(folder / "art/data");
    let_the_clock_tick();
    expect_one_redrawing();
}

TEST_F(Cache, SoDoesNewEvidenceForItsRole) {
    load();
    save("art/wall.mtl", "newmtl wall\nnorm a.png\n");
    expect_one_redrawing();
}

TEST_F(Cache, OneWhoseFilesChangeWhileItIsDrawnIsNotKept) {
    while_drawing = [&] { save("art/data/a.bin", "2"); };
    load();
    expect_one_redrawing();
    while_drawing = [&] {
        fs::remove(folder / "art/data/a.bin");
        let_the_clock_tick();
    };
    load(32);
    EXPECT_TRUE(is_outdated());
    EXPECT_EQ(load(32), 4);
}

}  // namespace
}  // namespace tw::test
