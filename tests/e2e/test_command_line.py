"""The command line: calls, exit statuses, what is printed, the report and the trace."""

import json
import os
import pty
import re
import subprocess

import pytest

COPY = ("--", "cp", "{in}", "{out}")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / "in" / f"{name}.txt").write_text(name)
    return tmp_path


@pytest.mark.parametrize("flag", ["--report", "--trace"])
def test_a_report_or_trace_never_replaces_an_input(tickwork, project, flag):
    result = tickwork.run("run-command", "in", "out", flag, "in/a.txt", *COPY, cwd=project, status=2)
    assert "in/a.txt is an input" in result.stderr
    assert (project / "in/a.txt").read_text() == "a"


def test_a_list_that_cannot_be_written_is_a_failure(tickwork):
    with open("/dev/full", "w") as full:
        assert tickwork.start("list", stdout=full, stderr=subprocess.DEVNULL).wait() == 1


def test_every_listed_tool_has_help(tickwork):
    tools = [line.split()[0] for line in tickwork.run("list").stdout.splitlines()]
    assert "run-command" in tools
    for tool in tools:
        assert tool in tickwork.run("--help").stdout
        assert f"tickwork {tool} IN" in tickwork.run(tool, "--help").stdout
    assert re.fullmatch(r"tickwork \d+\.\d+\.\d+\n", tickwork.run("--version").stdout)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["convert-image", "in", "out"], "did you mean 'convert-images'?"),
        (["convert-images", "in", "out", "--qualty", "9"], "did you mean '--quality'?"),
        (["convert-images", "in", "out", "--format", "jpg"], "did you mean 'jpeg'?"),
        (["convert-images", "in", "out", "--scale", "0,5"], "scale must be a number"),
        (["convert-images", "in", "out", "--jobs", "0"], "--jobs must be a whole number from 1"),
        (["convert-images", "in", "out", "more"], "unexpected argument 'more'"),
        (["convert-images", "in"], "the output folder is missing"),
        (["convert-images", "in", "./in/"], "must differ"),
        (["convert-images", "nowhere", "out"], "nowhere: No such file or directory"),
        (["convert-images", "in", "in/a.txt"], "the output must be a folder"),
        (["convert-images", "in", "out", "--window"], "no display"),
        (["run-command", "in", "out"], "the command is missing"),
        (["run-command", "in", "out", "cp", "{in}"], "the command goes after --"),
        (["build"], "tickwork.toml: No such file or directory"),
        (["in"], "no display"),
        ([], "no display"),
    ],
)
def test_a_wrong_call_says_why_and_writes_nothing(tickwork, project, args, message):
    assert tickwork.run(*args, status=2, cwd=project).stderr.count(message) == 1
    assert [path.name for path in project.iterdir()] == ["in"]


def test_a_pipe_gets_plain_lines(tickwork, project):
    lines = tickwork.run("run-command", "in", "out", *COPY, cwd=project).stdout.splitlines()
    assert sorted(lines[:2]) == ["done      a.txt -> a.txt", "done      b.txt -> b.txt"]
    assert lines[2].startswith("Run a command: 2 done (")


def test_a_terminal_gets_a_bar(tickwork, project):
    ours, theirs = pty.openpty()
    tickwork.env["TERM"] = "xterm"
    wait = 'until [ -e go ]; do sleep 0.01; done; cp "$0" "$1"'
    command = ("run-command", "in", "out", "--", "sh", "-c", wait, "{in}", "{out}")
    with tickwork.start(*command, cwd=project, stdout=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"[--------------------] 0/2" not in shown:
            shown += os.read(ours, 4096)
        (project / "go").touch()
        while b"2 done" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert b"\r\x1b[KRun a command: 2 done" in shown


def test_names_stay_text_in_the_terminal_and_in_json(tickwork, project):
    name = os.fsdecode(b'%s {} "\\ \x1b[31m\n\xff' + "石.txt".encode())
    (project / "in" / name).write_text("x")
    options = ("--report", "report.json", "--trace", "trace.json")
    printed = tickwork.run("run-command", "in", "out", *options, *COPY, cwd=project).stdout
    assert '%s {} "\\ \\x1b[31m\\n\\xff石.txt' in printed
    assert (project / "out" / name).read_text() == "x"
    expected = name.replace("\udcff", "\ufffd")
    assert json.loads((project / "report.json").read_bytes())["items"][0]["input"] == expected
    assert expected in {event["name"] for event in json.loads((project / "trace.json").read_bytes())["traceEvents"]}


def test_the_report_gives_each_status_and_reason(tickwork, project):
    check = ("--", "sh", "-c", 'grep -v bad "$0" > "$1"', "{in}", "{out}")
    tickwork.run("run-command", "in", "out", *check, cwd=project)
    (project / "in/b.txt").write_text("changed")
    (project / "in/c.txt").write_text("bad")
    tickwork.run("run-command", "in", "out", "--report", "new/report.json", *check, cwd=project, status=1)
    report = json.loads((project / "new/report.json").read_text())
    assert (report["format"], report["state"]) == (1, "failed")
    assert [(item["input"], item["outputs"], item["status"], item["reason"]) for item in report["items"]] == [
        ("a.txt", ["a.txt"], "fresh", ""),
        ("b.txt", ["b.txt"], "done", "the input changed"),
        ("c.txt", [], "failed", "it is new"),
    ]


def test_globs_may_be_repeated_and_come_first(tickwork, project):
    (project / "in/c.txt").write_text("c")
    globs = ("--include", "[ab]*", "--include", "c.*", "--exclude", "b*")
    assert list(tickwork.items("run-command", *globs, "in", "out", *COPY, cwd=project)) == ["a.txt", "c.txt"]


def test_a_closed_pipe_does_not_stop_the_batch(tickwork, project):
    with tickwork.start("run-command", "in", "out", *COPY, cwd=project, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_a_trace_shows_planning_spread_over_updates(tickwork, project):
    for index in range(17_000):
        os.link(project / "in/a.txt", project / f"in/{index}.txt")
    tickwork.run("run-command", "in", "out", "--dry-run", "--trace", "trace.json", *COPY, cwd=project)
    events = [event for event in json.loads((project / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert {event["cat"] for event in events} == {"update", "step", "work"}
    planning = [e for e in events if e["cat"] == "step" and e.get("args", {}).get("status") == "Planning"]
    updates = [e for e in events if e["name"] == "update"]
    assert sum(any(u["ts"] <= step["ts"] <= u["ts"] + u["dur"] for step in planning) for u in updates) >= 3


def test_a_recipe_runs_from_its_own_folder_in_order(tickwork, project):
    (project / "twice.sh").write_text('cat "$1" "$1" > "$2"')
    (project / "tickwork.toml").write_text(
        "format = 1\n"
        + "".join(
            f'[[step]]\ntool = "run-command"\ninput = "{source}"\noutput = "{target}"\n'
            'command = ["sh", "twice.sh", "{in}", "{out}"]\n'
            for source, target in [("middle", "final"), ("in", "middle")]
        )
    )
    assert "2 to build" in tickwork.run("build", project, "--dry-run").stdout
    assert not (project / "middle").exists()
    tickwork.run("build", project / "tickwork.toml", "--report", project / "report.json")
    assert (project / "final/a.txt").read_text() == "aaaa"
    report = json.loads((project / "report.json").read_text())
    assert [step["name"] for step in report["steps"]] == ["Run a command: middle", "Run a command: in"]
    assert [item["step"] for item in report["items"]] == [0, 0, 1, 1]

    moved = project.rename(project.with_name("moved"))
    assert tickwork.run("build", cwd=moved).stdout.count("2 fresh") == 2


def test_a_report_to_the_standard_output_joins_the_log_that_this_goes_to(tickwork, project):
    log = project / "build.log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        command = ("run-command", "in", "out", "--report", "/dev/stdout", *COPY)
        assert tickwork.start(*command, cwd=project, stdout=stream).wait(60) == 0
    lines, brace, report = log.read_text().partition("{")
    assert lines.startswith("earlier\ndone ")
    assert json.loads(brace + report)["state"] == "done"
