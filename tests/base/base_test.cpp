#include <gmock/gmock.h>
#include <sys/stat.h>

#include <tickwork/base/file.hpp>
#include <tickwork/base/sink.hpp>
#include <tickwork/base/text.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::ThrowsMessage;

TEST(Work, StopsALoopBetweenTwoIndices) {
    std::stop_source source;
    Work work(source.get_token());
    std::vector<std::size_t> seen;
    const auto body = [&](std::size_t index) {
        seen.push_back(index);
        if (index == 1) source.request_stop();
    };
    EXPECT_THROW(work.for_range(5, body), Stopped);
    EXPECT_THAT(seen, ElementsAre(0, 1));
}

TEST(ReadFile, NamesTheFileAndTheCause) {
    const test::TempFolder folder;
    Work work;
    EXPECT_THAT([&] { return read_file(folder / "gone.png", work); },
                ThrowsMessage<FileError>(EndsWith("gone.png: No such file or directory")));
}

TEST(ReadFile, RefusesANamedPipe) {
    const test::TempFolder folder;
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    EXPECT_THROW((void)folder.read("pipe"), FileError);
}

TEST(MemorySink, OverwritesInPlace) {
    MemorySink sink;
    sink.write("RIFF----WAVE");
    sink.overwrite(4, to_bytes("1234"));
    EXPECT_EQ(to_text(sink.bytes()), "RIFF1234WAVE");
}

TEST(Text, ShowsNumbersAsPeopleReadThem) {
    EXPECT_EQ(with_commas(999), "999");
    EXPECT_EQ(with_commas(1234567), "1,234,567");
    EXPECT_EQ(counted(1, "file"), "1 file");
    EXPECT_EQ(size_text(812), "812 bytes");
    EXPECT_EQ(size_text(999'900), "1.0 MB");
    EXPECT_EQ(duration_text(0.031), "31 ms");
    EXPECT_EQ(duration_text(59.9), "1 min 0 s");
    EXPECT_EQ(duration_text(7800), "2 h 10 min");
}

}  // namespace
}  // namespace tw
