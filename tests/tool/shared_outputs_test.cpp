#include <random>
#include <set>
#include <sstream>

#include <tickwork/base/hash.hpp>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::Pair;
namespace fs = std::filesystem;

/// "shout" here shares each letter of its input as a file, and its own output lists their paths.
class SharedOutputs : public EngineTest {
protected:
    SharedOutputs() {
        shout.process = [](const std::any&, Item& item) { return share_letters(item); };
    }

    static Task<> share_letters(Item& item) {
        std::string paths;
        co_await item.stage("Sharing", [&](Work& work) {
            for (const std::uint8_t letter : read_file(item.input(), work))
                paths += item.write_shared("common", ".letter", {&letter, 1}, work) + "\n";
        });
        co_await item.write(".loud", [&](Sink& sink) { sink.write(paths); });
    }

    static std::string name_of(std::string_view letter) {
        return digest_of(to_bytes(letter)).hex().substr(0, 16) + ".letter";
    }

    /// The contents of the shared files, in order.
    [[nodiscard]] std::string letters() const {
        std::string all;
        for (const auto& [name, content] : files_in("out")) all += name.ends_with(".letter") ? content : "";
        std::ranges::sort(all);
        return all;
    }
};

TEST_F(SharedOutputs, EachIsWrittenOnceAndNamedFromWhereItsItemIs) {
    for (const char* name : {"in/a.txt", "in/x/y/b.txt", "in/common/c.txt"}) folder.write(name, "p");
    BatchRequest renaming = request();
    renaming.rename = "T_{name}";
    EXPECT_EQ(run(renaming).tally(), "3 done");
    EXPECT_THAT(files_in("out"),
                testing::UnorderedElementsAre(Pair("T_a.loud", "common/" + name_of("p") + "\n"),
                                              Pair("x/y/T_b.loud", "../../common/" + name_of("p") + "\n"),
                                              Pair("common/T_c.loud", name_of("p") + "\n"),
                                              Pair("common/" + name_of("p"), "p")));
    EXPECT_EQ(run(renaming).tally(), "3 fresh");
}

TEST_F(SharedOutputs, OneStaysWhileAnyItemHasIt) {
    folder.write("in/a.txt", "pq");
    folder.write("in/b.txt", "pr");
    run();
    folder.write("in/a.txt", "sss");
    EXPECT_EQ(run(request({.prune = true})).tally(), "1 done, 1 fresh, 1 pruned");
    EXPECT_EQ(letters(), "prs");
    fs::remove(folder / "in/b.txt");
    run(request({.prune = true}));
    EXPECT_EQ(letters(), "s");
}

TEST_F(SharedOutputs, APruneLeavesOneThatAnotherRunHas) {
    folder.write("in/a.txt", "pqr");
    folder.write("in/b.txt", "q");
    folder.write("more/c.txt", "p");
    run();
    BatchRequest other = request();
    other.input = folder / "more";
    run(other);
    fs::remove(folder / "in/a.txt");
    BatchRequest without_b = request({.prune = true});
    without_b.exclude = {"b.txt"};
    run(without_b);
    EXPECT_EQ(letters(), "pq");
}

TEST_F(SharedOutputs, ADeletedOneComesBackAndAnEditedOneIsKept) {
    folder.write("in/a.txt", "p");
    folder.write("in/b.txt", "p");
    run();
    fs::remove(folder / ("out/common/" + name_of("p")));
    run();
    EXPECT_EQ(letters(), "p");
    EXPECT_EQ(run().tally(), "2 fresh");
    folder.write("out/common/" + name_of("p"), "mine");
    EXPECT_THAT(statuses(run(request({.prune = true}))), ElementsAre(Pair("a.txt", "failed"), Pair("b.txt", "failed")));
    EXPECT_EQ(letters(), "eimn");
}

TEST_F(SharedOutputs, NoHistoryLosesOneOrLeavesOneAfterAPrune) {
    std::mt19937 random(5);
    std::map<std::string, std::string> inputs;
    for (int round = 0; round < 150; ++round) {
        const std::string name = std::string(random() % 2 == 0 ? "x/" : "") + "abc"[random() % 3] + ".txt";
        if (random() % 4 == 0 && inputs.size() > 1 && inputs.erase(name) > 0) {
            fs::remove(folder / "in" / name);
        } else {
            inputs[name] = {"pqrst"[random() % 5], "pqrst"[random() % 5]};
            folder.write("in/" + name, inputs[name]);
        }
        const std::string some = std::next(inputs.begin(), random() % inputs.size())->first;
        const unsigned kind = random() % 4;
        BatchRequest batch = request({.prune = kind == 0});
        if (kind == 1) batch.only = {some};
        BuildRequest build{.steps = {batch}};
        if (kind == 2) build.chosen = {{"Shout", {some}}};
        if (kind == 2) {
            const AnyJob job = runner.start("Retry", engine.build(build));
            update_until([&] { return job.is_finished(); });
        } else {
            run(batch);
        }
        for (const auto& [input, status] : statuses(*batches.back())) ASSERT_NE(status, "failed") << round;

        // Every output that is there, however old, has the files that it names.
        std::set<fs::path> named;
        for (const auto& [output, content] : files_in("out")) {
            std::istringstream lines(output.ends_with(".loud") ? content : "");
            for (std::string line; std::getline(lines, line);) {
                const fs::path file = ((folder / "out" / output).parent_path() / line).lexically_normal();
                ASSERT_TRUE(fs::exists(file)) << round << " " << output;
                named.insert(file);
            }
        }
        ASSERT_TRUE(kind != 0 || letters().size() == named.size()) << round;
    }
}

}  // namespace
}  // namespace tw::test
