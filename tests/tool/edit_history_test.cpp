#include <sys/wait.h>
#include <unistd.h>

#include <format>

#include <tickwork/base/hash.hpp>

#include "edit_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

class EditHistory : public EditFixture {
protected:
    void write(const std::string& name, const std::string& text) {
        apply([&](Edit& change) { change.write_text(name, text); }, text);
    }
    [[nodiscard]] std::vector<std::string> titles() const {
        std::vector<std::string> titles;
        for (const PastEdit& past : edit_history(project)) titles.push_back(past.title);
        return titles;
    }
    void undo() { undo_last_edit(project, work); }
    void settle() { settle_edits(project, work); }

    /// Leaves a journal with these lines, as docs/edits.md gives the format, and a file in its first slot.
    void plant(const std::string& lines, const std::string& folder_name = "current") {
        const std::string body = "tickwork-edit 1\n\"Planted\" 0 1 0\n" + lines + "\n";
        put(".tickwork/edits/" + folder_name + "/journal.after", std::format("{}end {:016x}\n", body, hash_of(body)));
        if (folder_name == "current") put(".tickwork/edits/current/0.after", "planted");
    }
    static std::string creating(const std::string& name) {
        const Digest digest = digest_of(to_bytes("planted"));
        return std::format(R"(file "" 0 0 0 0 "{}" 0 7 {} {})", name, digest.high, digest.low);
    }
};

TEST_F(EditHistory, LookingCreatesNothing) {
    EXPECT_THAT(edit_history(project), IsEmpty());
    EXPECT_FALSE(settle_edits(project, work));
    EXPECT_THAT([&] { undo(); }, fails_with("no edit to undo"));
    EXPECT_TRUE(fs::is_empty(project));
}

TEST_F(EditHistory, UndosGoBackOneByOne) {
    write("a", "one");
    write("a", "two \"2\"\n");
    EXPECT_EQ(get(".tickwork/edits/.gitignore"), "*\n");
    EXPECT_THAT(titles(), ElementsAre("two \"2\"\n", "one"));
    const PastEdit newest = edit_history(project).front();
    EXPECT_EQ(newest.files, 1);
    EXPECT_EQ(undo_last_edit(project, work, newest), newest);
    EXPECT_THAT([&] { undo_last_edit(project, work, newest); }, fails_with("the last edit is now \"one\""));
    EXPECT_THAT(described(preview_undo(project, work).changes), ElementsAre("remove a"));
    EXPECT_EQ(get("a"), "one");
    undo();
    EXPECT_THAT(tree(), IsEmpty());
    EXPECT_THAT(titles(), IsEmpty());
}

TEST_F(EditHistory, UndoRefusesWholeIfFilesChanged) {
    for (const char* name : {"a", "b", "c", "d"}) put(name, "old");
    edit.write_text("a", "new");
    edit.write_text("b", "new");
    edit.remove("c");
    edit.rename("d", "e");
    edit.apply(work);
    for (const char* name : {"b", "c", "e"}) put(name, "own");
    const Tree before = tree();
    const auto names_them =
        testing::Throws<FilesChanged>(testing::Property(&FilesChanged::names, ElementsAre("b", "c", "e")));
    EXPECT_THAT([&] { (void)preview_undo(project, work); }, names_them);
    EXPECT_THAT([&] { undo(); }, names_them);
    EXPECT_EQ(tree(), before);
    EXPECT_EQ(titles().size(), 1);
}

TEST_F(EditHistory, UndoCopesWithFoldersThatChanged) {
    put("old/a", "a");
    edit.rename("old/a", "new/a");
    edit.apply(work);
    fs::remove(project / "old");
    put("new/own", "own");
    undo();
    EXPECT_EQ(tree(), (Tree{{"new", "/"}, {"new/own", "own"}, {"old", "/"}, {"old/a", "a"}}));
}

TEST_F(EditHistory, ACopiedOrMovedProjectHasItsOwnHistory) {
    put("a", "old");
    write("a", "new");
    fs::copy(project, folder / "copy", fs::copy_options::recursive);
    undo_last_edit(folder / "copy", work);
    EXPECT_EQ(folder.read("copy/a"), "old");
    EXPECT_EQ(get("a"), "new");
    fs::rename(project, folder / "moved");
    undo_last_edit(folder / "moved", work);
    EXPECT_EQ(folder.read("moved/a"), "old");
}

TEST_F(EditHistory, KeepsFiftyEdits) {
    for (int index = 1; index <= 52; ++index) write("a", std::to_string(index));
    EXPECT_EQ(titles().size(), 50);
    EXPECT_EQ(titles().back(), "3");
    EXPECT_FALSE(fs::exists(history / "0000000002"));
}

TEST_F(EditHistory, KeepsItsSizeButAlwaysTheNewest) {
    write("a", "small");
    put("huge", "");
    fs::resize_file(project / "huge", 500'000'001);
    apply([](Edit& change) { change.remove("huge"); }, "huge");
    EXPECT_THAT(titles(), ElementsAre("huge"));
    write("a", "next");
    EXPECT_THAT(titles(), ElementsAre("next"));
}

TEST_F(EditHistory, TwoProcessesTakeTurns) {
    put("count", "0");
    const auto add_ten = [&] {
        for (int added = 0; added < 10;) {
            try {
                apply([](Edit& change) {
                    change.write_text("count", std::to_string(std::stoi(change.read_text("count")) + 1));
                });
                ++added;
            } catch (const FilesChanged&) {
                continue;
            }
        }
    };
    const pid_t child = ::fork();
    EXPECT_NO_THROW(add_ten());
    if (child == 0) ::_exit(0);
    ::waitpid(child, nullptr, 0);
    EXPECT_EQ(get("count"), "20");
    EXPECT_EQ(titles().size(), 20);
}

TEST_F(EditHistory, ADamagedCopyIsNotRestored) {
    put("a", "old");
    write("a", "new");
    put(".tickwork/edits/0000000001/0.before", "odd");
    EXPECT_THAT([&] { undo(); }, fails_with("a: can't be restored"));
    EXPECT_EQ(get("a"), "new");
}

TEST_F(EditHistory, AnyDamageToAJournalIsNoticed) {
    put("a", "old");
    write("a", "new");
    const std::string name = ".tickwork/edits/0000000001/journal.after";
    const std::string journal = get(name);
    for (std::size_t at = 0; at < journal.size(); ++at) {
        for (const std::string& damaged : {journal.substr(0, at), std::string(journal).replace(at, 1, "#")}) {
            put(name, damaged);
            EXPECT_LE(titles().size(), 1);
            ASSERT_THAT([&] { undo(); }, fails_with("is damaged"));
        }
    }
    put(name, "tickwork-edit 2\n");
    EXPECT_THAT([&] { undo(); }, fails_with("another version of Tickwork"));
    write("a", "newer");
    EXPECT_THAT(titles(), ElementsAre("newer"));
}

TEST_F(EditHistory, AJournalOfTheDocumentedFormatIsSettled) {
    plant(creating("sub/a"));
    EXPECT_EQ(settle_edits(project, work).value().describe(),
              "The edit \"Planted\", or its undo, was cut off. It is now wholly applied.");
    EXPECT_EQ(get("sub/a"), "planted");
    undo();
    EXPECT_FALSE(fs::exists(project / "sub/a"));
}

TEST_F(EditHistory, AJournalCannotNameWhatIsOutside) {
    for (const std::string& name :
         std::vector<std::string>{"../a", folder / "a", ".git/hooks/a", ".Git/a", "b/../../a"}) {
        for (const std::string& line : {creating(name), std::format("folder-after \"{}\" 511", name)}) {
            plant(line);
            EXPECT_THAT([&] { settle(); }, fails_with("is damaged")) << line;
            EXPECT_EQ(tree_of(folder.path()), (Tree{{"project", "/"}}));
            EXPECT_TRUE(fs::exists(history / "current/0.after"));
        }
    }
}

TEST_F(EditHistory, AJournalCannotReachThroughALink) {
    folder.write("outside/a", "planted");
    fs::create_symlink("../outside", project / "link");
    const Tree outside = tree_of(folder / "outside", true);
    plant(creating("link/b") + "\nfolder-after \"link/c\" 511");
    settle();
    plant(creating("link/a"), "0000000009");
    EXPECT_THROW(undo(), FilesChanged);
    EXPECT_EQ(tree_of(folder / "outside", true), outside);
}

TEST_F(EditHistory, LinksInTheHistoryAreNotFollowed) {
    folder.write("outside/edits/current/a", "a");
    folder.write("outside/journal.after", "a");
    const Tree outside = tree_of(folder / "outside");
    for (const char* link : {".tickwork", ".tickwork/edits", ".tickwork/edits/current"}) {
        reset();
        fs::create_directories((project / link).parent_path());
        fs::create_symlink(folder / "outside", project / link);
        EXPECT_THAT([&] { write("a", "new"); }, fails_with("not a link")) << link;
    }
    fs::rename(history / "current", history / "0000000007");
    fs::create_symlink(folder / "outside/ignore", history / ".gitignore");
    write("a", "new");
    EXPECT_EQ(tree_of(folder / "outside"), outside);
}

}  // namespace
}  // namespace tw::test
