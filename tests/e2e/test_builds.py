"""Recipes, selections, watches and limits, with the real tools."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image
from test_crash_safety import obey_permissions
from test_run_command import stopping, wait_until
from window import open_window

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def project(tmp_path):
    for index, name in enumerate(["a", "b", "ui/c", "ui/d"]):
        path = tmp_path / f"art/{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4), (index * 50, 0, 0)).save(path)
    return tmp_path


def write_recipe(project, *steps):
    tables = ("[[step]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in step.items()) for step in steps)
    (project / "tickwork.toml").write_text("format = 1\n" + "".join(tables))


def frames(folder):
    return sorted(json.loads((folder / "atlas-0.json").read_text())["frames"])


def test_two_atlases_in_one_folder_both_fail_and_the_old_one_stays(tickwork, project):
    atlas = {"tool": "pack-atlas", "input": "art", "output": "out"}
    write_recipe(project, atlas | {"name": "UI", "include": "ui"})
    tickwork.run("build", cwd=project)
    write_recipe(project, atlas | {"name": "UI", "include": "ui"}, atlas | {"name": "Rest", "exclude": "ui"})
    errors = tickwork.run("build", "--prune", cwd=project, status=1).stderr
    assert "in the step 'UI'" in errors and "in the step 'Rest'" in errors
    assert frames(project / "out") == ["ui/c.png", "ui/d.png"]


def test_an_atlas_takes_a_selection_and_never_other_outputs(tickwork, project):
    tickwork.run("convert-images", ".", "build/convert-images", cwd=project)
    for _ in range(2):
        assert "left out 4 earlier outputs" in tickwork.run("pack-atlas", ".", "build/atlas", cwd=project).stdout
        assert len(frames(project / "build/atlas")) == 4
    tickwork.run("pack-atlas", "art", "some", "--only", "a.png", "--only", "ui/", "--include", "[ac].*", cwd=project)
    assert frames(project / "some") == ["a.png", "ui/c.png"]


def test_an_unreadable_folder_or_a_broken_link_fails_the_atlas_and_the_audit(tickwork, project):
    tickwork.run("pack-atlas", "art", "out", cwd=project)
    (project / "art/ui").chmod(0)
    items = tickwork.items("pack-atlas", "art", "out", cwd=project, status=1, preexec_fn=obey_permissions)
    (project / "art/ui").chmod(0o755)
    assert items["atlas"]["message"] == "part of its folder can't be read: ui: Permission denied"
    shutil.rmtree(project / "art/ui")
    (project / "art/ui").symlink_to("../unmounted")
    tickwork.run("pack-atlas", "art", "out", "--prune", cwd=project, status=1)
    assert len(frames(project / "out")) == 4
    assert tickwork.items("audit", "art", cwd=project, status=1)["ui"]["findings"][0]["message"] == "is a broken link"


def test_a_run_says_what_it_passed_over_and_which_glob_matched_nothing(tickwork, project):
    for name in ("x.gif", "y.GIF", "z.m4a"):
        (project / "art" / name).touch()
    assert "doesn't take: 2 .gif, 1 .m4a" in tickwork.run("convert-images", "art", "out", cwd=project).stdout
    result = tickwork.run("convert-images", "art", "out", "--include", "*.pgn", cwd=project)
    assert "include '*.pgn' matched nothing" in result.stderr
    assert (
        "has no 'art/a.png'" in tickwork.run("convert-images", "art", "out", "--only", "art/a.png", cwd=project).stderr
    )


def test_a_recipes_paths_mean_what_people_mean(tickwork, project):
    step = {"tool": "convert-images", "input": "art"}
    write_recipe(project, step | {"output": "~/b", "exclude": "art/ui"})
    tickwork.run("build", cwd=project)
    assert sorted(path.name for path in (tickwork.home / "b").rglob("*.png")) == ["a.png", "b.png"]
    for output in ("C:/game/b", "D:\\b", "\\\\server\\b", "$HOME/b", "%APPDATA%/b"):
        write_recipe(project, step | {"output": output})
        assert f"tickwork.toml:5: {output} " in tickwork.run("build", cwd=project, status=2).stderr
        tickwork.run("convert-images", "art", output, cwd=project, status=2)
    assert sorted(path.name for path in project.iterdir()) == [".tickwork", "art", "tickwork.toml"]


@pytest.mark.parametrize("flag", ["--report", "--trace"])
def test_a_report_or_trace_replaces_only_an_earlier_one_or_an_empty_file(tickwork, project, flag):
    write_recipe(project, {"tool": "pack-atlas", "input": "art", "output": "out"})
    (project / "notes.json").write_text('{"format":1}')
    tickwork.run("build", flag, "out/atlas-0.json", cwd=project, status=1)
    for name in ("tickwork.toml", "out/atlas-0.json", "notes.json"):
        before = (project / name).read_bytes()
        assert "can't replace it" in tickwork.run("build", flag, name, cwd=project, status=2).stderr
        assert (project / name).read_bytes() == before
    assert len(frames(project / "out")) == 4
    tickwork.run("build", flag, "tickwork.toml", "--overwrite", cwd=project, status=2)
    tickwork.run("build", flag, "notes.json", "--overwrite", cwd=project)
    (project / "empty").touch()
    for name in ("notes.json", "empty", "empty"):
        tickwork.run("build", flag, name, cwd=project)


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("optimize-models", "a.fbx"),
        ("optimize-models", "a.obj"),
        ("optimize-models", "a.glb"),
        ("convert-audio", "a.wav"),
        ("convert-images", "a.tga"),
    ],
)
def test_a_git_lfs_pointer_is_named_as_one(tickwork, tmp_path, tool, name):
    (tmp_path / name).write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n")
    for command in ([tool, name, "out"], ["audit", name]):
        assert "is a Git LFS pointer" in tickwork.items(*command, cwd=tmp_path, status=1)[name]["message"]


def test_a_maze_of_links_is_refused_unless_it_is_excluded(tickwork, project):
    for index in range(19):
        (project / f"art/maze/{index}").mkdir(parents=True)
        for earlier in range(index):
            (project / f"art/maze/{index}/to{earlier}").symlink_to(f"../{earlier}")
    errors = tickwork.run("convert-images", "art", "out", cwd=project, status=1).stderr
    assert "/to" in errors and "lead to the same folders" in errors
    assert len(tickwork.items("convert-images", "art", "out", "--exclude", "maze", cwd=project)) == 4


def test_there_is_a_worker_for_each_core_that_the_process_may_use(tickwork, project):
    def use_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    alone = ("sh", "-c", 'mkdir busy && sleep 0.02 && rmdir busy && touch "$1"', "{in}", "{out}")
    write_recipe(project, *({"tool": "run-command", "input": "art", "output": out, "command": alone} for out in "xy"))
    tickwork.run("build", cwd=project, preexec_fn=use_one_core)


def test_the_steps_share_one_memory_allowance_within_the_process_limit(tickwork, project):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    Image.new("RGBA", (4096, 4096)).save(project / "large.png", compress_level=1)
    step = {"tool": "convert-images", "input": "large.png", "max-size": 64}
    write_recipe(project, *(step | {"output": f"out/{index}"} for index in range(12)))
    tickwork.run("build", "--jobs", 12, cwd=project, preexec_fn=limit_memory)


def test_the_records_need_no_shared_memory_map(tickwork, project):
    listing = ("--", "sh", "-c", 'ls out/.tickwork > "$0"', "{out}")
    tickwork.run("run-command", "art", "out", "--jobs", 1, *listing, cwd=project)
    listed = (project / "out/ui/d.png").read_text().split()
    assert "records.db-wal" in listed and "records.db-shm" not in listed


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two users")
@pytest.mark.parametrize("mode", [None, 0o644])
def test_two_users_of_a_group_share_an_output_folder(tickwork, project, mode):
    with tempfile.TemporaryDirectory() as name:
        shared = Path(name)
        os.chown(shared, 0, 4000)
        shared.chmod(0o775)
        shutil.copytree(project / "art", shared / "art")
        for user in (4001, 4002, 4001):
            Image.new("L", (4, 4), user % 256).save(shared / "art/a.png")
            # Reading anything lets them reach the program, wherever the checkout is.
            become = ["setpriv", f"--reuid={user}", "--regid=4000", "--clear-groups"]
            become += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
            subprocess.run(
                [*become, tickwork.binary, "convert-images", "art", "out"], cwd=shared, umask=0o002, check=True
            )
            assert Image.open(shared / "out/a.png").getpixel((0, 0)) == user % 256
            assert (shared / "out/.tickwork/records.db").stat().st_mode & 0o777 == 0o664
            if mode:
                (shared / "out/.tickwork/records.db").chmod(mode)


@pytest.mark.parametrize("redirect", ["> audit.log", "| tee audit.txt > /dev/null"])
def test_a_watch_does_not_chase_its_own_log(tickwork, project, redirect):
    script = f'"$0" audit . --watch 2> ../{project.name}.errors {redirect}'
    log, errors = project / redirect.split()[1 if redirect[0] == ">" else 2], project.with_suffix(".errors")
    with subprocess.Popen(["sh", "-c", script, tickwork.binary], cwd=project, start_new_session=True) as process:
        try:
            wait_until(lambda: log.exists() and "Audit: " in log.read_text())
            if "tee" in redirect:
                wait_until(lambda: "audit.txt changes in every round" in errors.read_text())
            rounds = log.read_text().count("Audit: ")
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.6)
            assert log.read_text().count("Audit: ") == rounds
        finally:
            os.killpg(process.pid, 15)


def test_a_watched_program_that_leaves_backups_is_held(tickwork, project):
    command = (
        "run-command",
        "art",
        "out",
        "--watch",
        "--",
        "sh",
        "-c",
        'cp "$0" "$0.bak"; cp "$0" "$1"',
        "{in}",
        "{out}",
    )
    with stopping(
        tickwork.start(*command, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    ) as process:
        assert ".bak changes in every round" in process.stderr.readline()


def test_a_step_waits_for_an_earlier_one_whose_output_its_command_names(tickwork, project):
    slow = ["sh", "-c", 'sleep 0.1; cp "$0" "$1"', "{in}", "{out}"]
    write_recipe(
        project,
        {"tool": "run-command", "input": "art/a.png", "output": "made", "command": slow},
        {"tool": "run-command", "input": "art/b.png", "output": "out", "command": ["cp", "made/a.png", "{out}"]},
    )
    for text in ("one", "two"):
        (project / "art/a.png").write_text(text)
        tickwork.run("build", cwd=project)
        assert (project / "out/b.png").read_text() == text


def test_a_program_may_be_tickwork_itself(tickwork, project):
    inner = ("sh", "-c", '"$2" convert-images "$0" "${1%/*}" --format webp', "{in}", "{out}", tickwork.binary)
    tickwork.run("run-command", "art/a.png", "out", "--ext", ".webp", "--timeout", 60, "--", *inner, cwd=project)
    assert Image.open(project / "out/a.webp").size == (4, 4)


def test_a_watch_hears_of_a_missing_script_and_outlives_its_own_folder(tickwork, project):
    game = project / "game"
    shutil.copytree(project / "art", game / "art")
    command = ("run-command", "art", "out", "--watch", "--", "sh", "tools/x.sh", "{out}")
    with stopping(
        tickwork.start(*command, cwd=game, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    ) as process:
        assert any("4 failed" in line for line in process.stdout)
        for word in ("one", "two"):
            (game / "tools").mkdir()
            (game / "tools/x.sh").write_text(f'echo {word} > "$1"')
            wait_until(
                lambda word=word: (game / "out/a.png").exists() and (game / "out/a.png").read_text() == f"{word}\n"
            )
            assert any("4 done" in line for line in process.stdout)
            shutil.rmtree(game)
            shutil.copytree(project / "art", game / "art")


def test_what_the_first_release_stored_still_builds_without_a_yes(tickwork, tmp_path):
    project = shutil.copytree(RELEASED / "project", tmp_path / "project")
    # The step's program now gives other bytes, as a tool's next version would.
    tickwork.env["GREETING"] = "new"
    Image.new("RGB", (4, 4), "blue").save(project / "art/a.png")
    recipe = project / "tickwork.toml"
    recipe.write_text(recipe.read_text().replace('output = "mid"', 'output = "mid"\nexclude = "wip*"'))
    assert "has no record" not in tickwork.run("build", "--dry-run", cwd=project).stdout
    tickwork.run("build", "--prune", cwd=project)
    assert (project / "out/note.txt").read_text() == "new\n"
    assert frames(project / "out") == ["a.png"]
    assert sorted(path.name for path in (project / "mid").glob("*.*g")) == ["a.png"]
    assert (project / "out/by-hand.webp").exists()
    assert {item["status"] for item in tickwork.items("build", cwd=project).values()} == {"fresh"}
    with closing(sqlite3.connect(project / "out/.tickwork/records.db")) as records:
        assert records.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_first_releases_settings_open_whole(tickwork, display, project):
    stored = tickwork.home / ".config/tickwork/settings.json"
    stored.parent.mkdir(parents=True)
    text = (RELEASED / "settings.json").read_text().replace("/projects/game", str(project))
    stored.write_text(text)
    with open_window(tickwork, display, project) as window:
        window.menu("Tools", "Images", "Convert images…")
        window.click("Form/Run")
        window.until_shown("Jobs/Convert images/Done")
        window.menu("View", "Dark theme")
        window.process.terminate()
        window.wait()
    assert (project / "out/ui/c.png").exists()
    assert json.loads(stored.read_text()).items() >= (json.loads(text) | {"theme": "dark"}).items()
