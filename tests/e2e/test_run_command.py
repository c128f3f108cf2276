"""run-command: any program as a tool."""

import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from window import open_window

# Starts a child and a grandchild in a session of its own, and notes all three process ids.
FAMILY = 'echo started; sleep 300 & a=$!; setsid sleep 300 & echo "$$ $a $!" > ids.tmp; mv ids.tmp ids; wait'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("a")
    return tmp_path


def shell(script):
    return ("--", "sh", "-c", script, "{in}", "{out}")


@contextmanager
def stopping(process):
    with process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    limit = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.01)


def is_running(process_id):
    try:
        return ") Z " not in Path(f"/proc/{process_id}/stat").read_text()
    except OSError:
        return False


def test_names_are_filled_in_with_no_shell(tickwork, project):
    names = ["$(touch hacked); x.blend", "{out}.blend", "-rf.blend"]
    for name in names:
        (project / "in" / name).write_text(name)
    command = ("--", "dd", "if={in}", "of={out}")
    items = tickwork.items("run-command", "in", "out", "--include", "*.blend", "--ext", "glb", *command, cwd=project)
    for name in names:
        assert (project / "out" / name).with_suffix(".glb").read_text() == name
        assert "records out" in items[name]["log"]
    assert not (project / "hacked").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (shell('echo half > "$1"; exit 3'), "sh exited with status 3"),
        (shell('echo half > "$1"; ulimit -c 0; kill -SEGV $$'), "sh crashed (Segmentation fault)"),
        (shell("true"), "sh ended well, but wrote no file to {out}"),
        (("--", "no-such-program"), "no-such-program: can't be started: No such file or directory"),
    ],
)
def test_a_program_that_fails_keeps_the_previous_output(tickwork, project, command, message):
    tickwork.run("run-command", "in", "out", *shell('cp "$0" "$1"'), cwd=project)
    assert tickwork.items("run-command", "in", "out", *command, cwd=project, status=1)["a.txt"]["message"] == message
    assert (project / "out/a.txt").read_text() == "a"


def test_a_failure_shows_the_end_of_a_long_log(tickwork, project):
    command = shell("seq 300000; echo the cause >&2; exit 1")
    printed = tickwork.run("run-command", "in", "out", *command, cwd=project, status=1).stderr
    assert "300000\n          the cause\n" in printed
    assert len(printed) < 1000


def test_a_timeout_ends_the_whole_tree_and_keeps_the_log(tickwork, project):
    item = tickwork.items("run-command", "in", "out", "--timeout", 1, *shell(FAMILY), cwd=project, status=1)["a.txt"]
    assert (item["message"], item["log"]) == ("sh timed out after 1.0 s", "started\n")
    wait_until(lambda: not any(map(is_running, (project / "ids").read_text().split())))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_cancel_ends_the_whole_tree(tickwork, project, stop):
    with stopping(tickwork.start("run-command", "in", "out", *shell(FAMILY), cwd=project)) as process:
        wait_until((project / "ids").exists)
        process.send_signal(stop)
        assert process.wait(60) == 130
    wait_until(lambda: not any(map(is_running, (project / "ids").read_text().split())))
    assert sorted(path.name for path in (project / "out").rglob("*")) == [".tickwork", "lock", "records.db"]


def test_a_changed_script_rebuilds_but_a_log_does_not(tickwork, project):
    def rebuilt_because():
        command = ("--", "sh", "export.sh", "{out}", "export.log")
        return tickwork.items("run-command", "in", "out", *command, cwd=project)["a.txt"]["reason"]

    (project / "export.log").touch()
    (project / "export.sh").write_text('echo 1 | tee -a "$2" > "$1"')
    assert [rebuilt_because(), rebuilt_because()] == ["it is new", ""]
    (project / "export.sh").write_text('echo 2 > "$1"')
    assert rebuilt_because() == "../export.sh changed"


def test_an_output_is_never_a_link_to_its_input(tickwork, project):
    for options in ("-f", "-sf"):
        tickwork.run("run-command", "in", options[1:], "--", "ln", options, "{in}", "{out}", cwd=project)
        assert not (project / options[1:] / "a.txt").samefile(project / "in/a.txt")


def test_jobs_limits_the_programs(tickwork, project):
    for index in range(5):
        (project / f"in/{index}.txt").touch()
    alone = shell('mkdir busy && sleep 0.02 && rmdir busy && touch "$1"')
    tickwork.run("run-command", "in", "out", "--jobs", 1, *alone, cwd=project)


def test_a_finished_file_appears_while_slower_programs_still_run(tickwork, project):
    for name in "bcd":
        (project / f"in/{name}.txt").touch()
    command = shell('test -s "$0" || sleep 300; cp "$0" "$1"')
    with stopping(tickwork.start("run-command", "in", "out", "--jobs", 2, *command, cwd=project)):
        wait_until((project / "out/a.txt").exists)


def test_two_processes_take_turns(tickwork, project):
    for index in range(9):
        (project / f"in/{index}.txt").touch()
    command = ("run-command", "in", "out", *shell('echo >> runs; sleep 0.01; date +%N > "$1"'))
    processes = [tickwork.start(*command, cwd=project) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert (project / "runs").read_text() == "\n" * 10


def test_watch_rebuilds_a_saved_file_until_it_is_stopped(tickwork, project):
    command = ("run-command", "in", "out", "--watch", *shell('cp "$0" "$1"'))
    with stopping(tickwork.start(*command, cwd=project, stdout=subprocess.PIPE, text=True)) as process:
        assert any("1 done" in line for line in process.stdout)
        (project / "in/.saving").write_text("b")
        (project / "in/.saving").replace(project / "in/a.txt")
        assert any("1 done" in line for line in process.stdout)
    assert (project / "out/a.txt").read_text() == "b"
    assert process.returncode == 130


def test_a_watch_in_the_window_keeps_only_its_last_round(tickwork, display, project):
    output = project / "out/a.txt"
    command = ("run-command", "in", "out", "--watch", "--window", *shell('cp "$0" "$1"'))
    with open_window(tickwork, display, *command, cwd=project) as window:
        window.until(output.exists)
        for text in "bc":
            (project / "in/a.txt").write_text(text)
            window.until(lambda text=text: output.read_text() == text)
        window.process.terminate()
        assert window.wait() == 130
    # At its end it tells of every batch that it still holds.
    assert len([line for line in window.printed if line.startswith("Run a command: ")]) == 1
