#include <tickwork/assets/dds.hpp>

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include <tickwork/base/file.hpp>

namespace tw {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using File = std::vector<std::uint8_t>;

/// Offsets in the file.
enum Field { height = 12, width = 16, levels = 28, format_code = 84, dxgi = 128, shape = 136, array_size = 140 };

File dds_file(Codec codec, bool srgb = false) {
    std::minstd_rand random(3);
    Dds dds{.srgb = srgb};
    for (const ImageSize size : {ImageSize{12, 4}, {6, 2}, {3, 1}, {1, 1}}) {
        for (std::uint8_t& byte : dds.levels.emplace_back(codec, size).bytes()) byte = random() >> 8;
    }
    MemorySink sink;
    Work work;
    write_dds(dds, sink, work);
    return sink.bytes();
}

File with(File file, Field field, std::uint32_t value) {
    std::memcpy(&file[field], &value, sizeof value);
    return file;
}

Dds read(const File& file) {
    Work work;
    return read_dds(file, "wall.dds", work);
}

void expect_refused(const File& file, const std::string& cause) {
    EXPECT_THAT([&] { read(file); }, ThrowsMessage<FileError>(AllOf(HasSubstr("wall.dds"), HasSubstr(cause))));
}

constexpr std::array codecs{Codec::bc1, Codec::bc3,   Codec::bc4, Codec::bc5,
                            Codec::bc7, Codec::rgba8, Codec::r16, Codec::rgba16};

TEST(Dds, ReadsBackWhatItWrote) {
    for (const Codec codec : codecs) {
        const bool srgb = codec != Codec::bc4 && codec != Codec::bc5 && codec != Codec::r16 && codec != Codec::rgba16;
        const File file = dds_file(codec, srgb);
        const Dds dds = read(file);
        ASSERT_EQ(dds.levels.size(), 4U);
        EXPECT_EQ(dds.levels[2].size(), (ImageSize{3, 1}));
        EXPECT_EQ(dds.levels[2].codec(), codec);
        EXPECT_EQ(dds.srgb, srgb);
        MemorySink again;
        Work work;
        write_dds(dds, again, work);
        EXPECT_EQ(again.bytes(), file);
    }
}

TEST(Dds, ReadsAnOlderHeader) {
    File file = dds_file(Codec::bc5);
    file.erase(file.begin() + 128, file.begin() + 148);
    std::memcpy(&file[format_code], "ATI2", 4);
    const Dds dds = read(with(file, levels, 0));
    ASSERT_EQ(dds.levels.size(), 1U);
    EXPECT_EQ(dds.levels[0].codec(), Codec::bc5);
    EXPECT_EQ(dds.levels[0].bytes()[0], file[128]);
}

TEST(Dds, SaysWhyAFileIsRefused) {
    const File file = dds_file(Codec::bc7);
    expect_refused({}, "not a DDS file");
    expect_refused({file.begin(), file.begin() + 130}, "ends after 130 bytes");
    expect_refused({file.begin(), file.end() - 1}, "is cut short");
    expect_refused(with(file, width, 0), "0×4");
    expect_refused(with(file, height, 40000), "32,768");
    expect_refused(with(with(file, height, 32768), width, 32768), "is cut short");
    expect_refused(with(file, levels, 5), "can't have 5 mip levels");
    expect_refused(with(file, dxgi, 95), "pixel format");
    expect_refused(with(file, shape, 4), "cube maps");
    expect_refused(with(file, array_size, 2), "arrays");
}

TEST(Dds, AMutatedFileIsDecodedOrRefused) {
    std::minstd_rand random(11);
    Work work;
    int decoded = 0;
    int refused = 0;
    for (int round = 0; round < 3000; ++round) {
        File file = dds_file(codecs[round % codecs.size()]);
        for (unsigned edits = 1 + random() % 6; edits > 0; --edits) file[random() % file.size()] = random() >> 8;
        if (round % 7 == 0) file = File(file.begin(), file.begin() + static_cast<int>(random() % file.size()));
        try {
            for (const EncodedImage& level : read(file).levels) ASSERT_EQ(decompress(level, work).size(), level.size());
            ++decoded;
        } catch (const FileError&) {
            ++refused;
        }
    }
    EXPECT_GT(decoded, 300);
    EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace tw
