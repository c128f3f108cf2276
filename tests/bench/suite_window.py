"""The editor's window, on a virtual display with a software renderer."""

import json
import math
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, TICKWORK, assets, peer, row, scratch
from window import Window, spans


@dataclass(frozen=True)
class Desk:
    folder: Path
    display: str

    def open(self, *command: object, listing: bool = True, **variables: str) -> Window:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND_"))}
        return Window(command, env | {"HOME": str(self.folder)} | variables, self.display, self.folder, listing)


@contextmanager
def desk() -> Iterator[Desk]:
    command = [peer("Xvfb", "xvfb"), "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with scratch() as folder, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            yield Desk(folder, ":" + server.stdout.readline().decode().strip())
        finally:
            server.terminate()


def make_image(file: Path, *recipe: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        [peer("ffmpeg", "ffmpeg"), "-v", "error", "-f", "lavfi", "-i", *recipe, "-frames:v", "1", file], check=True
    )


def link_copies(file: Path, folder: Path, count: int) -> None:
    for number in range(count):
        copy = folder / f"{number // 500}/{number}{file.suffix}"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.hardlink_to(file)


def freeze(at: Desk) -> None:
    with at.open(BIN / "freeze_bench", TICKWORK_IMAGES=str(assets() / "textures")) as window:
        window.click("Tabs/Freeze")
        for item in ("Straight from the menu", "On the runner"):
            window.printed.clear()
            window.click("Freeze/Work")
            window.click(item)
            _, gap, _, total = window.until(lambda: window.printed)[0].split()
            row(
                f"Longest time between frames while halving the textures: {item.lower()}",
                f"{gap} ms, in {total} ms of work",
            )


def first_frame(at: Desk) -> None:
    times = []
    for _ in range(5):
        with at.open(TICKWORK) as window:
            window.until_shown("Welcome")
            times.append((time.perf_counter() - window.started) * 1000)
    row("From the command to the first frame, median of 5", f"{statistics.median(times):.0f} ms", "300 ms")


def frames(at: Desk) -> None:
    trace = at.folder / "frames.json"
    shutil.copytree(assets() / "textures", at.folder / "many/0")
    for copy in range(1, 20):
        shutil.copytree(at.folder / "many/0", at.folder / f"many/{copy}", copy_function=os.link)
    with at.open(TICKWORK, "--trace", trace) as window:
        window.menu("File", "Open the sample project")
        window.until_shown("Create the sample project/Done")
        window.menu("Tools", "Images", "Convert images…")
        window.fill("Form/input", at.folder / "many")
        window.fill("Form/scale", 2)
        window.click("Form/Run")
        window.click("Assets/textures", times=2)
        sweep = [word for y in range(80, 760, 8) for word in ("mousemove", 400, y, "sleep", 0.008)]
        for _ in range(10):
            window.xdotool(*sweep)
        assert window.paths("Jobs/Convert images/Running"), "the batch ended too soon"
        window.process.terminate()
        window.wait()
    events = json.loads(trace.read_text())["traceEvents"]
    began = min(event["ts"] for event in events if event["name"] == "Convert images") / 1000
    lengths = sorted(length for start, length in spans(trace, "frame") if start >= began)
    p99 = lengths[math.ceil(len(lengths) * 0.99) - 1]
    row(
        f"{len(lengths)} frames, the pointer moving over thumbnails and jobs, every core on a batch",
        f"median {statistics.median(lengths):.1f} ms, 99 % within {p99:.1f} ms, longest {lengths[-1]:.1f} ms",
        "99 % within 16.7 ms, none over 50",
    )


def cancel(at: Desk) -> None:
    for kind in ("png", "jpg"):
        project = at.folder / kind
        make_image(project / f"huge.{kind}", "testsrc2=size=8192x8192,noise=alls=20")
        times = []
        with at.open(TICKWORK, project) as window:
            window.menu("Tools", "Images", "Convert images…")
            window.click("Form/Run")
            for wait in (0.0, 0.2, 0.5, 0.8):
                window.hover("Jobs/Convert images/Cancel")
                window.xdotool("mousedown", 1, "sleep", wait + 0.05)
                start = time.perf_counter()
                window.xdotool("mouseup", 1)
                window.until_shown("Details/Cancelled")
                times.append((time.perf_counter() - start) * 1000)
                window.click("Details/Run again")
        row(
            f"From the click on Cancel to the word Cancelled, in an 8192² {kind.upper()}, worst of 4",
            f"{max(times):.0f} ms",
            "100 ms",
        )


def processor_seconds(window: Window) -> float:
    threads = Path(f"/proc/{window.process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def idle(at: Desk) -> None:
    make_image(at.folder / "idle/in/a.png", "testsrc2=size=64x64")
    (at.folder / "idle/tickwork.toml").write_text(
        'format = 1\n[[step]]\ntool = "convert-images"\ninput = "in"\noutput = "out"\n'
    )
    with at.open(TICKWORK, at.folder / "idle") as window:
        window.menu("Tools", "Watch")
        window.click("Toast/Convert images: in")
        time.sleep(2)
        before = processor_seconds(window)
        time.sleep(3)
        row(
            "Idle, with a project open and Watch on", f"{(processor_seconds(window) - before) / 3:.2%} of a core", "1 %"
        )


def throughput(at: Desk) -> None:
    make_image(at.folder / "tiny.png", "testsrc2=size=32x32")
    link_copies(at.folder / "tiny.png", at.folder / "tiny", 20_000)
    seconds: dict[str, list[float]] = {"terminal": [], "window": [], "minimised": []}
    for round_number in range(3):
        for place, times in seconds.items():
            flags = [] if place == "terminal" else ["--window"]
            os.sync()
            with at.open(TICKWORK, "convert-images", "tiny", f"{place}{round_number}", *flags, listing=False) as window:
                if place == "minimised":
                    window.set_minimised(True)
                assert window.wait() == 0
                times.append(time.perf_counter() - window.started)
    terminal = min(seconds["terminal"])
    for place, aim in (("window", "0.85"), ("minimised", "0.95")):
        best = min(seconds[place])
        row(
            f"20,000 tiny images, start to exit: {place}",
            f"{best:.2f} s, {terminal / best:.2f} of the terminal's speed",
            aim,
        )


def jobs_panel() -> None:
    output = subprocess.run([BIN / "jobs_panel_bench", "--benchmark_format=json"], capture_output=True, check=True)
    for result in json.loads(output.stdout)["benchmarks"]:
        jobs = int(result["name"].split("/")[1])
        row(
            f"Laying out the whole window, with {jobs:,} jobs in its panel",
            f"{result['real_time'] / 1e6:.2f} ms",
            "1 ms",
        )


def main() -> None:
    jobs_panel()
    with desk() as at:
        for measure in (first_frame, idle, cancel, throughput, frames, freeze):
            measure(at)
