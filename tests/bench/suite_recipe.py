"""A large recipe: overrides in a terminal, and its states in the Recipe tab."""

import json
import time
from pathlib import Path

from harness import TICKWORK, row, timed
from suite_batch import fastest, write_images
from suite_window import Desk, desk, processor_seconds
from window import spans

FILES = 50_000
STEP = 'format = 1\n[[step]]\nname = "Convert"\ntool = "convert-images"\ninput = "art"\noutput = "out"\n'


def overrides(project: Path) -> None:
    """They set what the files have anyway, so that both recipes have nothing to do."""
    named = [f"set_{index // 1000:03}/sprite_{index:06}.png" for index in range(0, FILES, 50)]
    tables = [json.dumps(named)] + [f'"set_{index:03}/*"' for index in range(20)]
    other = project / "overrides.toml"
    other.write_text(STEP + "".join(f'[[step.override]]\nfiles = {files}\nformat = "png"\n' for files in tables))
    timed([TICKWORK, "build", other])
    plain, overridden = fastest([TICKWORK, "build", project], [TICKWORK, "build", other])
    row(
        f"Nothing to do in {FILES:,} files; with 20 globs and 1,000 single files overridden",
        f"{plain.seconds:.2f} s; {overridden.seconds:.2f} s",
    )
    other.unlink()


def states(at: Desk, project: Path) -> None:
    trace = at.folder / "trace.json"
    with at.open(TICKWORK, project, "--trace", trace) as window:
        window.hover("Tabs/Recipe")
        start = time.perf_counter()
        window.xdotool("click", 1)
        window.until_shown("Convert/Fresh")
        row("From a click on the Recipe tab to their state", f"{time.perf_counter() - start:.2f} s")
        time.sleep(3)
        before = processor_seconds(window)
        time.sleep(5)
        row("Idle, with that tab in front", f"{(processor_seconds(window) - before) * 20:.2f} % of a core", "1 %")
        first, second = sorted((project / "art/set_000").iterdir())[:2]
        start = time.perf_counter()
        first.write_bytes(second.read_bytes())
        window.until_shown("Convert/1 stale")
        row("From a save to its step's new state", f"{time.perf_counter() - start:.2f} s")
        window.process.terminate()
        window.wait()
    # The first frames compile the renderer's shaders.
    row("The longest frame meanwhile", f"{max(length for _, length in spans(trace, 'frame')[3:]):.0f} ms", "50 ms")


def main() -> None:
    with desk() as at:
        project = at.folder / "game"
        write_images(project / "art", FILES)
        (project / "tickwork.toml").write_text(STEP)
        timed([TICKWORK, "build", project])
        overrides(project)
        states(at, project)
