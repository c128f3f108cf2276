"""Editor scripts: what an item costs, how soon the editor answers, and what the worst scripts can do to it."""

import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import BIN, TICKWORK, Command, best, row, scratch
from misbehaving import FAILURES, HANGS, write_script
from PIL import Image
from suite_window import Desk, desk
from window import Window, spans

CUT = """image = Image.open({0}).convert("RGBA")
image.putalpha(image.getchannel("A").point(lambda alpha: 255 * (alpha >= 128)))
image.save({1})""".replace("\n", "; ")
TOOLS = f"""import tickwork as tw
from PIL import Image
@tw.tool("Cut", makes=".png")
def cut(item): {CUT.format("item.input", "item.output")}
"""
COPY = """import tickwork as tw
@tw.tool("Copy", makes=".txt")
def copy(item): item.output.write_bytes(item.input.read_bytes())
"""
TIMED = """import time
from PIL import Image
import tickwork as tw
@tw.command("{label}")
def first_line(): print("at", time.time(), file=open("../clicked", "w"))
@tw.panel("Counter")
def counter(ui): ui.text(f"count {{ui.checkbox('On')}}")
"""


def items(folder: Path) -> None:
    texts, images, few = 10_000, 4000, 100
    for name, text in (("tools", TOOLS), ("copy", COPY)):
        (folder / "editor-scripts").mkdir(exist_ok=True)
        (folder / f"editor-scripts/{name}.py").write_text(text)
    (folder / "plain.py").write_text("import sys\nfrom PIL import Image\n" + CUT.format("sys.argv[1]", "sys.argv[2]"))
    for name in ("texts", "images", "few"):
        (folder / name).mkdir()
    for number in range(texts):
        (folder / f"texts/{number}.txt").write_text(str(number))
    for number in range(images):
        image = Image.frombytes("RGBA", (64, 64), random.Random(number).randbytes(64 * 64 * 4))
        image.save(folder / f"images/{number}.png")
        if number < few * 5:
            image.save(folder / f"few/{number}.png")

    def script(program: Path, name: str, source: str, *more: str) -> Callable[[Path], Command]:
        return lambda out: [program, "script", name, folder / source, out, "--project", folder, *more]

    host = BIN / "copy_bench"
    times = best({"C++": lambda out: [host, "copy-in-cpp", folder / "texts", out], "": script(host, "copy", "texts")})
    extra = (times[""].seconds - times["C++"].seconds) / texts * 1000
    row(
        f"Copying {texts:,} tiny files",
        f"{extra:.2f} ms an item more than in C++, which takes {times['C++'].seconds:.2f} s",
        "0.3 ms",
    )

    plain: Command = ["--", sys.executable, folder / "plain.py", "{in}", "{out}"]
    times = best(
        {
            "program": lambda out: [TICKWORK, "run-command", folder / "few", out, *plain],
            "": script(TICKWORK, "cut", "few"),
        },
        2,
    )
    ratio = times["program"].seconds / times[""].seconds
    row(
        f"{few * 5} small PNGs with Pillow",
        f"{times[''].seconds:.2f} s: {ratio:.0f}× the same code through run-command",
        "25×",
    )

    one = script(TICKWORK, "cut", "images")
    core = str(min(os.sched_getaffinity(0)))
    times = best(
        {"1": lambda out: ["taskset", "-c", core, *one(out)], "2": script(TICKWORK, "cut", "images", "-j", "2")}
    )
    row(f"{images:,} of them on two cores", f"{times['1'].seconds / times['2'].seconds:.2f}× one core", "1.8×")


def trusted_project(at: Desk, name: str) -> Path:
    project = at.folder / name
    (project / "in").mkdir(parents=True)
    (project / "editor-scripts").mkdir()
    (at.folder / ".config/tickwork").mkdir(parents=True, exist_ok=True)
    (at.folder / ".config/tickwork/settings.json").write_text(
        json.dumps({"format": 1, "trusted_projects": [str(project)]})
    )
    return project


def ms_until(window: Window, words: str, since: float) -> float:
    window.until_shown(words)
    return (time.time() - since) * 1000


def timed_click(window: Window, name: str) -> float:
    """Gives a time just before the button goes up, which is when a click counts."""
    window.hover(name)
    window.xdotool("mousedown", 1, "sleep", 0.1)
    return window.release_button()


def answers(at: Desk) -> None:
    project = trusted_project(at, "timed")
    file = project / "editor-scripts/timed.py"
    file.write_text(TIMED.format(label="Take 0"))
    saves, clicks, panels = [], [], []
    with at.open(TICKWORK, project) as window:
        window.menu("View", "Counter")
        for take in range(1, 12):
            window.menu("Tools")
            time.sleep(1)
            saved = time.time()
            file.write_text(TIMED.format(label=f"Take {take}"))
            saves.append(ms_until(window, f"Menu/Take {take}", saved))
            clicked = timed_click(window, f"Menu/Take {take}")
            window.until_shown(f"Jobs/Take {take}/Done")
            clicks.append((float((at.folder / "clicked").read_text().split()[1]) - clicked) * 1000)
            panels.append(ms_until(window, f"count {take % 2 == 1}", timed_click(window, "Counter/On/On")))
    for work, times, aim in (
        ("From a save to the new menu", saves, "100 ms"),
        ("From a click to the script's first line", clicks, "30 ms"),
        ("From a click in a panel to its answer, drawn", panels, "two frames after the click's own"),
    ):
        row(f"{work}, median of {len(times)}", f"{statistics.median(times):.0f} ms", aim)


def worst(at: Desk) -> None:
    project = trusted_project(at, "worst")
    (project / "in/bad.txt").write_text("whole")
    for name, body in (HANGS | {name: body for name, (body, _) in FAILURES.items()}).items():
        write_script(project, name, "command", body, "Worst/")
    write_script(project, "hanging_panel", "panel", HANGS["runaway_pattern"])
    trace, started = at.folder / "worst.json", at.folder / "started"
    cancels = {}
    with at.open(TICKWORK, project, "--trace", trace) as window:
        for name in (*HANGS, *FAILURES):
            started.unlink(missing_ok=True)
            window.menu("Tools", "Worst", name)
            window.until(started.exists)
            if name in HANGS:
                time.sleep(1.5 if name == "holding_memory" else 0.4)
                cancels[name] = ms_until(window, f"Jobs/{name}/Cancelled", timed_click(window, "Details/Cancel"))
            else:
                window.until_shown("Details/Failed")
                window.click("Tabs/Jobs")
            window.click("Tabs/Clear finished")
        window.menu("View", "hanging_panel")
        cancels["hanging_panel"] = ms_until(window, "It was cancelled", timed_click(window, "Trouble/Cancel"))
        write_script(project, "a_hanging_top", "top level", HANGS["long_native_call"])
        window.menu("Scripts", "Show all scripts")
        cancels["a_hanging_top"] = ms_until(
            window, "loading was cancelled", timed_click(window, "a_hanging_top.py/Cancel")
        )
        window.process.terminate()
        window.wait()
    assert (project / "in/bad.txt").read_text() == "whole"
    frames = [length for _, length in spans(trace, "frame")[1:]]
    count = len(cancels) + len(FAILURES)
    row(f"The longest of {len(frames):,} frames under {count} misbehaving scripts", f"{max(frames):.0f} ms", "50 ms")
    slowest = max(cancels, key=lambda name: cancels[name])
    row(
        f"From a click on Cancel to Cancelled, drawn, for the {len(cancels)} that hang",
        f"median {statistics.median(cancels.values()):.0f} ms, longest {cancels[slowest]:.0f} ms ({slowest})",
        "100 ms",
    )


def first_frame(at: Desk) -> None:
    homes = {"none": at.folder / "bare", "50": at.folder / "scripted"}
    scripts = homes["50"] / ".config/tickwork/editor-scripts"
    scripts.mkdir(parents=True)
    homes["none"].mkdir()
    for number in range(49):
        (scripts / f"copy_{number}.py").write_text(COPY.replace("def copy", f"def copy_{number}"))
    (scripts / "hang.py").write_text("import tickwork\nwhile True: pass\n")
    times: dict[str, list[float]] = {name: [] for name in homes}
    for _ in range(11):
        for name, home in homes.items():
            with at.open(TICKWORK, HOME=str(home)) as window:
                window.until_shown("Welcome")
                times[name].append((time.perf_counter() - window.started) * 1000)
    medians = "; ".join(f"{statistics.median(each):.0f} ms" for each in times.values())
    row("To the first frame with no script of the user's; with 50, of which one hangs", medians, "the same")


def main() -> None:
    with scratch() as folder:
        items(folder)
    with desk() as at:
        first_frame(at)
        answers(at)
        worst(at)
