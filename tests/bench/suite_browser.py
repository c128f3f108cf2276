"""The Assets pane on 100,000 images and on 200 models, on a virtual display with a software renderer.

TICKWORK_BROWSE_SECONDS is how long to browse while memory is watched: 60 unless set, and 600 for the full aim.
"""

import bisect
import itertools
import math
import os
import random
import shutil
import statistics
import time
from pathlib import Path

from harness import TICKWORK, assets, row
from suite_window import Desk, desk
from window import Window, spans

FILES = 100_000
MODELS = 200
WORDS = ["Brick", "rock", "wood", "Metal", "grass", "tile", "sand", "cloth"]
MAPS = ["color", "normal", "ao", "roughness"]


def fill_folder(folder: Path) -> None:
    """Links the real textures under many names. The editor can't tell that they are the same files."""
    folder.mkdir()
    originals = folder.parent / "originals"
    originals.mkdir()
    textures = sorted(path for path in (assets() / "textures").rglob("*") if path.suffix in (".png", ".jpg"))
    sources = [Path(shutil.copy(path, originals / f"{index}{path.suffix}")) for index, path in enumerate(textures)]
    chance = random.Random(1)
    for number in range(FILES):
        source = chance.choice(sources)
        (folder / f"{chance.choice(WORDS)}_{number}_{chance.choice(MAPS)}{source.suffix}").hardlink_to(source)


def thumbnails_missing(window: Window) -> bool:
    paths = window.paths("Assets/")
    cells = sum(inner.startswith(path + "/") for inner, path in itertools.pairwise(paths) if "_" in path)
    return cells == 0 or sum(path.endswith("/Thumbnail") for path in paths) < cells


def fill_models(folder: Path) -> None:
    folder.mkdir()
    for number, source in zip(range(MODELS), itertools.cycle(sorted((assets() / "models").rglob("*.glb")))):
        shutil.copy(source, folder / f"model_{number}.glb")


def visit(at: Desk, folder: str) -> tuple[float, int]:
    """Starts the editor, and gives the seconds from a click on the folder to its thumbnails, and their number."""
    with at.open(TICKWORK, at.folder) as window:
        window.hover(f"Tree/{folder}")
        start = time.perf_counter()
        window.xdotool("click", "--delay", 0, 1)
        window.until(lambda: not thumbnails_missing(window))
        return time.perf_counter() - start, len(window.paths("/Thumbnail"))


def first_screen(at: Desk, folder: str, work: str, second_aim: str) -> None:
    first, second = [], []
    for _ in range(3):
        shutil.rmtree(at.folder / ".cache/tickwork/thumbnails", ignore_errors=True)
        first.append(visit(at, folder))
        second.append(visit(at, folder))
    for words, visits, aim in (("first visit", first, "1 s"), ("second visit, after a restart", second, second_aim)):
        seconds, shown = statistics.median_low(visits)
        row(
            f"From a click on {work} to a screen of thumbnails: {words}, median of 3",
            f"{seconds:.3f} s for {shown}",
            aim,
        )


def sort_by_headers(at: Desk) -> None:
    with at.open(TICKWORK, at.folder) as window:
        window.click("Tree/images")
        window.until_shown(f"{FILES:,} items")
        window.click("View options")
        window.click("Sort by GPU memory")
        start = time.perf_counter()
        window.until_shown("reading sizes")
        window.until(lambda: not window.paths("reading sizes"))
        row(f"Reading {FILES:,} headers to sort by GPU memory", f"{time.perf_counter() - start:.1f} s")


def scroll(window: Window, notches: int) -> None:
    window.hover("Assets/Files")
    window.xdotool("click", "--repeat", notches, "--delay", 16, 5)


def work_the_pane(window: Window) -> None:
    scroll(window, 120)
    window.click("Assets/Files")
    for keys in ("End", "shift+Home", "ctrl+a", "Escape"):
        window.press(keys)
    window.click("Show a list")
    for column in ("Size", "Size", "Pixels", "GPU", "GPU", "Name", "Name"):
        window.click(f"Sort by/{column}")
        scroll(window, 15)
    window.click("Show thumbnails")
    for words in ("rock normal", "9 ao"):
        window.click("Filter files")
        window.xdotool("type", "--delay", 90, words)
        window.until_shown(f" of {FILES:,} items")
        scroll(window, 30)
        window.click("Filter files")
        window.press("Escape")


def p99(values: list[float]) -> float:
    return sorted(values)[math.ceil(len(values) * 0.99) - 1]


def frames(at: Desk) -> None:
    trace = at.folder / "trace.json"
    with at.open(TICKWORK, at.folder, "--trace", trace) as window:
        window.click("Tree/images")
        window.until_shown(f"{FILES:,} items")
        window.menu("Tools", "Images", "Convert images…")
        window.click("Form/Run")
        window.until_shown("Jobs/Convert images/Running")
        for _ in range(2):
            work_the_pane(window)
        assert window.find("Jobs/Convert images/Cancel"), "the batch ended too soon"
        window.process.terminate()
        window.wait()
    began = min(start for start, _ in spans(trace, "Convert images"))
    renders = sorted(spans(trace, "render"))
    whole = [(start, length) for start, length in spans(trace, "frame") if start >= began]
    own = [renders[bisect.bisect(renders, (start, 0.0))][0] - start for start, _ in whole]
    lengths = [length for _, length in whole]
    work = f"{len(whole)} frames of scrolling, sorting and filtering during a batch"
    row(
        f"{work}: from the poll until rendering begins",
        f"median {statistics.median(own):.2f} ms, p99 {p99(own):.2f} ms",
        "4 ms at p99",
    )
    row(
        "The same frames, with software rendering",
        f"p99 {p99(lengths):.1f} ms, longest {max(lengths):.1f} ms",
        "none over 50 ms",
    )


def memory(at: Desk) -> None:
    """Each screen is new, so the thumbnail cache fills and then turns over, while the preview changes too."""
    seconds = float(os.environ.get("TICKWORK_BROWSE_SECONDS", "60"))
    resident = []
    with at.open(TICKWORK, at.folder) as window:
        window.click("Tree/images")
        window.until_shown(f"{FILES:,} items")
        window.click("Assets/Files")
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            window.press("Next")
            window.until(lambda: not thumbnails_missing(window))
            time.sleep(seconds / 400)
            pages = int(Path(f"/proc/{window.process.pid}/statm").read_text().split()[1])
            resident.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
    fifths = [resident[part * len(resident) // 5 : (part + 1) * len(resident) // 5] for part in range(5)]
    medians = ", ".join(f"{statistics.median(fifth):.0f}" for fifth in fifths)
    row(f"Memory in each fifth of {seconds:.0f} s of browsing, {len(resident)} screens", f"{medians} MB", "flat")


def main() -> None:
    with desk() as at:
        fill_models(at.folder / "models")
        fill_folder(at.folder / "images")
        first_screen(at, "models", f"{MODELS} models", "0.1 s")
        first_screen(at, "images", f"{FILES:,} images", "")
        for measure in (sort_by_headers, frames, memory):
            measure(at)
