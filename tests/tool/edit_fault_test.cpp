#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <format>
#include <random>
#include <stop_token>

#include "edit_fixture.hpp"

namespace tw::test {
namespace {

namespace fs = std::filesystem;
using testing::AnyOf;
using testing::Contains;
using testing::Pair;

/// An edit with every kind of change, or its undo if the parameter is true.
class EditFaults : public EditFixture, public testing::WithParamInterface<bool> {
protected:
    void SetUp() override { learn_both_sides(); }

    void learn_both_sides() {
        prepare();
        start = state();
        const DiskCalls counting([&](std::string_view call) {
            calls.emplace_back(call);
            return 0;
        });
        act();
        goal = state();
        ASSERT_NE(start, goal);
    }

    void prepare() {
        reset();
        for (const char* name : {"changed", "gone", "a", "b", "reworked", "file", "old/deep/x"}) put(name, name);
        fs::permissions(project / "changed", fs::perms(0755));
        fs::permissions(project / "old", fs::perms(0770));
        fs::create_symlink("a", project / "link");
        for (int index = 0; index < more_files; ++index) put(std::format("many/{}/{}", index % 7, index), "old");
        stage();
        if (GetParam()) edit.apply(work);
    }

    void stage() {
        edit = Edit(project, "Everything");
        edit.write_text("changed", "new");
        edit.remove("gone");
        edit.rename("a", "spare");
        edit.rename("b", "a");
        edit.rename("spare", "b");
        edit.rename("reworked", "new/reworked");
        edit.write_text("new/reworked", "new");
        edit.remove("file");
        edit.write_text("file/in", "new");
        edit.rename("old", "moved");
        edit.rename("link", "link2");
        for (int index = 0; index < more_files; ++index) {
            const std::string name = std::format("many/{}/{}", index % 7, index);
            if (index % 4 < 2) edit.write_text(name, "new");
            if (index % 4 == 2) edit.rename(name, std::format("renamed/{}/{}", index % 5, index));
            if (index % 4 == 3) edit.remove(name);
        }
    }

    void act(Work& with) { GetParam() ? void(undo_last_edit(project, with)) : edit.apply(with); }
    void act() { act(work); }

    /// The files, and the length of the history.
    [[nodiscard]] Tree state() const {
        Tree state = tree_of(project, true);
        state["(history)"] = std::to_string(edit_history(project).size());
        return state;
    }

    void expect_whole_once_settled() {
        const std::optional<SettledEdit> settled = settle_edits(project, work);
        const Tree now = state();
        ASSERT_THAT(now, AnyOf(start, goal));
        ASSERT_FALSE(fs::exists(history / "current"));
        if (!settled) return;
        ASSERT_EQ(settled->is_applied, (now == goal) != GetParam());
        ASSERT_TRUE(settled->kept_aside.empty());
    }

    /// From either side, the other can still be reached.
    void expect_usable() {
        const bool is_at_start = state() == start;
        if (is_at_start == GetParam()) {
            undo_last_edit(project, work);
        } else {
            stage();
            edit.apply(work);
        }
        ASSERT_EQ(state(), is_at_start ? goal : start);
    }

    /// Returns whether it succeeded.
    bool act_with(std::function<int(std::string_view)> hook, Work& with) try {
        const DiskCalls faults(std::move(hook));
        act(with);
        return true;
    } catch (const FileError&) {
        return false;
    } catch (const Stopped&) {
        return false;
    }

    [[nodiscard]] int call_count() const { return static_cast<int>(calls.size()); }

    int more_files = 0;
    Tree start;
    Tree goal;
    std::vector<std::string> calls;
};

TEST_P(EditFaults, OneFailureAtAnyStepLeavesAllAsBefore) {
    for (int step = 0; step < call_count(); ++step) {
        SCOPED_TRACE(step);
        prepare();
        if (!act_with([left = step](std::string_view) mutable { return left-- == 0 ? EIO : 0; }, work)) {
            ASSERT_EQ(state(), start);
            act();
        }
        settle_edits(project, work);
        ASSERT_EQ(state(), goal);
    }
}

TEST_P(EditFaults, ADiskThatStaysFullIsSettledLater) {
    for (int step = 0; step < call_count(); ++step) {
        SCOPED_TRACE(step);
        prepare();
        act_with([left = step](std::string_view) mutable { return left-- <= 0 ? ENOSPC : 0; }, work);
        ASSERT_NO_FATAL_FAILURE(expect_whole_once_settled());
        ASSERT_NO_FATAL_FAILURE(expect_usable());
    }
}

TEST_P(EditFaults, ACancelAtAnyStepLeavesItWhole) {
    int stopped = 0;
    for (int step = 0; step < call_count(); ++step) {
        prepare();
        std::stop_source stop;
        Work stoppable(stop.get_token());
        const bool ended = act_with(
            [&, left = step](std::string_view) mutable {
                if (left-- == 0) stop.request_stop();
                return 0;
            },
            stoppable);
        ASSERT_EQ(state(), ended ? goal : start) << step;
        ASSERT_FALSE(fs::exists(history / "current"));
        stopped += ended ? 0 : 1;
    }
    EXPECT_GT(stopped, 10);
}

TEST_P(EditFaults, AKillAtAnyStepIsSettledEvenInACopy) {
    for (int step = 0; step < call_count(); ++step) {
        SCOPED_TRACE(step);
        prepare();
        ASSERT_TRUE(run_until_killed(step, [&] { act(); }));
        ASSERT_TRUE(fs::exists(project / "changed")) << "a file whose content changes is never missing";
        if (step % 2 == 1) {
            fs::copy(project, folder / "copy", fs::copy_options::recursive | fs::copy_options::copy_symlinks);
            for (const char* name : {"old", "moved"}) {
                if (fs::exists(project / name))
                    fs::permissions(folder / "copy" / name, fs::status(project / name).permissions());
            }
            fs::remove_all(project);
            fs::rename(folder / "copy", project);
        }
        ASSERT_NO_FATAL_FAILURE(expect_whole_once_settled());
        ASSERT_NO_FATAL_FAILURE(expect_usable());
    }
}

TEST_P(EditFaults, AKillOnTheWayBackIsSettled) {
    const int last_sync =
        call_count() - 1 - static_cast<int>(std::ranges::find(calls.rbegin(), calls.rend(), "fsync") - calls.rbegin());
    bool was_killed = true;
    for (int step = 0; was_killed; ++step) {
        SCOPED_TRACE(step);
        prepare();
        was_killed = run_until_killed(-1, [&] {
            act_with(
                [index = -1, last_sync, step](std::string_view) mutable {
                    if (++index == last_sync + 1 + step) std::raise(SIGKILL);
                    return index == last_sync ? EIO : 0;
                },
                work);
        });
        ASSERT_NO_FATAL_FAILURE(expect_whole_once_settled());
    }
}

TEST_P(EditFaults, SettlingKeepsWhatTheUserWroteAfterAKill) {
    int kept_aside = 0;
    for (int step = 0; step < call_count(); ++step) {
        SCOPED_TRACE(step);
        prepare();
        ASSERT_TRUE(run_until_killed(step, [&] { act(); }));
        // One is written in place, one is saved by a rename, and one takes the name of a folder.
        put("changed", "own 1");
        fs::rename(folder.write("saved", "own 2"), project / "a");
        const bool takes_folder = !fs::exists(project / "moved");
        if (takes_folder) put("moved", "own 3");
        const Tree written = tree();

        const std::optional<SettledEdit> settled = settle_edits(project, work);
        for (const auto& [name, content] : written) {
            if (content.starts_with("own")) {
                ASSERT_EQ(get(name), content);
            }
        }
        ASSERT_THAT(tree(), Contains(Pair(testing::_, "old/deep/x")));
        for (const Name& name : settled ? settled->kept_aside : std::vector<Name>()) {
            ASSERT_TRUE(name.extension() == ".kept" && fs::exists(project / name.text()));
            ++kept_aside;
        }
    }
    EXPECT_GT(kept_aside, 0);
}

TEST_P(EditFaults, ASaveAtAnyStepIsNeverLost) {
    for (int step = 0; step < call_count(); ++step) {
        // No system call replaces a file only if it is still the same one.
        if (calls[step] == "renameat") continue;
        prepare();
        const auto save = [&, left = step](std::string_view) mutable {
            if (left-- == 0) fs::rename(folder.write("saved", "own"), project / "changed");
            return 0;
        };
        const bool ended = act_with(save, work);
        ASSERT_EQ(get("changed"), "own") << step;
        Tree now = state();
        const Tree& expected = ended ? goal : start;
        now["changed"] = expected.at("changed");
        ASSERT_EQ(now, expected) << step;
    }
}

TEST_P(EditFaults, WorksWithoutHardLinksOrRenameFlags) {
    prepare();
    EXPECT_TRUE(act_with(
        [](std::string_view call) { return call == "linkat"      ? EPERM
                                           : call == "renameat2" ? EINVAL
                                                                 : 0; }, work));
    EXPECT_EQ(state(), goal);
}

TEST_P(EditFaults, AnotherFileSystemIsRefusedWhole) {
    prepare();
    int moves = 0;
    const DiskCalls mount([&](std::string_view call) { return call == "renameat2" && ++moves == 3 ? EXDEV : 0; });
    EXPECT_THAT([&] { act(); }, fails_with("is on another file system"));
    EXPECT_EQ(state(), start);
}

TEST_P(EditFaults, EachPhaseIsSyncedOnceBeforeTheNext) {
    more_files = 200;
    calls.clear();
    learn_both_sides();
    // S is syncs, J the journal's rename, and M other changes. The files that are replaced count as M.
    std::string phases;
    for (std::size_t index = 0; index < calls.size(); ++index) {
        const auto is_sync = [&](std::size_t at) {
            return at < calls.size() && calls[at].find("sync") != std::string::npos;
        };
        const char phase = is_sync(index) ? 'S' : calls[index] == "renameat" && is_sync(index - 1) ? 'J' : 'M';
        if (!phases.ends_with(phase)) phases += phase;
    }
    EXPECT_EQ(phases, GetParam() ? "MSMSJSMSM" : "MSJSMSJSMSM");
    EXPECT_LT(std::ranges::count(calls, "fsync") + std::ranges::count(calls, "syncfs"), 40);
}

/// TICKWORK_FULL_KILL_TEST=1 makes it 200 kills of an edit of 1,000 files.
TEST_P(EditFaults, RandomKillsOfALargeEditAreSettled) {
    const bool is_full = std::getenv("TICKWORK_FULL_KILL_TEST") != nullptr;
    more_files = is_full ? 1000 : 60;
    calls.clear();
    learn_both_sides();
    std::mt19937 random(13);
    int finished = 0;
    const int kills = is_full ? 200 : 20;
    for (int kill = 0; kill < kills; ++kill) {
        SCOPED_TRACE(kill);
        prepare();
        ASSERT_TRUE(run_until_killed(static_cast<int>(random() % calls.size()), [&] { act(); }));
        if (kill % 2 == 1)
            run_until_killed(static_cast<int>(random() % more_files), [&] { settle_edits(project, work); });
        ASSERT_NO_FATAL_FAILURE(expect_whole_once_settled());
        finished += state() == goal ? 1 : 0;
    }
    RecordProperty("finished", finished);
    EXPECT_GT(finished, 0);
    EXPECT_LT(finished, kills);
}

INSTANTIATE_TEST_SUITE_P(, EditFaults, testing::Bool(),
                         [](const auto& undoes) { return undoes.param ? "Undo" : "Apply"; });

}  // namespace
}  // namespace tw::test
