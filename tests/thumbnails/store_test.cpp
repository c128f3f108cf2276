#include <sys/resource.h>

#include <csignal>
#include <thread>

#include <gmock/gmock.h>

#include "preview/thumbnail_store.hpp"
#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

/// Each thumbnail takes one block of 4,096 bytes, so this is room for 64.
constexpr std::uint64_t limit = 64 * 4096;

StoredThumbnail thumbnail_of(std::uint8_t shade) {
    StoredThumbnail thumbnail{Image(20, 10, 4), {.evidence = {UINT64_MAX, 7}}};
    std::ranges::fill(thumbnail.image.bytes(), shade);
    thumbnail.basis.files = {{"/art/a \"b\"\\\n\xff.png", {FileKind::file, {1, UINT64_MAX, -3, 4}}}, {"/art/gone", {}}};
    return thumbnail;
}

class Store : public testing::Test {
protected:
    /// The shade of the thumbnail with this key, or -1 if there is none.
    int shade_at(std::uint64_t key) {
        const auto found = store.read({key}, work);
        return found ? found->image.bytes().back() : -1;
    }
    [[nodiscard]] std::vector<fs::path> files() const {
        return {fs::directory_iterator(folder / "cache"), fs::directory_iterator()};
    }

    TempFolder folder;
    Work work;
    ThumbnailStore store{folder / "cache", limit};
};

TEST_F(Store, AnotherStoreReadsBackAllThatWasWrittenAndOnlyThisUserCan) {
    store.write({1}, thumbnail_of('\n'), work);
    store.write({2}, {Image(), thumbnail_of(0).basis}, work);
    const ThumbnailStore other(folder / "cache", limit);
    const StoredThumbnail found = other.read({1}, work).value_or(StoredThumbnail());
    EXPECT_EQ(found.basis, thumbnail_of(0).basis);
    EXPECT_EQ(found.image.size(), (ImageSize{20, 10}));
    EXPECT_EQ(std::ranges::count(found.image.bytes(), '\n'), 800);
    EXPECT_EQ(other.read({2}, work).value_or(thumbnail_of(0)).image.width(), 0);
    EXPECT_FALSE(other.read({3}, work));
    EXPECT_EQ(fs::status(folder / "cache").permissions(), fs::perms::owner_all);
}

TEST_F(Store, AnyDamageIsAMissAndIsMendedByTheNextWrite) {
    store.write({1}, thumbnail_of(5), work);
    const fs::path file = files().at(0).lexically_relative(folder.path());
    const std::string whole = folder.read(file);
    for (std::size_t at = 0; at < whole.size(); at += at < 200 ? 1 : 50) {
        std::string changed = whole;
        changed[at] ^= 3;
        for (const std::string& damaged : {changed, whole.substr(0, at)}) {
            folder.write(file, damaged);
            ASSERT_EQ(shade_at(1), -1) << "at " << at;
        }
    }
    store.write({1}, thumbnail_of(6), work);
    EXPECT_EQ(shade_at(1), 6);
}

TEST_F(Store, TheLeastRecentlyUsedMakeWayAndOtherFilesStay) {
    folder.write("cache/notes.txt", "mine");
    for (std::uint64_t key = 0; key < 200; ++key) {
        store.write({key}, thumbnail_of(key), work);
        ASSERT_EQ(shade_at(0), 0);
        ASSERT_LE(files().size(), 64 + 1);
    }
    EXPECT_EQ(shade_at(1), -1);
    for (int key = 150; key < 200; ++key) EXPECT_EQ(shade_at(key), key);
    EXPECT_EQ(folder.read("cache/notes.txt"), "mine");
}

TEST_F(Store, TwoAtOnceStayWithinTheLimitAndReadOnlyWholeThumbnails) {
    const auto use = [&] {
        ThumbnailStore own(folder / "cache", limit);
        Work own_work;
        for (std::uint64_t turn = 0; turn < 400; ++turn) {
            const std::uint8_t key = turn * 7 % 100;
            own.write({key}, thumbnail_of(key), own_work);
            const auto found = own.read({key}, own_work);
            EXPECT_TRUE(!found || std::ranges::count(found->image.bytes(), key) == 800);
        }
    };
    std::thread other(use);
    use();
    other.join();
    EXPECT_THAT(files().size(), testing::AllOf(testing::Ge(50), testing::Le(64)));
}

TEST_F(Store, ADiskThatRefusesLeavesNothingBehind) {
    folder.write("cache", "a file in the folder's place");
    store.write({1}, thumbnail_of(1), work);
    EXPECT_EQ(shade_at(1), -1);

    fs::remove(folder / "cache");
    store.write({1}, thumbnail_of(1), work);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    store.write({1}, thumbnail_of(2), work);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(shade_at(1), 1);
    EXPECT_EQ(files().size(), 1);
}

}  // namespace
}  // namespace tw::test
