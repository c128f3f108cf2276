#include <gmock/gmock.h>

#include <sched.h>

#include <thread>

#include <tickwork/platform/folder_lock.hpp>
#include <tickwork/platform/machine.hpp>
#include <tickwork/platform/process.hpp>
#include <tickwork/platform/whole_file.hpp>

#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;

TEST(FolderLock, CoversTheFolderAndThoseAboveAndBelowButNotBeside) {
    const TempFolder folder;
    for (const char* name : {"out/ui/icons", "out/fx"}) fs::create_directories(folder / name);
    auto lock = FolderLock::try_take(folder / "out/ui");
    ASSERT_TRUE(lock);
    for (const char* name : {"out", "out/ui", "out/ui/icons"})
        EXPECT_FALSE(FolderLock::try_take(folder / name)) << name;
    EXPECT_TRUE(FolderLock::try_take(folder / "out/fx"));
    lock.reset();
    EXPECT_TRUE(FolderLock::try_take(folder / "out"));
}

TEST(RealPath, FollowsLinksEvenToWhatIsMissing) {
    const TempFolder folder;
    const fs::path root = fs::canonical(folder.path());
    fs::create_directory_symlink("later/on", root / "broken");
    fs::create_symlink("missing/../sly", root / "sly");
    fs::create_symlink("loop", root / "loop");
    EXPECT_EQ(real_path(root / "broken/./a/"), root / "later/on/a");
    EXPECT_EQ(real_path(root / "sly"), root / "sly");
    EXPECT_THROW(std::ignore = real_path(root / "loop"), FileError);
}

TEST(Machine, TheCoresAreThoseThatTheThreadMayUse) {
    std::jthread([] {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
        EXPECT_EQ(usable_cores(), 1);
    }).join();
}

TEST(Process, AProgramGetsItsFolderAndNoneOfOurFiles) {
    const TempFolder folder;
    const CFile open(std::fopen(folder.write("secret", "x").c_str(), "rb"), std::fclose);
    const ProcessResult result = run_program({{"sh", "-c", "ls; ls -l /proc/$$/fd/ >&2; exit 3"}, folder.path()}, {});
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.output, testing::StartsWith("secret\n"));
    EXPECT_THAT(result.output, testing::Not(testing::HasSubstr("/secret")));
}

TEST(Process, AFileThatCannotRunIsNamedWithTheCause) {
    const TempFolder folder;
    folder.write("plain", "x");
    const auto start = [&] { return run_program({{"./plain"}, folder.path()}, {}); };
    EXPECT_THAT(start,
                testing::ThrowsMessage<FileError>(testing::StrEq("./plain: can't be started: Permission denied")));
}

TEST(WholeFile, AWriteThatFailsLeavesTheOldFileAndNoLitter) {
    const TempFolder folder;
    write_whole_file(folder / "new/file", "old");
    const auto half = [](Sink& sink) {
        sink.write("half");
        throw std::runtime_error("stop");
    };
    EXPECT_THROW(write_whole_file(folder / "new/file", half), std::runtime_error);
    EXPECT_EQ(folder.read("new/file"), "old");
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder / "new")), 1);
}

}  // namespace
}  // namespace tw::test
