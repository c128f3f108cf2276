"""The batch engine: many small files, runs with nothing to do, memory, and watching."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from harness import TICKWORK, Command, Timing, peer, row, scratch, timed
from PIL import Image


def write_images(folder: Path, count: int) -> None:
    generator = random.Random(count)
    for index in range(count):
        path = folder / f"set_{index // 1000:03}" / f"sprite_{index:06}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.frombytes("RGB", (8, 8), generator.randbytes(8 * 8 * 3)).save(path, compress_level=1)


def convert(project: Path, *options: str | Path) -> Command:
    return [TICKWORK, "convert-images", project / "in", project / "out", *options]


def fastest(*commands: Command) -> list[Timing]:
    rounds = [[timed(command) for command in commands] for _ in range(5)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def megabytes(timing: Timing) -> str:
    return f"{timing.peak_bytes / 1e6:.0f} MB"


def first_build(project: Path) -> Timing:
    os.sync()  # Otherwise the run would share the disk with the writing of its own inputs.
    return timed(convert(project))


def scaling(small: Path, large: Path) -> None:
    first_small, first_large = first_build(small), first_build(large)
    row("Convert 100,000 tiny images", f"{first_large.seconds:.2f} s, {megabytes(first_large)}", "under 200 MB")
    row("The same, against 10,000", f"{first_large.seconds / first_small.seconds:.1f}x", "at most 11x")

    find: Command = ["find", large / "in", large / "out", "-type", "f", "-printf", "%s %T@\n"]
    idle_small, idle_large, found = fastest(convert(small), convert(large), find)
    row("Nothing to do in 100,000 files", f"{idle_large.seconds:.2f} s, {megabytes(idle_large)}", "under 200 MB")
    row("The same, against find", f"{idle_large.seconds / found.seconds:.2f}x its {found.seconds:.2f} s", "at most 2x")
    row("The same, against 10,000", f"{idle_large.seconds / idle_small.seconds:.1f}x", "at most 11x")


def planning(project: Path) -> None:
    reported = timed(convert(project, "--trace", project / "trace.json", "--report", project / "report.json"))
    row("The same, with a report and a trace", f"{reported.seconds:.2f} s, {megabytes(reported)}")
    events = json.loads((project / "trace.json").read_text())["traceEvents"]
    steps = [e["dur"] for e in events if e.get("cat") == "step" and e.get("args", {}).get("status") == "Planning"]
    longest = max(event["dur"] for event in events if event.get("cat") == "update")
    row("Planning 100,000 files", f"{len(steps)} steps; longest update {longest / 1000:.1f} ms", "a 4 ms budget")


def watch_latency(project: Path, files: str) -> None:
    source, output = project / "in/set_000/sprite_000000.png", project / "out/set_000/sprite_000000.png"
    delays = []
    with subprocess.Popen(convert(project, "--watch"), stdout=subprocess.DEVNULL) as watcher:
        time.sleep(2)
        for shade in range(5):
            before = output.read_bytes()
            Image.new("L", (8, 8), shade).save(source)
            saved = time.perf_counter()
            while output.read_bytes() == before and time.perf_counter() < saved + 10:
                time.sleep(0.002)
            delays.append(time.perf_counter() - saved)
            time.sleep(0.5)
        watcher.terminate()
    row(f"Watch: a save among {files} files, to its output", f"{statistics.median(delays) * 1000:.0f} ms", "300 ms")


def small_files(project: Path) -> None:
    shutil.rmtree(project / "out")
    ours = timed(convert(project))
    script = 'ls -d "$1"/in/* | xargs -P"$(nproc)" -I@ sh -c \'o=$(mktemp -d -p "$0"); "$1" -path "$o" @/*\' "$1" "$0"'
    theirs = timed(["sh", "-c", script, peer("mogrify", "imagemagick"), project])
    row("Convert 10,000 tiny images", f"{ours.seconds:.2f} s, {theirs.seconds / ours.seconds:.1f}x mogrify", "2x")


def large_images(project: Path) -> None:
    (project / "in").mkdir(parents=True)
    Image.linear_gradient("L").resize((8192, 8192)).convert("RGBA").save(project / "image.png", compress_level=1)
    peaks = []
    for count in (1, 40):
        for index in range(count):
            shutil.copy(project / "image.png", project / f"in/{index}.png")
        peaks.append(timed(convert(project, "--max-size", "512", "--force")))
    row("Forty 8192² images", f"{megabytes(peaks[1])}; one takes {megabytes(peaks[0])}", "the few in flight")


def main() -> None:
    with scratch() as folder:
        small, large = folder / "small", folder / "large"
        write_images(small / "in", 10_000)
        write_images(large / "in", 100_000)
        scaling(small, large)
        planning(large)
        watch_latency(small, "10,000")
        watch_latency(large, "100,000")
        large_images(folder / "huge")
        small_files(small)
