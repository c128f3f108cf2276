#include "trace.hpp"

#include <gmock/gmock.h>

#include <string>

#include "support/temp_folder.hpp"

namespace tw::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string text_of(const Trace& trace) {
    const TempFolder folder;
    trace.write(folder / "trace.json");
    return folder.read("trace.json");
}

std::size_t count_of(std::string_view word, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) ++count;
    return count;
}

void add_steps(Trace& trace, std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
        trace.add(Trace::Kind::step, {}, "<" + std::to_string(index) + ">");
    }
}

TEST(Trace, KeepsOnlyTheLatestSpansOfEachKindAndCountsTheRest) {
    Trace trace(5000);
    trace.frame({});
    add_steps(trace, 0, 100'000);
    const std::string text = text_of(trace);
    const std::size_t kept = count_of(R"("cat":"step")", text);
    EXPECT_GE(kept, 5000);
    EXPECT_LT(kept, 10'000);
    EXPECT_EQ(count_of("<95000>", text) + count_of("<99999>", text), 2);
    EXPECT_EQ(count_of(R"("dropped":)" + std::to_string(100'000 - kept) + ",", text), 1);
    EXPECT_EQ(count_of(R"("cat":"frame")", text), 1);
}

TEST(Trace, CutsLongNamesAndStatuses) {
    Trace trace;
    trace.add(Trace::Kind::step, {}, std::string(100'000, 'n'), std::string(100'000, 's'));
    add_steps(trace, 0, 1);
    const std::string text = text_of(trace);
    EXPECT_LT(text.size(), 3000);
    EXPECT_THAT(text, HasSubstr(R"("name":"<0>")"));
}

TEST(Trace, ACopyStaysAsItWasWhileTheOriginalGoesOn) {
    Trace trace(10);
    add_steps(trace, 0, 1);
    const Trace copy(trace);
    add_steps(trace, 1, 10'000);
    EXPECT_THAT(text_of(copy), testing::AllOf(HasSubstr("<0>"), Not(HasSubstr("<1>"))));
}

}  // namespace
}  // namespace tw::test
