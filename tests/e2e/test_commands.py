"""Commands and their edits, in the terminal and in the window, on hosts that an outside author would write."""

import json
import signal
import subprocess

import pytest
from conftest import Tickwork
from PIL import Image
from window import open_window

SCENE = b'\xef\xbb\xbf[gd_scene]\r\n\t[ext_resource path="res://old.png"]\r\n[node]\r\n'
RETARGET = ("retarget", "--from", "old.png", "--to", "art/new.png")


def host(name, home):
    program = Tickwork(home)
    program.binary = program.binary.with_name(name)
    return program


@pytest.fixture
def retarget(tickwork):
    return host("retarget", tickwork.home)


@pytest.fixture
def studio(tickwork):
    return host("command_host", tickwork.home)


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game/levels").mkdir(parents=True)
    for name in ("one.tscn", "two.tscn", "three.tscn", "levels/four.tscn"):
        (tmp_path / "game" / name).write_bytes(SCENE)
    Image.new("RGB", (8, 8), "red").save(tmp_path / "game/old.png")
    return tmp_path / "game"


def rewritten(game):
    assert all(path.read_bytes() in (SCENE, SCENE.replace(b"old.png", b"art/new.png")) for path in game.rglob("*.tscn"))
    return sorted(path.stem for path in game.rglob("*.tscn") if path.read_bytes() != SCENE)


def test_a_terminal_prints_an_edit_and_applies_it_only_with_yes(retarget, tickwork, game):
    refused = retarget.run(*RETARGET, "one.tscn", "levels", cwd=game, status=1)
    assert '-\t[ext_resource path="res://old.png"]\n+\t[ext_resource path="res://art/new.png"]\n' in refused.stdout
    assert "modify    levels/four.tscn\n" in refused.stdout and "--yes" in refused.stderr
    dry = retarget.run(*RETARGET, "one.tscn", "levels", "--dry-run", "--yes", cwd=game)
    assert "res://art/new.png" in dry.stdout and "2 files to change" in dry.stdout
    assert rewritten(game) == [] and not (game / ".tickwork").exists()

    report = game.parent / "report.json"
    retarget.run(*RETARGET, "--yes", game / "one.tscn", "--project", game, game / "levels", "--report", report)
    assert rewritten(game) == ["four", "one"]
    changes = [{"change": "modify", "file": name} for name in ("levels/four.tscn", "one.tscn")]
    edits = json.loads(report.read_text())["command"]["edits"]
    assert edits == [{"title": "Retarget old.png", "applied": True, "changes": changes}]
    assert "Nothing to change" in retarget.run(*RETARGET, "one.tscn", cwd=game).stdout

    assert "modify    one.tscn" in tickwork.run("undo", "--dry-run", cwd=game).stdout
    assert rewritten(game) == ["four", "one"]
    assert "Undid 'Retarget old.png' (2 files)" in tickwork.run("undo", game).stdout
    assert rewritten(game) == []
    assert "undo" in tickwork.run("undo", cwd=game, status=1).stderr


def test_undo_refuses_a_file_that_was_saved_since(retarget, game):
    retarget.run(*RETARGET, ".", "--yes", cwd=game)
    (game / "two.tscn").write_bytes(SCENE)
    (game / "one.tscn").write_text("mine")
    assert "one.tscn" in retarget.run("undo", cwd=game, status=1).stderr
    assert (game / "one.tscn").read_text() == "mine" and (game / "three.tscn").read_bytes() != SCENE


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (RETARGET, "works on chosen files"),
        (("retarget", "one.tscn", "--from", "a"), "the option to must be given"),
        ((*RETARGET, "old.png"), "no file that retarget takes (.tscn .tres .mtl)"),
        ((*RETARGET, "five.tscn"), "five.tscn: no such file"),
        ((*RETARGET, "one.tscn", "--yse"), "did you mean '--yes'"),
        (("retraget",), "did you mean 'retarget'"),
    ],
)
def test_a_wrong_call_says_why_in_the_hosts_name(retarget, game, words, cause):
    error = retarget.run(*words, cwd=game, status=2).stderr
    assert error.startswith("retarget: ") and cause in error


def test_an_edit_stays_inside_the_project(retarget, game):
    assert "one.tscn" in retarget.run(*RETARGET, "../one.tscn", "--yes", cwd=game / "levels", status=1).stderr
    assert rewritten(game) == []


def test_an_outside_host_has_its_own_name_and_our_tools(retarget, game):
    overview = retarget.run("--help").stdout
    assert "  retarget build" in overview and "cook-textures" in overview and "  tickwork " not in overview
    assert "Usage: retarget retarget FILES..." in retarget.run("retarget", "--help").stdout
    assert retarget.items("cook-textures", game, game / "out")["old.png"]["status"] == "done"


def test_a_terminal_prints_each_question_with_the_answer_that_it_took(studio, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/x.log").write_text("x")
    (tmp_path / "a.txt").write_text("a")
    asked = studio.run("tidy-up", cwd=tmp_path, status=1).stdout
    assert asked.startswith("Where to? attic\nDelete the logs too? No\n") and "x.log" not in asked
    done = studio.run("tidy-up", "--yes", cwd=tmp_path).stdout
    assert done.startswith("Where to? attic\nDelete the logs too? Yes\n")
    assert "rename    a.txt -> attic/a.txt\n" in done and "delete    logs/x.log\n" in done
    assert (tmp_path / "attic/a.txt").read_text() == "a" and not (tmp_path / "logs").exists()


def test_findings_have_their_lines(studio, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("fine\nTODO one\n")
    assert studio.run("list-marks", cwd=tmp_path).stderr == "warning   in/a.txt:2: TODO one\n"
    stamp = ("stamp", "in", "out", "--stamp", "in/a.txt")
    for status in ("done", "fresh"):
        item = studio.items(*stamp, cwd=tmp_path)["a.txt"]
        assert (item["status"], item["findings"][0]["line"], item["letters"]) == (status, 2, 5)
    (tmp_path / "in/b.txt").write_text("\n\nFIXME two\n")
    assert "error     in/b.txt:3: FIXME two\n" in studio.run("list-marks", cwd=tmp_path, status=1).stderr
    errors = studio.run(*stamp, cwd=tmp_path, status=1).stderr
    assert "in/b.txt:3: FIXME two\n" in errors and "in/a.txt:2: TODO one\n" in errors


def test_a_path_option_starts_at_the_recipe_and_is_a_dependency(studio, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "art/stamps").mkdir(parents=True)
    (tmp_path / "in/a.txt").write_text("a")
    step = "[[step]]\ntool = 'stamp'\ninput = 'in'\noutput = '{}'\nstamp = '{}'\n"
    steps = step.format("by-file", r"art\stamps\one") + step.format("by-folder", "art")
    (tmp_path / "tickwork.toml").write_text("format = 1\n" + steps)

    def build():
        done = studio.run("build", tmp_path, cwd="/").stdout.count("1 done")
        return done, (tmp_path / "by-file/a.txt").read_text(), (tmp_path / "by-folder/a.txt").read_text()

    (tmp_path / "art/stamps/one").write_text("first")
    assert build() == (2, "first", "2")
    assert build() == (0, "first", "2")
    (tmp_path / "art/stamps/two").write_text("")
    assert build() == (1, "first", "3")
    (tmp_path / "art/stamps/one").write_text("second")
    assert build() == (2, "second", "3")
    with studio.start("build", tmp_path, "--watch", stdout=subprocess.PIPE, text=True) as watch:
        lines = iter(watch.stdout)
        assert all(any("1 fresh" in line for line in lines) for _ in range(2))
        (tmp_path / "art/stamps/three").write_text("")
        assert any("1 done" in line for line in lines)
        watch.terminate()
    assert (tmp_path / "by-folder/a.txt").read_text() == "4"


def test_the_last_line_of_a_crash_names_the_tool_the_stage_and_the_file(studio, tmp_path):
    (tmp_path / "crash.txt").write_text("")
    words = ("stamp", tmp_path / "crash.txt", tmp_path / "out", "--stamp", "none")
    with studio.start(*words, stderr=subprocess.PIPE, text=True) as process:
        lines = process.stderr.read().splitlines()
    assert process.returncode == -signal.SIGSEGV
    assert lines[-1] == f"command_host: crashed (Segmentation fault) in stamp, at the stage 'Stamping', on {words[1]}"


def test_select_run_review_apply_and_undo_in_the_window(retarget, display, game):
    with open_window(retarget, display, game) as window:
        window.click("Assets/one.tscn")
        window.xdotool("keydown", "ctrl")
        window.click("Assets/two.tscn")
        window.xdotool("keyup", "ctrl")
        window.click("Assets/two.tscn", button=3)
        window.click("Menu/Retarget…")
        assert window.title() == "game · retarget"
        window.fill("Form/from", "old.png")
        window.fill("Form/to", "art/new.png")
        window.click("Form/Run")
        window.click("Review/Files/two.tscn")
        window.until_shown('Diff/Added/\t[ext_resource path="res://art/new.png"]')
        assert rewritten(game) == []
        window.click("Review/Apply")
        window.until_shown("2 files changed")
        assert rewritten(game) == ["one", "two"]
        window.menu("Edit", "Undo Retarget old.png")
        window.until_shown("Undid 'Retarget old.png'")
        assert rewritten(game) == []


def test_a_panel_beside_assets_sees_the_selection_and_starts_a_command(studio, display, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.txt").write_text("")
    (tmp_path / "deep/b.txt").write_text("\nTODO soon")
    with open_window(studio, display, tmp_path) as window:
        window.click("Assets/a.txt")
        window.until_shown("Inspector/Chosen: a.txt")
        window.click("Inspector/Find marks")
        window.click("Findings/deep/b.txt/deep/b.txt:2")
        window.until_shown("Inspector/Chosen: b.txt")
