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
        (("--", "no-such-program", "{out}"), "no-such-program: can't be started: No such file or directory"),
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
    assert sorted(path.name for path in (project / "out").rglob("*")) == [".tickwork", "records.db"]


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


def test_a_daemon_that_the_program_left_is_killed_at_the_timeout(tickwork, project):
    daemon = "(env -i setsid sh -c 'echo $$ > id.tmp; mv id.tmp id; exec sleep 300' > /dev/null 2>&1 &); sleep 300"
    tickwork.run("run-command", "in", "out", "--timeout", 1, *shell(daemon), cwd=project, status=1)
    wait_until(lambda: not is_running((project / "id").read_text().strip()))


def test_a_command_with_no_out_is_refused_before_it_runs(tickwork, project):
    assert (
        "has no {out}" in tickwork.run("run-command", "in", "out", "--", "gzip", "{in}", cwd=project, status=2).stderr
    )
    assert (project / "in/a.txt").exists()


@pytest.mark.parametrize(
    ("script", "is_taken", "kept"),
    [
        ('mv "$0" "$1"', False, "a.txt"),
        ('mv "$0" "$1"', True, "a.txt.kept"),
        ('mv "$0" "$1"; exit 1', False, "a.txt.kept"),
        ('cp "$0" "$1"; echo > "$0"', False, "a.txt"),
        ('cp "$0" "$1"; echo > "$0"', True, "a.txt.kept"),
    ],
)
def test_a_program_that_harms_its_input_stops_the_batch_and_loses_nothing(tickwork, project, script, is_taken, kept):
    (project / "in/b.txt").write_text("b")
    (project / "out").mkdir()
    if is_taken:
        (project / "out/a.txt").write_text("theirs")
    errors = tickwork.run("run-command", "in", "out", "--jobs", 1, *shell(script), cwd=project, status=1).stderr
    assert "stopped, because a.txt was" in errors and f"kept as {project}/out/{kept}\n" in errors
    assert (project / "in/b.txt").read_text() == "b"
    tickwork.run(
        "run-command",
        "in",
        "out",
        "--prune",
        "--exclude",
        "none" if "mv" in script else "a.txt",
        *shell('cp "$0" "$1"'),
        cwd=project,
    )
    assert (project / "out" / kept).read_text() == "a"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_cancel_or_a_kill_keeps_the_only_copy_of_a_moved_input(tickwork, project, stop):
    command = ("run-command", "in", "out", *shell('mv "$0" "$1"; touch moved; exec sleep 300'))
    with tickwork.start(*command, cwd=project) as process:
        wait_until((project / "moved").exists)
        process.send_signal(stop)
    tickwork.run(*command, cwd=project)
    assert (project / "out/a.txt.kept").read_text() == "a"


@pytest.mark.parametrize(
    "script",
    [
        'sh tools/x.sh > "$1"',
        'sh "$PWD/tools/x.sh" > "$1"',
        'cd tools && sh "x.sh">"$1"; echo >> ../runs',
        'cat tools/data.txt | tee -a runs > "$1"',
    ],
)
def test_a_file_that_is_named_inside_a_shells_script_rebuilds(tickwork, project, script):
    (project / "tools").mkdir()
    (project / "runs").touch()
    for word in ("one", "two"):
        (project / "tools/x.sh").write_text(f"echo {word}")
        (project / "tools/data.txt").write_text(f"{word}\n")
        statuses = [
            tickwork.items("run-command", "in", "out", *shell(script), cwd=project)["a.txt"]["status"] for _ in range(2)
        ]
        assert (statuses, (project / "out/a.txt").read_text()) == (["done", "fresh"], f"{word}\n")


def test_the_same_words_rebuild_where_they_mean_other_files(tickwork, project):
    path = tickwork.env["PATH"]
    for place in ("one", "two"):
        (project / place).mkdir()
        (project / place / "x.sh").write_text(f'#!/bin/sh\necho {place} > "$1"')
        (project / place / "x.sh").chmod(0o755)
        tickwork.run("run-command", "../in", "../by-folder", "--", "sh", "x.sh", "{out}", cwd=project / place)
        tickwork.env["PATH"] = f"{project / place}:{path}"
        tickwork.run("run-command", "in", "by-path", "--", "x.sh", "{out}", cwd=project)
        assert {(project / out / "a.txt").read_text() for out in ("by-folder", "by-path")} == {f"{place}\n"}


def test_all_that_a_program_writes_beside_out_are_outputs(tickwork, project):
    def build(script, status=0):
        return tickwork.items(
            "run-command", "in", "out", *shell(f'cd "${{1%/*}}"; {script}'), cwd=project, status=status
        )

    (project / "in/b.txt").write_text("b")
    items = build('n=$(cat "$0"); touch $n-0.png $n-1.png; mkdir tex; echo same > tex/wood.png')
    assert items["a.txt"]["outputs"] == ["a-0.png", "a-1.png", "tex/wood.png"]
    build('n=$(cat "$0"); touch $n-0.png; mkdir tex; echo changed > tex/wood.png')
    assert sorted(path.name for path in (project / "out").rglob("*.png")) == ["a-0.png", "b-0.png", "wood.png"]
    items = build('cp "$0" side.bin', status=1)
    assert items["a.txt"]["message"] == "its output side.bin is also the output of b.txt"
    assert items["b.txt"]["message"] == "its output side.bin is also the output of a.txt"
