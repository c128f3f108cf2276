#include <algorithm>
#include <format>
#include <random>

#include "edit_fixture.hpp"

namespace tw::test {
namespace {

using namespace std::string_literals;
using testing::IsEmpty;

class EditText : public EditFixture {
protected:
    /// Checks what a file reads as, and returns its bytes once it has the new text.
    std::string rewritten(const std::string& bytes, const std::string& text, const std::string& new_text) {
        put("a", bytes);
        apply([&](Edit& change) {
            EXPECT_EQ(change.read_text("a"), text);
            change.write_text("a", new_text);
        });
        return get("a");
    }
};

TEST_F(EditText, LineEndsAndMarksComeBack) {
    EXPECT_EQ(rewritten("a\r\nb\r\n", "a\nb\n", "a\nx\ny\n"), "a\r\nx\r\ny\r\n");
    EXPECT_EQ(rewritten("a\rb", "a\nb", "a\nx\ny"), "a\rx\ry");
    EXPECT_EQ(rewritten("\xEF\xBB\xBFx\n", "x\n", "y\n"), "\xEF\xBB\xBFy\n");
    EXPECT_EQ(rewritten("\xEF\xBB\xBFx\n", "x\n", "\xEF\xBB\xBFy\n"), "\xEF\xBB\xBFy\n");
    EXPECT_EQ(rewritten("a\r\n", "a\n", "x\r\ny\n"), "x\r\ny\r\n");
    EXPECT_EQ(rewritten("caf\xE9\r\n", "caf\xE9\n", "caf\xE9 \xFF\n"), "caf\xE9 \xFF\r\n");
}

TEST_F(EditText, UntouchedLinesKeepTheirMixedEnds) {
    const std::string mixed = "a\r\nb\nc\rd\r\ne";
    EXPECT_EQ(rewritten(mixed, "a\nb\nc\nd\ne", "new\na\nb\nc\nd\ne"), "new\r\na\r\nb\nc\rd\r\ne");
    EXPECT_EQ(rewritten(mixed, "a\nb\nc\nd\ne", "a\nB\nc\nd\ne\n"), "a\r\nB\nc\rd\r\ne\r\n");
    EXPECT_EQ(rewritten(mixed, "a\nb\nc\nd\ne", "b\nc\ne"), "b\nc\re");
    EXPECT_EQ(rewritten("a\rb\n\n", "a\nb\n\n", "a\n\n"), "a\r\r\n");
}

TEST_F(EditText, Utf16ReadsAndWritesAsText) {
    // U+00E9 is C3 A9 in UTF-8. U+1F600 is F0 9F 98 80, and D83D DE00 in UTF-16.
    EXPECT_EQ(rewritten("\xFF\xFE\xE9\0\r\0\n\0"s, "\xC3\xA9\n", "\xF0\x9F\x98\x80\n"),
              "\xFF\xFE\x3D\xD8\0\xDE\r\0\n\0"s);
    EXPECT_EQ(rewritten("\xFE\xFF\xD8\x3D\xDE\0"s, "\xF0\x9F\x98\x80", "\xC3\xA9"), "\xFE\xFF\0\xE9"s);
    EXPECT_THAT([&] { edit.write_text("a", "\xE9"); }, fails_with("isn't valid UTF-8"));
}

TEST_F(EditText, ABinaryFileCanBeSkipped) {
    for (const std::string& bytes : {"\x89PNG\0"s, "\xFF\xFEx"s, "\xFF\xFE\0\xD8"s, std::string(99'999, 'a') + '\0'}) {
        put("image", bytes);
        Edit skipping(project, "Skip");
        EXPECT_THAT([&] { (void)skipping.read_text("image"); }, fails_with<NotText>("image: is a binary file"));
        EXPECT_THROW(skipping.write_text("image", "text"), NotText);
        put("image", "a file that was skipped may change");
        skipping.write_text("other", std::to_string(bytes.size()));
        EXPECT_NO_THROW(skipping.apply(work));
    }
}

TEST_F(EditText, TheFormatOutlastsAnEmptyText) {
    put("a", "a\r\nb\n");
    edit.write_text("a", "");
    edit.write_text("a", "a\nb\n");
    EXPECT_THAT(edit.changes(), IsEmpty());
}

std::string random_text(std::mt19937& random, const std::vector<std::string>& pieces, unsigned most) {
    std::string text;
    for (auto count = random() % most; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
}

TEST_F(EditText, AnyTextSurvivesAReadAndAWrite) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        put("a", random_text(random, {"a", "b", "\n", "\r", "\r\n", "\xEF\xBB\xBF", "\xE9"}, 16));
        Edit same(project, "Same");
        same.write_text("a", same.read_text("a"));
        ASSERT_THAT(same.changes(), IsEmpty()) << testing::PrintToString(get("a"));
        const std::string text = random_text(random, {"a", "b", "\n", "\n"}, 16);
        same.write_text("a", text);
        ASSERT_EQ(same.read_text("a"), text) << testing::PrintToString(get("a"));
    }
}

TextDiff diff_of(std::string_view before, std::string_view after) {
    Work work;
    return diff_text(to_bytes(before), to_bytes(after), work);
}

TEST(EditDiff, PrintsAsGnuDiffDoes) {
    const TextDiff diff =
        diff_of("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12", "1\ntwo\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n");
    EXPECT_EQ(unified_diff(diff, "old", "new"),
              "--- old\n+++ new\n@@ -1,5 +1,5 @@\n 1\n-2\n+two\n 3\n 4\n 5\n"
              "@@ -9,4 +9,5 @@\n 9\n 10\n 11\n-12\n\\ No newline at end of file\n+12\n+13\n");
    EXPECT_EQ(diff.added, 3);
    EXPECT_EQ(diff.removed, 2);
    EXPECT_EQ(unified_diff(diff_of("", "a\n"), "", "new"), "--- /dev/null\n+++ new\n@@ -0,0 +1 @@\n+a\n");
    EXPECT_EQ(unified_diff(diff_of("a", "a"), "old", "new"), "");
}

TEST(EditDiff, CannotSteerATerminal) {
    EXPECT_EQ(unified_diff(diff_of("\x1b[2J\t\xC2\x9B\xC2\xA9\n", ""), "a\nb", ""),
              "--- a\\x0ab\n+++ /dev/null\n@@ -1 +0,0 @@\n-\\x1b[2J\t\\x9b\xC2\xA9\n");
}

TEST(EditDiff, SaysWhyItHasNoLines) {
    EXPECT_EQ(diff_of("a\n", "a\r\n").kind, TextDiff::Kind::format_only);
    EXPECT_EQ(diff_of("a", std::string(largest_diffed_file + 1, 'a')).kind, TextDiff::Kind::too_large);
    EXPECT_EQ(unified_diff(diff_of("a", "\0"s), "a", "a"), "Binary content differs\n");
}

/// Each line here is one letter and "\n".
std::string patched(const std::string& before, const TextDiff& diff) {
    std::string after;
    std::size_t taken = 0;
    for (const DiffHunk& hunk : diff.hunks) {
        for (; taken + 1 < hunk.old_start; ++taken) after += before.substr(2 * taken, 2);
        for (const DiffLine& line : hunk.lines) {
            if (line.kind != DiffLine::Kind::added) {
                EXPECT_EQ(line.text, before.substr(2 * taken, 1));
                EXPECT_EQ(line.old_number, ++taken);
            }
            if (line.kind == DiffLine::Kind::removed) continue;
            after += line.text + "\n";
            EXPECT_EQ(line.new_number, after.size() / 2);
        }
    }
    return after + before.substr(2 * taken);
}

std::size_t longest_common_run(const std::string& left, const std::string& right) {
    std::vector<std::size_t> row(right.size() / 2 + 1);
    for (std::size_t x = 0; x < left.size(); x += 2) {
        const std::vector<std::size_t> above = row;
        for (std::size_t y = 1; y < row.size(); ++y) {
            row[y] = left[x] == right[2 * y - 2] ? above[y - 1] + 1 : std::max(above[y], row[y - 1]);
        }
    }
    return row.back();
}

TEST(EditDiff, IsRightAndShortest) {
    std::mt19937 random(2);
    for (int round = 0; round < 1000; ++round) {
        const std::string before = random_text(random, {"a\n", "b\n", "c\n", "d\n"}, 40);
        const std::string after = random_text(random, {"a\n", "b\n", "c\n", "e\n"}, 40);
        const TextDiff diff = diff_of(before, after);
        ASSERT_EQ(patched(before, diff), after);
        ASSERT_EQ(diff.removed, before.size() / 2 - longest_common_run(before, after));
    }
}

TEST(EditDiff, StaysRightPastItsSearchLimit) {
    std::mt19937 random(3);
    for (int round = 0; round < 4; ++round) {
        const std::string before = random_text(random, {"a\n", "b\n", "c\n"}, 30'000);
        const std::string after = random_text(random, {"a\n", "b\n", "c\n"}, 30'000);
        ASSERT_EQ(patched(before, diff_of(before, after)), after);
    }
}

TEST_F(EditText, EachChangeHasItsDiff) {
    for (const char* name : {"changed", "gone", "moved", "reworked"}) put(name, "old\r\n");
    edit.write_text("added", "new\n");
    edit.write_text("changed", "new\n");
    edit.remove("gone");
    edit.rename("moved", "moved2");
    edit.rename("reworked", "reworked2");
    edit.write_text("reworked2", "old\nnew\n");
    std::vector<std::string> seen;
    for (const FileChange& change : edit.changes()) {
        const TextDiff diff = edit.diff(change, work);
        seen.push_back(std::format("+{} -{}, {} to {}", diff.added, diff.removed, change.old_size, change.new_size));
    }
    EXPECT_THAT(seen, testing::ElementsAre("+1 -0, 0 to 4", "+1 -1, 5 to 5", "+0 -1, 5 to 0", "+0 -0, 5 to 5",
                                           "+1 -0, 5 to 10"));
}

}  // namespace
}  // namespace tw::test
