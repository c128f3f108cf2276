"""Scripts that misbehave harm nothing but their own item or command."""

import json
import signal
import subprocess

import pytest
from misbehaving import FAILURES, HANGS, processes_of, write_script
from script_files import script, until, write
from window import PATIENCE_SECONDS

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def game(tmp_path):
    write(tmp_path / "gäme", {"in/a.txt": "a", "in/bad.txt": "whole", "in/c.txt": "c", "out/bad.txt": "earlier"})
    return tmp_path / "gäme"


def assert_unharmed(tickwork, game):
    assert (game / "in/bad.txt").read_text() == "whole" and (game / "out/bad.txt").read_text() == "earlier"
    assert not list(game.glob("out/.tickwork/run-*"))
    until(lambda: not processes_of(tickwork.home))


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_costs_one_item_and_names_its_cause_and_its_line(tickwork, game, name):
    body, cause = FAILURES[name]
    line = write_script(game, name, "tool", body)
    report = game.parent / "report.json"
    words = ("script", name, "in", "out", "--overwrite", "--jobs", 1, "--report", report)
    assert tickwork.start(*words, cwd=game, **QUIET).wait(PATIENCE_SECONDS) == 1
    items = json.loads(report.read_text())["items"]
    assert [item["status"] for item in items] == ["done", "failed", "done"]
    assert items[1]["message"].startswith(f"{name}.py:{line}: {cause}")
    assert_unharmed(tickwork, game)


@pytest.mark.parametrize("name", FAILURES)
def test_a_command_that_fails_applies_nothing(tickwork, game, name):
    body, cause = FAILURES[name]
    line = write_script(game, name, "command", body)
    with tickwork.start("script", name, "--yes", cwd=game, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert f"{name}.py:{line}: {cause}" in run.stderr.read().decode().splitlines()[-1]
    assert run.returncode == 1
    assert_unharmed(tickwork, game)


@pytest.mark.parametrize("kind", ["tool", "command"])
@pytest.mark.parametrize("name", HANGS)
def test_a_cancel_ends_any_script_and_all_that_it_started(tickwork, game, name, kind):
    write_script(game, name, kind, HANGS[name])
    more = ("in", "out", "--overwrite") if kind == "tool" else ("--yes",)
    with tickwork.start("script", name, *more, cwd=game, **QUIET) as run:
        until((game.parent / "started").exists)
        if name in ("daemon", "hanging_program"):
            until(lambda: ("sleep", "S") in processes_of(tickwork.home).values())
        run.send_signal(signal.SIGINT)
        assert run.wait(PATIENCE_SECONDS) == 130
    assert_unharmed(tickwork, game)


@pytest.mark.parametrize(("name", "processes"), [("long_native_call", 3), ("daemon", 4), ("forking", 18)])
def test_no_process_outlives_a_killed_tickwork(tickwork, game, name, processes):
    write_script(game, name, "command", HANGS[name])
    with tickwork.start("script", name, cwd=game, **QUIET) as run:
        until(lambda: (game.parent / "started").exists() and len(processes_of(tickwork.home)) == processes)
        run.kill()
    assert_unharmed(tickwork, game)


def test_a_cancel_is_an_exception_that_except_exception_lets_pass(tickwork, game):
    body = "try:\n    time.sleep(999)  # here\nexcept Exception:\n    print('swallowed')"
    write_script(game, "polite", "command", body)
    with tickwork.start("script", "polite", "--yes", cwd=game, stdout=subprocess.PIPE, text=True) as run:
        until((game.parent / "started").exists)
        run.send_signal(signal.SIGINT)
        assert run.stdout.read() == "polite: cancelled\n"
    assert_unharmed(tickwork, game)


def test_a_script_that_changes_its_input_stops_the_batch(tickwork, game):
    script(game, "@tw.tool('Oops', makes='.txt')\ndef oops(item):\n    item.input.write_text('x')")
    assert "a.txt" in tickwork.run("script", "oops", "in/a.txt", "new", cwd=game, status=1).stderr
    assert not (game / "new/a.txt").exists()


def test_a_top_level_that_hangs_holds_up_no_other_script(tickwork, game):
    write_script(game, "stuck", "top level", HANGS["long_native_call"])
    script(game, "@tw.command('Fine')\ndef fine(): print('ran')")
    assert tickwork.run("script", "fine", cwd=game).stdout == "ran\n"
    assert not (game.parent / "started").exists()
    assert "stuck.py: its top level still ran after 10" in tickwork.run("script", cwd=game, status=1).stderr
