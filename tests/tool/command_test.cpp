#include <tickwork/tool/command_context.hpp>

#include <tickwork/base/text.hpp>
#include <tickwork/tool/undo.hpp>

#include "engine_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class CommandTest : public EngineTest {
protected:
    using Body = std::function<Task<>(CommandContext&)>;

    Job<std::shared_ptr<const CommandResult>> begin(Body body, CommandRequest request = {}) {
        commands.remove(info.name);
        commands.add(CommandOf(info).run(std::move(body)));
        request.command = commands.find(info.name);
        request.project = folder.path();
        return runner.start("Command", engine.command(std::move(request)));
    }

    /// Runs it to its end, and throws what it threw.
    std::shared_ptr<const CommandResult> perform(Body body, CommandRequest request = {}) {
        const auto job = begin(std::move(body), std::move(request));
        update_until([&] { return job.is_finished(); });
        if (job.error()) std::rethrow_exception(job.error());
        return job.result();
    }

    [[nodiscard]] std::vector<std::string> names_of(CommandContext::Files files) const {
        std::vector<std::string> names;
        for (const fs::path& file : files) names.push_back(file.lexically_relative(folder.path()).generic_string());
        return names;
    }

    std::vector<std::string> selected(const std::vector<std::string>& names) {
        CommandRequest request;
        for (const std::string& name : names) request.selection.push_back(name_of(folder / name));
        std::vector<std::string> found;
        perform([&](CommandContext& context) -> Task<> { found = names_of(co_await context.selection()); }, request);
        return found;
    }

    std::vector<std::string> matching(const std::string& glob) {
        std::vector<std::string> found;
        perform([&](CommandContext& context) -> Task<> { found = names_of(co_await context.files(glob)); });
        return found;
    }

    Task<> rewrite(CommandContext& context) {
        const auto files = co_await context.files("*.txt");
        Edit& edit = context.edit("Rewrite");
        co_await context.for_each_file(files, [&](const fs::path& file) {
            edit.write_text(file, replace_all(edit.read_text(file), "old", "new"));
        });
        was_applied = co_await context.apply(edit);
        co_await on_worker([&] { EXPECT_EQ(edit.title(), "Rewrite"); });
    }

    CommandInfo info{.name = "try"};
    Commands commands;
    Body rewriting = std::bind_front(&CommandTest::rewrite, this);
    std::optional<bool> was_applied;
};

TEST_F(CommandTest, TheSelectionIsTheFilesThatItTakesEachOnce) {
    info.extensions = {".tscn"};
    for (const char* name : {"b.TSCN", "a.png", "levels/c.tscn", "levels/.hidden.tscn", "other.tscn"})
        folder.write(name, "");
    fs::create_symlink("c.tscn", folder / "levels/alias.tscn");
    EXPECT_THAT(selected({"levels", "b.TSCN", "a.png", "levels/c.tscn"}), ElementsAre("b.TSCN", "levels/c.tscn"));
    fs::create_symlink("levels", folder / "a-link");
    EXPECT_THAT(selected({"a-link", "levels/alias.tscn", "levels"}), ElementsAre("levels/c.tscn"));
    EXPECT_THAT(selected({}), IsEmpty());
}

TEST_F(CommandTest, ASelectionWithNothingToTakeIsNeverMistakenForNoSelection) {
    info.extensions = {".tscn"};
    folder.write("a.png", "");
    EXPECT_THAT([&] { selected({"a.png"}); }, ThrowsMessage<UsageError>(HasSubstr("no file that try takes (.tscn)")));
    EXPECT_THAT([&] { selected({"gone.tscn"}); }, ThrowsMessage<UsageError>(HasSubstr("gone.tscn: no such file")));
}

TEST_F(CommandTest, FilesLeavesOutTheOutputsOfBuildsButNotTheSourcesBesideThem) {
    folder.write("in/a.txt", "a");
    folder.write("out/by-hand.loud", "b");
    run();
    EXPECT_THAT(matching("**"), ElementsAre("in/a.txt", "out/by-hand.loud"));
    EXPECT_THAT(selected({"out/a.loud"}), ElementsAre("out/a.loud"));
}

TEST_F(CommandTest, SidecarFilesComeOnlyWhenAskedForByTheirExtension) {
    folder.write("a.png", "");
    folder.write("a.png.meta", "");
    EXPECT_THAT(matching("**"), ElementsAre("a.png"));
    EXPECT_THAT(matching("**/*.{meta,png}"), ElementsAre("a.png", "a.png.meta"));

    for (const char* name : {"imported/fluid.gd", "imported/fluid.gd.uid", "imported/fluid.png.import"})
        folder.write(name, "");
    EXPECT_THAT(matching("imported/fluid*"), ElementsAre("imported/fluid.gd"));
    EXPECT_THAT(matching("*.{import,uid}"), ElementsAre("imported/fluid.gd.uid", "imported/fluid.png.import"));
}

TEST_F(CommandTest, AnEditWaitsForAYesAndCanBeUndone) {
    folder.write("a.txt", "old\r\n");
    folder.write("b.txt", "fine");
    const auto job = begin(rewriting);
    update_until([&] { return job.question() != nullptr; });
    EXPECT_EQ(job.question()->text, "Rewrite: apply the changes to 1 file?");
    EXPECT_EQ(folder.read("a.txt"), "old\r\n");
    job.answer(apply_edit);
    update_until([&] { return job.is_finished(); });
    EXPECT_EQ(was_applied, true);
    EXPECT_EQ(job.status(), "1 file changed");
    EXPECT_EQ(folder.read("a.txt"), "new\r\n");

    const auto undo = runner.start("Undo", engine.command({.command = undo_command(), .project = folder.path()}));
    update_until([&] { return undo.is_finished(); });
    EXPECT_EQ(undo.status(), "Undid 'Rewrite' (1 file)");
    EXPECT_EQ(folder.read("a.txt"), "old\r\n");
}

TEST_F(CommandTest, AnUndoThatFindsItsEditCutOffAndRollsThatBackGoesNoFurther) {
    folder.write("a.txt", "old");
    perform(rewriting, {.yes = true});
    folder.write("b.txt", "old");
    perform(rewriting, {.yes = true});
    // As an undo leaves the history once it is past its point of no return.
    const fs::path current = folder / ".tickwork/edits/current";
    fs::rename(folder / ".tickwork/edits/0000000002", current);
    fs::rename(folder / "b.txt", current / "0.after");
    fs::rename(current / "journal.after", current / "journal.before");
    const auto undo = runner.start("Undo", engine.command({.command = undo_command(), .project = folder.path()}));
    update_until([&] { return undo.is_finished(); });
    EXPECT_THAT(undo.status(), HasSubstr("wholly undone"));
    EXPECT_EQ(folder.read("a.txt") + ", " + folder.read("b.txt"), "new, old");
}

TEST_F(CommandTest, ANoACancelAndADryRunEachChangeNothing) {
    folder.write("a.txt", "old");
    for (const bool cancels : {true, false}) {
        const auto job = begin(rewriting);
        update_until([&] { return job.question() != nullptr; });
        cancels ? job.cancel() : job.answer(discard_edit);
        update_until([&] { return job.is_finished(); });
        EXPECT_EQ(was_applied, cancels ? std::nullopt : std::optional(false));
    }
    EXPECT_EQ(perform(rewriting, {.yes = true, .dry_run = true})->tally(), "1 file to change");
    EXPECT_EQ(folder.read("a.txt"), "old");
    EXPECT_FALSE(fs::exists(folder / ".tickwork"));
}

TEST_F(CommandTest, AFileThatChangesDuringTheReviewStopsTheWholeEdit) {
    folder.write("a.txt", "old");
    folder.write("b.txt", "old");
    const auto job = begin(rewriting);
    update_until([&] { return job.question() != nullptr; });
    folder.write("b.txt", "saved by hand");
    job.answer(apply_edit);
    update_until([&] { return job.is_finished(); });
    EXPECT_THAT(message_of(job.error()), HasSubstr("b.txt"));
    EXPECT_EQ(folder.read("a.txt") + ", " + folder.read("b.txt"), "old, saved by hand");
}

TEST_F(CommandTest, AnExceptionAboutOneFileNamesItAndEndsTheCommand) {
    folder.write("a.txt", "");
    const auto body = [](CommandContext& context) -> Task<> {
        const auto files = co_await context.files();
        co_await context.for_each_file(files, [](const fs::path&) { throw std::runtime_error("no good"); });
    };
    EXPECT_THAT([&] { perform(body); }, ThrowsMessage<FileError>(HasSubstr("a.txt: no good")));
}

TEST_F(CommandTest, AnErrorFindingFailsItOnceItHasReportedThemAll) {
    const auto body = [](CommandContext& context) -> Task<> {
        context.add("a.txt", {Finding::Severity::error, "missing", "lacks a file", std::size_t{3}});
        context.add("b.txt", {.message = "is odd"});
        co_return;
    };
    EXPECT_THAT([&] { perform(body); }, ThrowsMessage<CommandFailed>("1 error, 1 warning"));
}

TEST_F(CommandTest, AnEditThatIsNeverAppliedIsPointedOut) {
    const auto result = perform([](CommandContext& context) -> Task<> {
        Edit& edit = context.edit("Forgotten");
        co_await on_worker([&] { edit.write_text("a.txt", "a"); });
    });
    EXPECT_THAT(result->tally(), HasSubstr("'Forgotten' was staged"));
    EXPECT_FALSE(fs::exists(folder / "a.txt"));
}

TEST_F(CommandTest, ItStartsToolsOnPathsFromTheProjectAndPassesOnADryRun) {
    tools.add(shout);
    folder.write("in/a.txt", "a");
    const auto body = [](CommandContext& context) -> Task<> {
        const Values values{{"marks", 3}};
        context.note((co_await context.run("shout", "in", "out", values))->tally());
    };
    EXPECT_EQ(perform(body, {.dry_run = true})->tally(), "1 to build");
    EXPECT_FALSE(fs::exists(folder / "out"));
    EXPECT_EQ(perform(body)->tally(), "1 done");
    EXPECT_EQ(folder.read("out/a.loud"), "a!!!");
}

TEST(CommandOptions, AreCheckedBeforeItRunsAndCopiedAsAShellReadsThem) {
    struct Options {
        std::string from;
        fs::path list = "list.txt";
    };
    const Command command = CommandOf<Options>({.name = "try", .selection = SelectionUse::required})
                                .option("from", &Options::from, {.required = true})
                                .option("list", &Options::list, {})
                                .run([](CommandContext&) { return Task<>(); });
    CommandRequest request{.command = &command, .project = "/game"};
    EXPECT_THAT([&] { validate(request); }, ThrowsMessage<UsageError>(HasSubstr("there are none")));
    request.selection = {"/game/a b.txt", "/game/-c"};
    EXPECT_THAT([&] { validate(request); }, ThrowsMessage<UsageError>("the option from must be given"));
    request.values["from"] = "it's";
    EXPECT_EQ(command_line(request, "mine"),
              R"(cd /game && mine try 'a b.txt' ./-c --from 'it'\''s' --list /game/list.txt)");
    EXPECT_THROW(CommandOf<Options>({}).option("yes", &Options::from, {}), std::logic_error);
}

}  // namespace
}  // namespace tw::test
