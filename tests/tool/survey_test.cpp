#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

/// The tool consults a survey whose answers the test sets. Two files are already built.
class Surveyed : public EngineTest {
protected:
    class Answers final : public Survey {
    public:
        explicit Answers(Surveyed& test) : test_(test) {}

        std::uint64_t signature(const Name& /*input*/, std::uint64_t /*last*/, Work& /*work*/) override {
            return test_.signature;
        }
        Digest digest(const Name& input, Work& /*work*/) override {
            ++test_.digests;
            return digest_of(to_bytes(test_.facts.at(std::string(input.leaf()))));
        }

        std::string memo() override { return "a note"; }

    private:
        Surveyed& test_;
    };

    static Task<> consult(Item& item) {
        co_await item.stage("Surveying", [&](Work& work) { std::ignore = item.survey(work); });
    }

    Surveyed() {
        shout.survey = {.subject = "the gossip", .start = [this](const SurveyContext& context) {
                            last_memo = context.memo;
                            return std::make_unique<Answers>(*this);
                        }};
        before_end = consult;
        folder.write("in/a.txt", "a");
        folder.write("in/b.txt", "b");
        run();
        digests = 0;
    }

    const Statuses all_fresh{{"a.txt", "fresh"}, {"b.txt", "fresh"}};
    std::map<std::string, std::string> facts{{"a.txt", "old"}, {"b.txt", "old"}};
    std::string last_memo;
    std::uint64_t signature = 1;
    std::atomic<int> digests = 0;
};

TEST_F(Surveyed, NothingIsComputedWhileTheSignatureHolds) {
    EXPECT_EQ(statuses(run()), all_fresh);
    EXPECT_EQ(digests, 0);
}

TEST_F(Surveyed, ANewSignatureWithTheSameFactsIsComputedOnceAndRebuildsNothing) {
    signature = 2;
    EXPECT_EQ(statuses(run()), all_fresh);
    EXPECT_EQ(statuses(run()), all_fresh);
    EXPECT_EQ(digests, 2);
}

TEST_F(Surveyed, OnlyAnItemWithOtherFactsIsRebuilt) {
    signature = 2;
    facts["b.txt"] = "new";
    const Batch& batch = run();
    EXPECT_EQ(batch.item(0).status, ItemStatus::fresh);
    EXPECT_EQ(batch.item(1).reason, "the gossip changed");
}

TEST_F(Surveyed, TheNextRunGetsTheMemoUnlessTheVersionHasChanged) {
    run();
    EXPECT_EQ(last_memo, "a note");
    ++shout.info.version;
    run();
    EXPECT_EQ(last_memo, "");
}

TEST_F(Surveyed, ASignatureOfZeroIsNeverTrusted) {
    signature = 0;
    EXPECT_EQ(statuses(run()), all_fresh);
    facts["a.txt"] = "new";
    EXPECT_EQ(run().item(0).status, ItemStatus::done);
}

}  // namespace
}  // namespace tw::test
