#include <random>

#include <gmock/gmock.h>

#include <tickwork/assets/text_file.hpp>
#include <tickwork/base/file.hpp>

#include "support/temp_folder.hpp"

namespace tw {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class TextFiles : public testing::Test {
protected:
    std::optional<TextPart> try_read(const std::string& content, std::uint64_t line = 0) {
        return read_text_part(folder.write("file", content), line, work);
    }
    TextPart read(const std::string& content, std::uint64_t line = 0) {
        return try_read(content, line).value_or(TextPart{.encoding = "not text"});
    }

    template <class Unit>
    static std::string bytes_of(const std::basic_string<Unit>& text, bool big_endian) {
        std::string bytes;
        for (const Unit unit : text) {
            for (std::size_t byte = 0; byte < sizeof unit; ++byte) {
                bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - byte : byte));
            }
        }
        return bytes;
    }

    static std::string numbered(int count) {
        std::string text;
        for (int line = 1; line <= count; ++line) text += "line " + std::to_string(line) + "\r\n";
        return text;
    }

    test::TempFolder folder;
    Work work;
};

TEST_F(TextFiles, EveryKindOfLineEndGivesTheSameLines) {
    for (const auto& [content, name] : {std::pair{"a\n\nb\n", "LF"}, std::pair{"a\r\n\r\nb", "CRLF"},
                                        std::pair{"a\r\rb\r", "CR"}, std::pair{"a\r\n\nb", "Mixed"}}) {
        const TextPart part = read(content);
        EXPECT_THAT(part.lines, ElementsAre("a", "", "b")) << name;
        EXPECT_EQ(part.line_ends, name);
        EXPECT_TRUE(part.reaches_end);
    }
    EXPECT_THAT(read("50%\r99%\n").lines, ElementsAre("50%\uFFFD99%"));
    EXPECT_EQ(read("").encoding, "UTF-8");
    EXPECT_THAT(read("").lines, testing::IsEmpty());
}

TEST_F(TextFiles, EveryEncodingGivesTheSameLetters) {
    // U+010A has a line feed's byte in it.
    const std::u16string wide = u"plain words come first\r\n\tĊé😀\n";
    const std::string narrow = "plain words come first\r\n\tĊé😀\n";
    for (const auto& [content, name] : std::vector<std::pair<std::string, std::string>>{
             {narrow, "UTF-8"},
             {"\xEF\xBB\xBF" + narrow, "UTF-8 with BOM"},
             {bytes_of(u"\uFEFF" + wide, false), "UTF-16 LE"},
             {bytes_of(u"\uFEFF" + wide, true), "UTF-16 BE"},
             {bytes_of(wide, false), "UTF-16 LE"},
             {bytes_of(wide, true) + "\1", "UTF-16 BE"},
             {bytes_of(U"\uFEFFplain words come first\r\n\tĊé😀\n"s, false), "UTF-32 LE"}}) {
        const TextPart part = read(content, 3);
        EXPECT_EQ(part.encoding, name);
        EXPECT_THAT(part.lines, ElementsAre("plain words come first", "    Ċé😀")) << name;
    }
    const TextPart old = read("caf\xE9 \xC0\xAF \xED\xA0\x80");
    EXPECT_EQ(old.encoding, "8-bit, read as Windows-1252");
    EXPECT_THAT(old.lines, ElementsAre("café À¯ í\u00A0€"));
    EXPECT_THAT(read("\x93so\x94 \x97 \x81\x9F").lines, ElementsAre("“so” — \uFFFDŸ"));
}

TEST_F(TextFiles, BinaryFilesAndLfsPointersAreNotText) {
    std::mt19937 random(1);
    std::string noise(3000, 0);
    for (char& byte : noise) byte = static_cast<char>(1 + random() % 255);
    EXPECT_FALSE(try_read(noise));
    EXPECT_FALSE(try_read("GDPC\2\0\0\0 and then words"s));
    EXPECT_FALSE(try_read("\1\0\2\0\3\0\4\0"s));
    EXPECT_FALSE(try_read("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"));
    EXPECT_THROW(std::ignore = read_text_part(folder.path(), 0, work), FileError);
}

TEST_F(TextFiles, ALongFileGivesItsFirstPartOrThePartAroundALine) {
    const std::string content = numbered(60'000);
    const TextPart first = read(content);
    EXPECT_EQ(first.first_line, 1U);
    EXPECT_EQ(first.lines.size(), most_text_lines);
    EXPECT_FALSE(first.reaches_end);

    const std::string wide = bytes_of(u"\uFEFF" + std::u16string(content.begin(), content.end()), true);
    for (const std::uint64_t line : {1, 501, 502, 43'210, 60'000}) {
        for (const TextPart& part : {read(content, line), read(wide, line)}) {
            EXPECT_EQ(part.lines.at(line - part.first_line), "line " + std::to_string(line));
        }
    }
    const TextPart last = read(content, 70'000);
    EXPECT_EQ(last.first_line + last.lines.size() - 1, 60'000U);
    EXPECT_TRUE(last.reaches_end);
}

TEST_F(TextFiles, ALongLineIsCutBetweenLettersAndHidesNoLineThatIsAskedFor) {
    std::string accents;
    for (std::size_t count = 0; count < longest_text_line; ++count) accents += "é";
    EXPECT_THAT(read(accents + "\r\n" + accents + "é\r\nend").lines, ElementsAre(accents, accents + "…", "end"));

    const std::string content = std::string(5'000'000, 'x') + "\nafter";
    EXPECT_EQ(read(content).lines.size(), 1U);
    EXPECT_FALSE(read(content).reaches_end);
    EXPECT_EQ(read(content, 2).lines.at(1), "after");
}

}  // namespace
}  // namespace tw
