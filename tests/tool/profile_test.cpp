// Profiles, overrides, `rename` and `enabled`.

#include <tickwork/platform/files.hpp>
#include <tickwork/tool/build_status.hpp>
#include <tickwork/tool/recipe.hpp>

#include "recipe_fixture.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Profiles : public RecipeTest {
protected:
    Profiles() {
        folder.write("in/a.txt", "a");
        folder.write("in/sky/day.txt", "day");
        folder.write("in/sky/night.txt", "night");
    }

    static std::string overriding(const std::string& lines) { return "[[step.override]]\n" + lines + "\n"; }

    Statuses build_for(const std::string& profile, RunOptions run = {}) {
        BuildRequest request = recipe(run);
        request.profile = profile;
        return build(request);
    }

    std::string mistake_in(const std::string& steps) {
        write_recipe(steps);
        try {
            std::ignore = load_recipe(folder / "tickwork.toml", tools);
        } catch (const UsageError& error) {
            return std::string(error.what()).substr((folder / "tickwork.toml:").string().size());
        }
        return "none";
    }

    /// Gives the first status that meets the condition.
    const BuildStatus& status_once(const std::function<bool(const BuildStatus&)>& condition) {
        if (!follower_) {
            follower_ =
                runner.start("Follow", engine.follow(recipe(), [this](auto told) { status_ = std::move(told); }));
        }
        update_until([&] { return status_ && condition(*status_); });
        return *status_;
    }
    ~Profiles() override { runner.shut_down(); }

    const std::string both = "profiles = ['pc', 'web']\n";

private:
    AnyJob follower_;
    std::shared_ptr<const BuildStatus> status_;
};

TEST_F(Profiles, LaterOverridesWinAndEachProfileHasItsFolder) {
    write_recipe(both + shouting("S", "in", "out/{profile}", "marks = 1") + overriding("files = 'sky/*'\nmarks = 2") +
                 overriding("profile = 'web'\nmarks = 0") +
                 overriding("profile = ['web']\nfiles = ['night.txt']\nmarks = 3"));
    build();
    EXPECT_EQ(files_in("out"),
              (Files{{"pc/a.txt", "a!"}, {"pc/sky/day.txt", "day!!"}, {"pc/sky/night.txt", "night!!"}}));
    build_for("web");
    EXPECT_EQ(files_in("out/web"), (Files{{"a.txt", "a"}, {"sky/day.txt", "day"}, {"sky/night.txt", "night!!!"}}));
    EXPECT_EQ(build_for("pc").at("S"), "3 fresh");
    EXPECT_THROW(build_for("wbe"), UsageError);
}

TEST_F(Profiles, ChangingAnOverrideRebuildsOnlyItsFiles) {
    const std::string start = shouting("S", "in", "out");
    write_recipe(start);
    build();
    for (const std::string& lines : {overriding("files = 'sky/day.txt'\nmarks = 2"),
                                     overriding("files = 'in/sky/day.txt'\nmarks = 3"), std::string()}) {
        write_recipe(start + lines);
        EXPECT_EQ(build().at("S"), "1 done, 2 fresh");
        EXPECT_EQ(batch_of("S").item(1).reason, "the setting marks changed");
    }
    write_recipe(start + overriding("files = 'sky'\nmarks = 1"));
    EXPECT_EQ(build().at("S"), "3 fresh");
}

TEST_F(Profiles, AnOverrideThatMatchesNothingIsAWarningWithItsLine) {
    write_recipe(shouting("S", "in", "out") + overriding("files = ['sky/*', 'sea/*', 'a', 'b', 'c']\nmarks = 2"));
    build();
    EXPECT_THAT(notes_of("S"),
                ElementsAre("tickwork.toml:9: the override's 'sea/*', 'a', 'b' and 1 more matched nothing"));
    EXPECT_TRUE(batch_of("S").notes().front().is_warning);
}

TEST_F(Profiles, AGlobForAFileMatchesNoOther) {
    const std::vector<std::string> names{"a.txt", "[x].txt", "sky/a*.txt", "b{1,2}.txt", "what?.txt"};
    for (const char* name : {"[x].txt", "x.txt", "sky/a.txt", "sky/a*.txt", "b{1,2}.txt", "b1.txt", "b(1,2).txt",
                             "what?.txt", "whats.txt"})
        folder.write(std::string("in/") + name, "");
    std::string globs;
    for (const std::string& name : names) globs += "'" + glob_for(name) + "',";
    write_recipe(shouting("S", "in", "out", "marks = 0") + overriding("files = [" + globs + "]\nmarks = 1"));
    build();
    for (const auto& [name, text] : files_in("out"))
        EXPECT_EQ(text.ends_with('!'), std::ranges::count(names, name) > 0) << name;
}

TEST_F(Profiles, PruningLeavesWhatAnotherProfileMakesInASharedFolder) {
    const std::string start = both + shouting("S", "in", "out", "include = '/a.txt'");
    write_recipe(start);
    build();
    // The other profile has never been built, and yet it makes a.txt.
    write_recipe(start + overriding("profile = 'pc'\nextension = '.md'"));
    build({.prune = true});
    EXPECT_EQ(files_in("out"), (Files{{"a.md", "a!"}, {"a.txt", "a!"}}));
    build_for("web", {.prune = true});
    EXPECT_EQ(files_in("out").size(), 2);
    write_recipe(start);
    build({.prune = true});
    EXPECT_EQ(files_in("out"), (Files{{"a.txt", "a!"}}));
}

TEST_F(Profiles, AProfilesFolderIsPrunedOnlyByItOrOnceItHasGone) {
    const std::string steps = shouting("S", "in", "out/{profile}");
    write_recipe(both + steps);
    build();
    build_for("web");
    build({.prune = true});
    EXPECT_EQ(files_in("out/web").size(), 3);
    write_recipe("profiles = ['pc']\n" + steps);
    build({.prune = true});
    EXPECT_EQ(files_in("out").size(), 3);
    EXPECT_FALSE(std::filesystem::exists(folder / "out/web"));
}

TEST_F(Profiles, NoStepReadsAnotherProfilesOutputs) {
    write_recipe(both + shouting("S", "in", "mid/{profile}", "include = '/a.txt'") +
                 step("All", "book", "mid", "out/{profile}"));
    build_for("web");
    build_for("pc", {.prune = true});
    EXPECT_EQ(files_in("out/pc"), (Files{{"page-0.txt", "a!"}}));
    EXPECT_EQ(files_in("mid").size(), 2);
}

TEST_F(Profiles, AProfileMaySendAStepElsewhere) {
    write_recipe(both + shouting("S", "in", "out") + overriding("profile = 'web'\noutput = 'www'\nexclude = 'sky/'"));
    build_for("web");
    EXPECT_EQ(files_in("www"), (Files{{"a.txt", "a!"}}));
    build({.prune = true});
    EXPECT_EQ(files_in("out").size(), 3);
    EXPECT_EQ(files_in("www").size(), 1);
}

TEST_F(Profiles, ADisabledStepOrFileIsAsIfItWereNotThere) {
    const std::string reader = step("Book", "book", "mid", "out");
    write_recipe(shouting("S", "in", "mid", "enabled = false") + reader);
    EXPECT_EQ(build().at("Book"), "its input comes from 'S', which is disabled");
    BuildRequest alone = recipe();
    alone.chosen = {{"S"}};
    EXPECT_THROW(build(alone), UsageError);

    write_recipe(shouting("S", "in", "mid") + reader);
    build();
    write_recipe(shouting("S", "in", "mid") + overriding("files = 'sky'\nenabled = false") +
                 overriding("files = 'day.txt'\nenabled = true") + reader);
    build({.prune = true});
    EXPECT_THAT(notes_of("S"), ElementsAre("left out 1 disabled file"));
    EXPECT_EQ(files_in("mid").size(), 2);
    EXPECT_EQ(files_in("out"), (Files{{"page-0.txt", "a!day!"}}));
}

TEST_F(Profiles, AStepCanBeForOneProfile) {
    write_recipe(both + shouting("S", "in", "out", "enabled = false") + overriding("profile = 'web'\nenabled = true"));
    EXPECT_EQ(build_for("web").at("S"), "3 done");
    EXPECT_THAT(build({.prune = true}), IsEmpty());
    EXPECT_EQ(files_in("out").size(), 3);
}

TEST_F(Profiles, RenameNamesOutputsAndLeavesTheOldOnesStale) {
    folder.write("in/v1.2.txt", "v");
    write_recipe(shouting("S", "in", "mid"));
    build();
    write_recipe(both + shouting("S", "in", "mid", "rename = 'T_{name}'") +
                 overriding("files = 'day.txt'\nrename = 'noon'") +
                 step("Book", "book", "mid", "out", "rename = '{name}_{profile}'"));
    build({.prune = true});
    EXPECT_EQ(
        files_in("mid"),
        (Files{{"T_a.txt", "a!"}, {"T_v1.2.txt", "v!"}, {"sky/T_night.txt", "night!"}, {"sky/noon.txt", "day!"}}));
    EXPECT_EQ(files_in("out"), (Files{{"page-0_pc.txt", "a!v!"}, {"page-1_pc.txt", "night!day!"}}));
}

TEST_F(Profiles, RenameNeverLetsOneOutputReplaceAnother) {
    write_recipe(shouting("S", "in/sky", "out", "rename = 'one'") +
                 step("Book", "book", "in", "book", "rename = 'one'") +
                 shouting("Twice", "in/a.txt", "twice", "rename = '{name}.txt'"));
    EXPECT_EQ(build(), (Statuses{{"S", "2 failed"}, {"Book", "1 failed"}, {"Twice", "1 failed"}}));
    EXPECT_THAT(batch_of("Book").item(0).message, StartsWith("rename gives both page-0.txt and page-1.txt"));
}

TEST_F(Profiles, AnItemOfSeveralFilesTakesAnOverrideOnlyForThemAll) {
    write_recipe(step("Book", "book", "in", "out") + overriding("files = '*.txt'\ntitle = 'leaf'"));
    build();
    const Files before = files_in("out");
    EXPECT_EQ(before.begin()->first, "leaf-0.txt");
    write_recipe(step("Book", "book", "in", "out") + overriding("files = 'sky'\ntitle = 'leaf'"));
    EXPECT_EQ(build({.prune = true}).at("Book"), "1 failed");
    EXPECT_THAT(batch_of("Book").item(0).message, StartsWith("tickwork.toml:8: it is made from a.txt and sky/day.txt"));
    EXPECT_EQ(files_in("out"), before);
}

TEST_F(Profiles, OverridesThatCannotMeetFailOnlyTheFilesWhereTheyDo) {
    struct Options {
        bool left = false;
        bool right = false;
    };
    tools.add(ToolOf<Options>({.name = "turn", .libraries = "none"})
                  .option("left", &Options::left, {})
                  .option("right", &Options::right, {})
                  .check([](const Options& options) {
                      if (options.left && options.right) throw UsageError("it can't turn both ways");
                  })
                  .output(".txt")
                  .each([](Item& item, const Options&) { return item.write(".txt", [](Sink&) {}); }));
    write_recipe(step("T", "turn", "in", "out") + overriding("files = 'sky'\nleft = true") +
                 overriding("files = ['a.txt', 'day.txt']\nright = true"));
    EXPECT_EQ(build().at("T"), "2 done, 1 failed");
    EXPECT_EQ(batch_of("T").item(1).message, "tickwork.toml:8, tickwork.toml:11: it can't turn both ways");

    const std::string left = step("T", "turn", "in", "out", "left = true");
    EXPECT_EQ(mistake_in(left + overriding("files = 'sky'\nright = true")), "8: it can't turn both ways");
    EXPECT_EQ(mistake_in(both + left + overriding("profile = 'web'\nright = true")),
              "9: it can't turn both ways, in 'web'");
}

TEST_F(Profiles, AToolsOwnOptionKeepsItsName) {
    struct Options {
        std::string rename;
        bool enabled = true;
    };
    tools.add(ToolOf<Options>({.name = "own", .libraries = "none"})
                  .option("rename", &Options::rename, {})
                  .option("enabled", &Options::enabled, {})
                  .output(".txt")
                  .each([](Item& item, const Options& options) {
                      return item.write(".txt", [&](Sink& sink) { sink.write(options.rename); });
                  }));
    write_recipe(step("Own", "own", "in/a.txt", "out", "rename = 'x/y'\nenabled = false"));
    build();
    EXPECT_EQ(files_in("out"), (Files{{"a.txt", "x/y"}}));
}

TEST_F(Profiles, AMistakeGetsItsLine) {
    const std::string start = both + step("S", "shout", "in", "out");
    EXPECT_EQ(mistake_in(start + overriding("profile = 'wbe'\nmarks = 2")),
              "10: unknown profile 'wbe'; did you mean 'web'?");
    EXPECT_EQ(mistake_in(start + overriding("file = 'a'\nmarks = 2")), "10: unknown key 'file'; did you mean 'files'?");
    EXPECT_THAT(mistake_in(start + overriding("files = 'a'\nmarks = 20")), StartsWith("11: marks must be"));
    EXPECT_EQ(mistake_in(start + overriding("marks = 2")), "9: an override needs a profile, files or both");
    EXPECT_EQ(mistake_in(start + overriding("files = 'a'")), "9: the override sets nothing");
    EXPECT_THAT(mistake_in(start + overriding("files = 'a'\noutput = 'b'")), StartsWith("11: output is for a whole"));
    EXPECT_THAT(mistake_in(start + overriding("profile = 'web'\noutput = 'in'")),
                StartsWith("9: the output folder must"));
    EXPECT_EQ(mistake_in(start + "[step.override]\nmarks = 2"), "9: each override must start with [[step.override]]");
    EXPECT_EQ(mistake_in(start + "[[override]]"), "9: an override must start with [[step.override]]");
    EXPECT_EQ(mistake_in(start + "profiles = ['a']"), "9: profiles belongs before the first step");
    EXPECT_THAT(mistake_in(start + "rename = '../{name}'"), StartsWith("9: rename gives a file's name"));
    EXPECT_THAT(mistake_in(start + "rename = '{Name}'"), StartsWith("9: rename fills in only {name}"));
    EXPECT_THAT(mistake_in(step("S", "shout", "in", "out/{profile}")), StartsWith("6: {profile} needs profiles"));
    EXPECT_THAT(mistake_in("profiles = 'pc, web'"), StartsWith("2: 'pc, web' can't name a folder"));
    EXPECT_EQ(mistake_in("profiles = ['pc', 'PC']"), "2: the profile 'PC' is there twice");
}

TEST_F(Profiles, TheStatusFollowsSourcesOutputsAndTheRecipe) {
    const auto has_stale = [](std::size_t count) {
        return [count](const BuildStatus& status) {
            return status.steps.size() == 2 && status.steps[0].count(Freshness::stale) == count;
        };
    };
    const std::string reader = step("Book", "book", "mid", "out");
    write_recipe(shouting("S", "in", "mid") + reader);
    EXPECT_THAT(status_once(has_stale(3)).steps[1].sources, ElementsAre("S"));
    EXPECT_THAT(batches, IsEmpty());
    EXPECT_FALSE(std::filesystem::exists(folder / "mid"));

    build();
    status_once([](const BuildStatus& status) { return status.steps[1].count(Freshness::fresh) == 1; });
    std::filesystem::remove(folder / "mid/sky/day.txt");
    const StepStatus* first = status_once(has_stale(1)).steps.data();
    EXPECT_EQ(first->reader_of(folder / "in/sky/day.txt")->reason, "the output sky/day.txt is missing");
    EXPECT_EQ(first->maker_of(folder / "mid/a.txt")->name, Name("a.txt"));
    EXPECT_EQ(first->reader_of(folder / "mid/a.txt"), nullptr);

    write_recipe(shouting("S", "in", "mid") + overriding("files = 'night.txt'\nmarks = 2") + reader);
    EXPECT_THAT(status_once(has_stale(2)).steps[0].items[2].overrides, ElementsAre(0));
    folder.write("in/a.txt", "other");
    EXPECT_EQ(status_once(has_stale(3)).steps[1].items[0].freshness, Freshness::stale);
    write_recipe(shouting("S", "in", "mid") + overriding("files = 'a.txt'\nenabled = false") + reader);
    const BuildStatus& last = status_once([](const BuildStatus& status) { return !status.stale_outputs.empty(); });
    EXPECT_THAT(last.stale_outputs, ElementsAre(name_of(real_path(folder / "mid/a.txt"))));
    EXPECT_EQ(last.steps[0].reader_of(folder / "in/a.txt")->freshness, Freshness::disabled);
    EXPECT_TRUE(std::filesystem::exists(folder / "mid/a.txt"));
    write_recipe("[[step]]");
    EXPECT_THAT(status_once([](const BuildStatus& status) { return !status.error.empty(); }).error, HasSubstr(":2: "));
}

}  // namespace
}  // namespace tw::test
