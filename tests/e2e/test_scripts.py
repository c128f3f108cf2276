"""Editor scripts in the terminal."""

import json
import os
import shlex
import subprocess
import sys
import zipfile

import pytest
from conftest import CHECKOUT
from PIL import Image
from script_files import blocks, save_the_manuals_examples, script, until, write

STAMP = """
    import _words
    @tw.tool("Stamp", takes=[".txt"], makes=".txt")
    def stamp(item):
        import _late
        item.output.write_text("one " + _words.WORD + _late.WORD)
"""
RECIPE = "format = 1\n[[step]]\ntool = 'stamp'\ninput = 'in'\noutput = 'out'\n"


@pytest.fixture
def game(tmp_path):
    write(tmp_path / "gäme", {"in/a.txt": "a"})
    return tmp_path / "gäme"


@pytest.fixture
def stamping(game):
    script(game, STAMP)
    write(game, {"editor-scripts/_words.py": "WORD = 'a'", "editor-scripts/_late.py": "WORD = 'b'"})
    write(game, {"tickwork.toml": RECIPE})
    return game


def test_the_manuals_examples_work_as_it_says(tickwork, game):
    save_the_manuals_examples(game)
    (game / "sprites").mkdir()
    Image.frombytes("RGBA", (2, 1), bytes([9, 9, 9, 99, 9, 9, 9, 100])).save(game / "sprites/a.png")
    for line in blocks("docs/scripts.md", "sh"):
        tickwork.run(*shlex.split(line)[1:], cwd=game)
    assert Image.open(game / "build/sprites/a.png").getchannel("A").tobytes() == bytes([0, 255])
    assert (game / "models/cave.mtl").read_text() == "map_Kd stone.png\n"
    write(game, {"tickwork.toml": blocks("docs/scripts.md", "toml")[0]})
    assert tickwork.items("build", game)["a.png"]["status"] == "fresh"
    assert blocks("README.md", "python")[0] in blocks("docs/scripts.md", "python")


def test_each_type_of_option_reaches_the_function(tickwork, game):
    script(
        game,
        """
        from pathlib import Path
        from typing import Annotated, Literal
        @tw.command("Show")
        def show_all(size: Annotated[int, tw.Range(1, 9), "How large."], gain: float = 0.5, trim: bool = True,
                     mode: Literal["a", 2] = "a", tag: list[str] = [], file: Path | None = None, from_="x"):
            print(size, gain, trim, repr(mode), tag, file, from_)
        """,
    )
    assert tickwork.run("script", "show-all", "--size", 1, cwd=game).stdout == "1 0.5 True 'a' [] None x\n"
    words = [
        "--size",
        "9",
        "--gain",
        "2",
        "--no-trim",
        "--mode",
        "2",
        "--tag",
        "é",
        "--tag",
        "b",
        "--file",
        "in",
        "--from",
        "y",
    ]
    assert tickwork.run("script", "show-all", *words, cwd=game).stdout == f"9 2.0 False 2 ['é', 'b'] {game}/in y\n"
    assert "from 1 to 9" in tickwork.run("script", "show-all", "--size", 10, cwd=game, status=2).stderr
    assert "size must be given" in tickwork.run("script", "show-all", cwd=game, status=2).stderr
    assert "How large." in tickwork.run("script", "show-all", "--help", "--project", game).stdout


def test_an_item_has_outputs_notes_findings_and_dependencies(tickwork, game):
    script(
        game,
        """
        @tw.tool("Split", takes="TXT", makes=".*")
        def split(item):
            if item.input.stem == "empty":
                item.skip("it is empty")
            item.depends_on("header")
            item.output.write_text(open("header").read())
            item.output_named(f"parts/{item.input.stem}.bin").write_bytes(b"1")
            item.note("split in two")
            item.detail("parts", 2)
            item.warn("is odd", line=3)
            print("said")
        """,
    )
    odd = os.fsdecode(b"caf\xe9")
    write(game, {"in/empty.txt": "", f"in/{odd}.txt": "", "header": "first"})

    def build():
        report = game.parent / "report.json"
        tickwork.run("script", "split", "in", "out", "--report", report, cwd=game)
        return {item["input"]: item for item in json.loads(report.read_text())["items"]}

    items = build()
    item = items["a.txt"]
    assert (item["outputs"], item["message"], item["parts"]) == (["a.txt", "parts/a.bin"], "split in two", 2)
    assert (item["findings"][0]["line"], item["log"]) == (3, "said\n")
    assert items["empty.txt"]["status"] == "skipped" and (game / f"out/parts/{odd}.bin").exists()
    assert build()["a.txt"]["status"] == "fresh"
    write(game, {"header": "second"})
    build()
    assert (game / "out/a.txt").read_text() == "second"


def test_a_tool_is_rebuilt_when_its_code_changes_even_within_a_second_and_at_the_same_size(tickwork, stamping):
    def build():
        return tickwork.items("build", stamping)["a.txt"]["status"], (stamping / "out/a.txt").read_text()

    assert build() == ("done", "one ab")
    assert build() == ("fresh", "one ab")
    script(stamping, STAMP.replace("one", "two"))
    assert build() == ("done", "two ab")
    script(stamping, "WORD = 'c'", "_words.py")
    assert build() == ("done", "two cb")
    script(stamping, "WORD = 'd'", "_late.py")
    assert build() == ("done", "two cd")
    script(stamping, "", "other.py")
    assert build() == ("fresh", "two cd")
    assert not list(stamping.rglob("__pycache__"))


def test_it_is_rebuilt_for_a_packages_version_and_for_a_file_that_its_top_level_reads(tickwork, stamping, tmp_path):
    (tmp_path / "site-packages/paint-1.0.dist-info").mkdir(parents=True)
    tickwork.env["PYTHONPATH"] = str(tmp_path / "site-packages")
    script(stamping, "WORD = open('word').read()", "_words.py")
    write(stamping, {"word": "x"})
    tickwork.run("build", stamping)
    (tmp_path / "site-packages/paint-1.0.dist-info").rename(tmp_path / "site-packages/paint-1.1.dist-info")
    assert tickwork.items("build", stamping)["a.txt"]["reason"] == "the tool changed"
    write(stamping, {"word": "y"})
    tickwork.run("build", stamping)
    assert (stamping / "out/a.txt").read_text() == "one yb"


def test_a_build_with_nothing_to_do_starts_no_python_and_one_with_no_script_loads_none(tickwork, stamping, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho started >>"{tmp_path}/starts"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    tickwork.env["TICKWORK_PYTHON"] = str(python)
    write(stamping, {"plain.toml": "format = 1\n[[step]]\ntool = 'audit'\ninput = 'in'\n"})
    tickwork.run("build", stamping / "plain.toml")
    assert not (tmp_path / "starts").exists()
    tickwork.run("build", stamping)
    (tmp_path / "starts").unlink()
    assert tickwork.items("build", stamping)["a.txt"]["status"] == "fresh"
    assert not (tmp_path / "starts").exists()


def test_a_watch_follows_the_script_through_a_mistake(tickwork, stamping):
    def holds(text):
        return (stamping / "out/a.txt").exists() and (stamping / "out/a.txt").read_text() == text

    with tickwork.start("build", stamping, "--watch", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watch:
        try:
            until(lambda: holds("one ab"))
            script(stamping, "WORD = 'c'", "_late.py")
            until(lambda: holds("one ac"))
            script(stamping, "WORD = (", "_words.py")
            assert any(b"held" in line and b"_words.py:1: SyntaxError" in line for line in watch.stderr)
            script(stamping, "WORD = 'd'", "_words.py")
            until(lambda: holds("one dc"))
        finally:
            watch.terminate()


def test_a_command_runs_tools_and_spreads_work_with_an_open_edit(tickwork, stamping):
    script(
        stamping,
        """
        import os
        @tw.command("All")
        def do_all():
            (result,) = tw.run("stamp", "in", "out", include="a.*")
            print(result.status, result.outputs[0].read_text(), tw.ask("Which?", ["x", "y"], "y"))
            with tw.edit("Squares") as edit:
                def square(number):
                    edit.write_text(f"squares/{number}", str(number**2))
                    return number**2, os.getpid()
                results = tw.for_each(range(20), square)
            print(sum(square for square, _ in results), os.getpid() in {pid for _, pid in results})
            tw.warn("in/a.txt", "is odd", line=2)
        """,
        "all.py",
    )
    refused = tickwork.run("script", "do-all", cwd=stamping, status=1).stdout
    assert "done one ab y\n" in refused and "2470" not in refused and not (stamping / "squares").exists()
    done = tickwork.run("script", "do-all", "--yes", cwd=stamping)
    assert "\n2470 False\n" in done.stdout and "in/a.txt:2: is odd" in done.stderr
    assert (stamping / "squares/19").read_text() == "361"


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("def f(:", "bad.py:2: SyntaxError"),
        ("import nowhere", "bad.py:2: ModuleNotFoundError"),
        ("@tw.tool\ndef f(item): pass", "bad.py:2: TypeError: a tool needs a name for the menu"),
        ("@tw.tool('F')\ndef f(): pass", "bad.py:2: f: a tool takes the item first"),
        ("@tw.command('F')\ndef f(a: dict): pass", "bad.py:2: f: the type of 'a' must be"),
        ("@tw.command('F')\nasync def f(): pass", "bad.py:2: f: write a plain function"),
        ("@tw.command('F')\ndef f(a: int = 'x'): pass", "bad.py:2: a must be a whole number"),
        ("@tw.command('F')\ndef f(yes: bool): pass", "bad.py:2: f: the option name 'yes' is taken"),
        ("@tw.command('F')\ndef audit(): pass", "bad.py:2: the name audit is one of this program's own"),
        ("@tw.command('F')\ndef fine(): pass", "good.py:2: the name fine is taken, by bad.py:2"),
        ("tw.files()", "bad.py:2: tw.files can't be used while a script loads"),
        ("import os\nos.abort()", "bad.py:3: crashed"),
    ],
)
def test_a_mistake_is_shown_with_its_line_and_the_other_files_work(tickwork, game, text, mistake):
    script(game, text, "bad.py")
    script(game, "@tw.command('Fine')\ndef fine(): pass", "good.py")
    listed = tickwork.run("script", cwd=game, status=1)
    assert mistake in listed.stderr and "  fine " in listed.stdout
    tickwork.run("script", "fine", cwd=game)


def test_the_projects_script_goes_before_the_users_and_that_before_a_standard_one(tickwork, game):
    text = "@tw.command('Loop')\ndef endless_loop(): print('{}')"
    script(tickwork.home / ".config/tickwork", text.format("the users"))
    assert tickwork.run("script", "endless-loop", cwd=game).stdout == "the users\n"
    script(game, text.format("the projects"))
    assert tickwork.run("script", "endless-loop", cwd=game).stdout == "the projects\n"


@pytest.mark.parametrize(("name", "cause"), [("/no/python", "No such file"), ("false", "exited with status 1")])
def test_an_interpreter_that_does_not_work_is_named_and_all_else_works(tickwork, stamping, name, cause):
    write(tickwork.home, {".config/tickwork/settings.json": json.dumps({"format": 1, "python": name})})
    error = tickwork.run("build", stamping, status=2).stderr
    assert f'the setting "python" names, {name}, doesn\'t work' in error and cause in error
    tickwork.run("audit", stamping / "in")
    tickwork.env["TICKWORK_PYTHON"] = sys.executable
    tickwork.run("build", stamping)


def test_a_copy_of_a_standard_script_works_and_its_own_error_needs_no_traceback(tickwork, game):
    text = (CHECKOUT / "app/scripts/make_icons.py").read_text()
    script(game, text.replace("def make_icons", "def my_icons"))
    Image.new("RGBA", (16, 16), "red").save(game / "in/a.png")
    tickwork.run("script", "my-icons", "in", "out", "--sizes", 16, cwd=game)
    assert Image.open(game / "out/a.ico").size == (16, 16)
    script(game, "@tw.command('No')\ndef refuse(): raise tw.Error('not today')", "no.py")
    assert tickwork.run("script", "refuse", cwd=game, status=1).stderr == "tickwork: no.py:3: not today\n"


def test_what_a_script_looked_for_in_vain_rebuilds_it_once_it_is_there(tickwork, game):
    script(
        game,
        """
        from pathlib import Path
        FOUND = [file.name for file in Path("presets").glob("*")] + [Path("flag").exists()]
        @tw.tool("Look", makes=".txt")
        def look(item):
            try:
                from extra import WORD
            except ImportError:
                WORD = "none"
            item.output.write_text(f"{FOUND} {WORD}")
        """,
    )
    (game / "presets").mkdir()

    def build():
        said = tickwork.run("script", "look", ".", "../out", "--project", game, cwd=game / "in").stdout
        return "1 fresh" not in said and (game / "out/a.txt").read_text()

    assert (build(), build()) == ("[False] none", False)
    write(game, {"presets/a": ""})
    assert build() == "['a', False] none"
    write(game, {"flag": ""})
    assert build() == "['a', True] none"
    write(game, {"extra.py": "WORD = 'some'"})
    assert (build(), build()) == ("['a', True] some", False)


def test_a_file_that_is_never_closed_is_still_written_whole(tickwork, game):
    script(
        game,
        """
        import zipfile
        @tw.tool("Forget", makes=".txt")
        def forget(item):
            global kept
            kept = open(item.output, "w")
            kept.write("whole")
            circle = [zipfile.ZipFile(item.output_named("a.zip"), "w")]
            circle.append(circle)
            circle[0].writestr("inside", "")
        """,
    )
    tickwork.run("script", "forget", "in", "out", cwd=game)
    assert (game / "out/a.txt").read_text() == "whole"
    assert zipfile.ZipFile(game / "out/a.zip").namelist() == ["inside"]


def test_packages_and_factories_declare_too(tickwork, game):
    script(game, "WORD = 'packaged'", "kit/__init__.py")
    script(game, "from . import WORD\n@tw.command('A')\ndef inside(): print(WORD)", "kit/tools.py")
    script(game, "import tickwork as tw\ndef make():\n    @tw.command('B')\n    def made(): print('made')", "_make.py")
    script(game, "from _make import make\nmake()")
    assert "  made " in tickwork.run("script", cwd=game).stdout
    assert [tickwork.run("script", name, cwd=game).stdout for name in ("inside", "made")] == ["packaged\n", "made\n"]


def test_for_each_can_run_a_script_tool_come_from_threads_and_end_the_command(tickwork, stamping):
    script(
        stamping,
        """
        from concurrent.futures import ThreadPoolExecutor
        def change(name):
            with tw.edit("Change") as edit:
                edit.write_text(name, "")
        @tw.command("Nest")
        def nest():
            tw.for_each("ab", lambda name: len(tw.run("stamp", "in", name)))
            print(list(ThreadPoolExecutor().map(lambda word: tw.for_each(word, str.upper), ["ab", "cd"])))
            tw.for_each(["new"], change)
            print("went on")
        """,
        "nest.py",
    )
    said = tickwork.run("script", "nest", "--jobs", 1, cwd=stamping, status=1).stdout
    assert "[['A', 'B'], ['C', 'D']]" in said and "went on" not in said and said.endswith("1 file not changed\n")
    assert (stamping / "b/a.txt").read_text() == "one ab"
