#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <chrono>
#include <format>
#include <fstream>
#include <random>
#include <thread>

#include "edit_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

class Edits : public EditFixture {
protected:
    /// Applies `edit`, compares, and checks that an undo brings all back.
    void expect_result(const Tree& expected) {
        const Tree before = tree_of(project, true);
        edit.apply(work);
        EXPECT_EQ(tree(), expected);
        undo_last_edit(project, work);
        EXPECT_EQ(tree_of(project, true), before);
    }
};

TEST_F(Edits, NothingChangesUntilItIsApplied) {
    for (const char* name : {"a", "b", "c"}) put(name, name);
    edit.write_text(project / "a", "new");
    edit.rename("b", "sub/deep/b");
    edit.remove("c");
    edit.write_bytes("d", to_bytes("d"));
    EXPECT_EQ(edit.read_text("a"), "new");
    EXPECT_EQ(to_text(edit.read_bytes("sub/deep/b")), "b");
    EXPECT_THAT([&] { (void)edit.read_text("c"); }, fails_with("c: doesn't exist"));
    EXPECT_THAT(described(edit.changes()), ElementsAre("modify a", "remove c", "create d", "rename b sub/deep/b"));
    EXPECT_EQ(tree(), (Tree{{"a", "a"}, {"b", "b"}, {"c", "c"}}));
    EXPECT_FALSE(fs::exists(project / ".tickwork"));
    expect_result({{"a", "new"}, {"d", "d"}, {"sub", "/"}, {"sub/deep", "/"}, {"sub/deep/b", "b"}});
    EXPECT_EQ(edit.changes().size(), 4);
    EXPECT_THAT([&] { edit.apply(work); }, fails_with("already been applied"));
}

TEST_F(Edits, WhatChangesNothingIsDropped) {
    for (const char* name : {"a", "b", "c"}) put(name, name);
    edit.write_text("a", "a");
    edit.rename("b", "x");
    edit.rename("x", "b");
    edit.remove("c");
    edit.write_text("c", "c");
    edit.write_text("d", "d");
    edit.remove("d");
    EXPECT_THAT(edit.changes(), IsEmpty());
    edit.apply(work);
    EXPECT_FALSE(fs::exists(project / ".tickwork"));
}

TEST_F(Edits, RefusesFilesThatChangedMeanwhile) {
    for (const char* name : {"read", "written", "moved", "removed", "touched"}) put(name, "old");
    (void)edit.read_text("read");
    edit.write_text("written", "new");
    edit.rename("moved", "target");
    edit.remove("removed");
    edit.write_text("created", "new");
    edit.write_text("touched", "new");
    for (const char* name : {"read", "written", "moved", "removed", "created", "target"}) put(name, "own");
    put("touched", "old");
    const Tree before = tree();
    EXPECT_THAT([&] { edit.apply(work); },
                testing::Throws<FilesChanged>(testing::Property(
                    &FilesChanged::names, ElementsAre("created", "moved", "read", "removed", "target", "written"))));
    EXPECT_THAT([&] { edit.apply(work); },
                fails_with("created: has changed while the edit was being made; so has moved, "
                           "read, removed, target and 1 other file"));
    EXPECT_THROW((void)edit.read_text("read"), FilesChanged);
    EXPECT_EQ(tree(), before);
}

TEST_F(Edits, RefusesALargeFileThatChangedThoughItWasNeverRead) {
    put("large", "");
    fs::resize_file(project / "large", 17'000'000);
    fs::last_write_time(project / "large", fs::file_time_type::clock::now() - std::chrono::hours(1));
    edit.remove("large");
    std::fstream(project / "large") << "own";
    EXPECT_THAT([&] { edit.apply(work); }, fails_with<FilesChanged>("large: has changed"));
}

TEST_F(Edits, ReportsRisingProgress) {
    struct Noting : Work {
        void progress(double fraction) override { fractions.push_back(fraction); }
        std::vector<double> fractions;
    } noting;
    for (const char* name : {"a", "b", "c"}) edit.write_text(name, name);
    edit.apply(noting);
    ASSERT_GT(noting.fractions.size(), 3);
    EXPECT_TRUE(std::ranges::is_sorted(noting.fractions));
    EXPECT_EQ(noting.fractions.back(), 1);
}

TEST_F(Edits, RefusesAFolderThatGainedAFile) {
    put("sub/a", "a");
    edit.remove("sub");
    put("sub/b", "b");
    EXPECT_THAT([&] { edit.apply(work); }, fails_with<FilesChanged>("sub: has changed"));
    EXPECT_EQ(tree(), (Tree{{"sub", "/"}, {"sub/a", "a"}, {"sub/b", "b"}}));
}

TEST_F(Edits, SeesAFileThatWasMadeAfterItsFirstLook) {
    put("a", "a");
    (void)edit.read_text("a");
    put("b", "b");
    EXPECT_EQ(edit.read_text("b"), "b");
}

TEST_F(Edits, StaysInsideTheProject) {
    folder.write("outside/a", "a");
    put("sub/.git/config", "");
    fs::create_symlink("../outside", project / "out");
    fs::create_symlink(folder / "outside/a", project / "file");
    fs::create_symlink("sub/.git", project / "git");
    fs::create_symlink("loop", project / "loop");
    for (const fs::path& path :
         std::vector<fs::path>{"../outside/a", "out/a", "out/../b", "file", folder / "project2"}) {
        EXPECT_THAT([&] { edit.write_text(path, "x"); }, fails_with("outside the project")) << path;
        EXPECT_THAT([&] { edit.write_bytes(path, to_bytes("x")); }, fails_with("outside the project")) << path;
    }
    // A command that goes through a linked folder fails only if it would change something there.
    edit.write_text("out/a", edit.read_text("file"));
    for (const char* path : {".git/config", ".GIT/x", ".tickwork/edits/x", "sub/.git/config", "git/config"}) {
        EXPECT_THAT([&] { edit.write_text(path, "x"); }, fails_with("leaves alone")) << path;
    }
    EXPECT_THAT([&] { edit.remove("sub"); }, fails_with("sub/.git: would be moved or removed"));
    EXPECT_THAT([&] { edit.remove("."); }, fails_with("the project itself"));
    EXPECT_THAT([&] { edit.write_text("loop", "x"); }, fails_with("loop of links"));
    EXPECT_THAT(edit.changes(), IsEmpty());
}

TEST_F(Edits, RefusesAFolderThatBecameALink) {
    put("sub/a", "a");
    edit.remove("sub/a");
    edit.write_text("sub/b", "b");
    fs::rename(project / "sub", folder / "outside");
    fs::create_symlink("../outside", project / "sub");
    EXPECT_THROW(edit.apply(work), FilesChanged);
    EXPECT_EQ(tree_of(folder / "outside"), (Tree{{"a", "a"}}));
}

TEST_F(Edits, WritesThroughALinkButMovesTheLinkItself) {
    put("real/a", "a");
    fs::create_symlink("real/a", project / "file");
    fs::create_symlink("real", project / "folder");
    fs::create_symlink("/nowhere", project / "broken");
    fs::create_symlink("project", folder / "alias");
    edit.write_text("file", "new");
    EXPECT_EQ(edit.read_text(folder / "alias/folder/a"), "new");
    edit.rename("folder", "folder2");
    edit.remove("broken");
    expect_result({{"file", "-> real/a"}, {"folder2", "-> real"}, {"real", "/"}, {"real/a", "new"}});
}

TEST_F(Edits, AHardLinkKeepsTheOldContent) {
    put("a", "old");
    fs::create_hard_link(project / "a", folder / "twin");
    apply([](Edit& change) { change.write_text("a", "new"); });
    EXPECT_EQ(folder.read("twin"), "old");
    undo_last_edit(project, work);
    EXPECT_TRUE(fs::equivalent(project / "a", folder / "twin"));
}

TEST_F(Edits, KeepsPermissions) {
    put("private/run.sh", "old");
    fs::permissions(project / "private/run.sh", fs::perms(0751));
    fs::permissions(project / "private", fs::perms(0770));
    edit.write_text("private/run.sh", "new");
    edit.rename("private", "moved");
    edit.apply(work);
    EXPECT_EQ(tree_of(project, true), (Tree{{"moved", "/ 770"}, {"moved/run.sh", "new 751"}}));
}

TEST_F(Edits, KeepsExtendedAttributes) {
    put("a", "old");
    if (::setxattr((project / "a").c_str(), "user.tag", "red", 3, 0) != 0) GTEST_SKIP() << "this file system has none";
    edit.write_text("a", "new");
    edit.apply(work);
    std::string value(3, ' ');
    ::getxattr((project / "a").c_str(), "user.tag", value.data(), value.size());
    EXPECT_EQ(value, "red");
}

TEST_F(Edits, LeavesReadOnlyFilesAlone) {
    put("sub/locked", "a");
    put("later", "a");
    fs::permissions(project / "sub/locked", fs::perms(0444));
    edit.write_text("sub/locked", edit.read_text("sub/locked"));
    EXPECT_THAT([&] { edit.write_text("sub/locked", "b"); }, fails_with("locked: is read-only"));
    EXPECT_THAT([&] { edit.rename("sub/locked", "b"); }, fails_with("locked: is read-only"));
    EXPECT_THAT([&] { edit.remove("sub"); }, fails_with("locked: is read-only"));
    edit.write_text("later", "b");
    fs::permissions(project / "later", fs::perms(0444));
    EXPECT_THAT([&] { edit.apply(work); }, fails_with("later: is read-only"));
}

TEST_F(Edits, RefusesAPipe) {
    ASSERT_EQ(::mkfifo((project / "pipe").c_str(), 0666), 0);
    EXPECT_THAT([&] { (void)edit.read_text("pipe"); }, fails_with("not a regular file"));
    EXPECT_THAT([&] { edit.remove("pipe"); }, fails_with("not a regular file"));
}

TEST_F(Edits, SwapsAndChainsNames) {
    for (const char* name : {"a", "b", "1", "2"}) put(name, name);
    edit.rename("a", "spare");
    edit.rename("b", "a");
    edit.rename("spare", "b");
    edit.rename("2", "3");
    edit.rename("1", "2");
    EXPECT_THAT(described(edit.changes()), ElementsAre("rename 1 2", "rename 2 3", "rename b a", "rename a b"));
    expect_result({{"a", "b"}, {"b", "a"}, {"2", "1"}, {"3", "2"}});
}

TEST_F(Edits, ANewNameMustBeFreeInAnyCase) {
    for (const char* name : {"a", "b", "ui/c"}) put(name, "x");
    EXPECT_THAT([&] { edit.rename("a", "b"); }, fails_with("b: already exists"));
    EXPECT_THAT([&] { edit.rename("a", "B"); }, fails_with("only by letter case from b"));
    EXPECT_THAT([&] { edit.write_text("UI/d", ""); }, fails_with("only by letter case from ui"));
    EXPECT_THAT([&] { edit.write_text("a/d", ""); }, fails_with("a: is not a folder"));
    EXPECT_THAT([&] { edit.write_text("ui", ""); }, fails_with("ui: is a folder"));
    EXPECT_THAT([&] { edit.rename("ui", "ui/in"); }, fails_with("into itself"));
    edit.rename("a", "A");
    edit.rename("ui", "UI");
    expect_result({{"A", "x"}, {"b", "x"}, {"UI", "/"}, {"UI/c", "x"}});
}

TEST_F(Edits, AFileAndAFolderCanTradePlaces) {
    put("file", "1");
    put("folder/in", "2");
    edit.rename("file", "file/in");
    edit.remove("folder");
    edit.write_text("folder", "3");
    expect_result({{"file", "/"}, {"file/in", "1"}, {"folder", "3"}});
}

TEST_F(Edits, AnEmptiedFolderStaysAndAnEmptyOneIsListed) {
    put("emptied/a", "a");
    fs::create_directories(project / "empty/inner");
    edit.remove("emptied/a");
    edit.rename("empty", "moved");
    EXPECT_THAT(described(edit.changes()),
                ElementsAre("remove emptied/a", "remove empty/inner/", "create moved/inner/"));
    expect_result({{"emptied", "/"}, {"moved", "/"}, {"moved/inner", "/"}});
}

TEST_F(Edits, AnyNameSurvives) {
    const std::string odd = "a \"b\"\\\n\xFF";
    put(odd, "x");
    edit.rename(odd, odd + "2");
    expect_result({{odd + "2", "x"}});
}

TEST_F(Edits, ChangedFilesGetANewTime) {
    const auto old_time = fs::file_time_type::clock::now() - std::chrono::hours(24);
    for (const char* name : {"a", "b"}) {
        put(name, "old");
        fs::last_write_time(project / name, old_time);
    }
    edit.write_text("a", "new");
    edit.rename("b", "c");
    edit.apply(work);
    const auto applied_time = fs::last_write_time(project / "a");
    EXPECT_GT(applied_time, old_time);
    EXPECT_GT(fs::last_write_time(project / "c"), old_time);
    undo_last_edit(project, work);
    EXPECT_GT(fs::last_write_time(project / "a"), applied_time);
}

long peak_megabytes() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1000;
}

TEST_F(Edits, HugeFilesAreNotHeldInMemory) {
    put("huge", "");
    fs::resize_file(project / "huge", 300'000'000);
    const long before = peak_megabytes();
    EXPECT_THROW((void)edit.read_text("huge"), NotText);
    edit.remove("huge");
    EXPECT_EQ(edit.diff(edit.changes().front(), work).kind, TextDiff::Kind::too_large);
    edit.apply(work);
    undo_last_edit(project, work);
    EXPECT_LT(peak_megabytes() - before, 100);
    EXPECT_EQ(fs::file_size(project / "huge"), 300'000'000);
}

TEST_F(Edits, MuchNewContentWaitsOnDisk) {
    const std::string content(33'000'000, 'x');
    edit.write_bytes("a", to_bytes(content));
    int writes = 0;
    {
        const DiskCalls calls([&](std::string_view call) {
            if (call == "write") ++writes;
            return 0;
        });
        edit.write_bytes("b", to_bytes(content));
    }
    EXPECT_GT(writes, 0);
    edit.apply(work);
    EXPECT_TRUE(get("b") == content);
}

TEST_F(Edits, ThreadsCanShareAnEdit) {
    for (int index = 0; index < 200; ++index) put(std::format("sub/{}", index), "old");
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int first = 0; first < 4; ++first) {
        threads.emplace_back([&, first] {
            for (int index = first; index < 200; index += 4) {
                const std::string name = std::format("sub/{}", index);
                edit.write_text(name, edit.read_text(name) + "er");
                EXPECT_EQ(edit.diff(edit.changes().front(), work).added, 1);
            }
        });
    }
    threads.clear();
    EXPECT_EQ(edit.changes().size(), 200);
}

/// What the calls of an edit do to a tree, in the plainest terms. Each returns whether the call is allowed.
struct Model {
    Tree tree;

    static bool is_under(const std::string& name, const std::string& top) {
        return (name + "/").starts_with(top + "/");
    }

    bool make_parents(const std::string& name) {
        for (auto slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
            if (tree.try_emplace(name.substr(0, slash), "/").first->second != "/") return false;
        }
        return true;
    }
    bool write(const std::string& name, const std::string& text) {
        return make_parents(name) && std::exchange(tree[name], text) != "/";
    }
    bool remove(const std::string& name) {
        return std::erase_if(tree, [&](const auto& entry) { return is_under(entry.first, name); }) > 0;
    }
    bool rename(const std::string& from, const std::string& to) {
        const Tree old = tree;
        if (from == to) return old.contains(from);
        if (!remove(from) || old.contains(to) || (is_under(to, from) && old.at(from) == "/")) return false;
        for (const auto& [name, content] : old) {
            if (is_under(name, from)) tree[to + name.substr(from.size())] = content;
        }
        return make_parents(to);
    }
};

void do_random_call(std::mt19937& random, Edit& edit, Model& model) {
    const auto random_name = [&] {
        std::string name(1, "abc"[random() % 3]);
        while (random() % 5 < 2) name += {'/', "abc"[random() % 3]};
        return name;
    };
    const std::string name = random_name();
    const std::string target = random_name();
    const std::string text = std::to_string(random() % 3);
    const auto kind = random() % 6;
    Model next = model;
    const bool is_allowed = kind < 3   ? next.write(name, text)
                            : kind < 5 ? next.rename(name, target)
                                       : next.remove(name);
    const auto call = [&] {
        kind < 3 ? edit.write_text(name, text) : kind < 5 ? edit.rename(name, target) : edit.remove(name);
    };
    if (is_allowed) {
        ASSERT_NO_THROW(call()) << kind << " " << name << " " << target;
        model = next;
    } else {
        ASSERT_THROW(call(), FileError) << kind << " " << name << " " << target;
    }
    const auto found = model.tree.find(target);
    if (found != model.tree.end() && found->second != "/") {
        ASSERT_EQ(edit.read_text(target), found->second);
    }
}

TEST_F(Edits, RandomEditsAndUndosMatchAModel) {
    for (int seed = 0; seed < 20; ++seed) {
        SCOPED_TRACE(seed);
        reset();
        std::mt19937 random(seed);
        Model model;
        std::vector<Tree> past;
        for (int round = 0; round < 12; ++round) {
            const Tree before = model.tree;
            Edit change(project, "Random");
            for (auto count = random() % 14; count > 0; --count)
                ASSERT_NO_FATAL_FAILURE(do_random_call(random, change, model));
            const bool has_changes = !change.changes().empty();
            ASSERT_TRUE(has_changes || model.tree == before);
            change.apply(work);
            if (has_changes) past.push_back(before);
            ASSERT_EQ(tree(), model.tree);
            for (; !past.empty() && (round == 11 || random() % 4 == 0); past.pop_back()) {
                undo_last_edit(project, work);
                model.tree = past.back();
                ASSERT_EQ(tree(), model.tree);
            }
            ASSERT_EQ(edit_history(project).size(), past.size());
        }
    }
}

}  // namespace
}  // namespace tw::test
