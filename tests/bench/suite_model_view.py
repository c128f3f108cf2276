"""Models in the Assets pane: how they look beside three.js, and how fast they are with a software renderer.

The pictures are left in build/model-sheets: ours, that of three.js, and four times their difference.
"""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import BIN, CHECKOUT, TICKWORK, assets, npm_peers, peer, row, scratch
from PIL import Image
from suite_browser import p99
from suite_models import make_terrain
from suite_window import Desk, desk, link_copies
from window import Window, spans

SIDE = 400
BACKGROUND = (56, 58, 64)


def real_models() -> list[Path]:
    return sorted(file for file in (assets() / "models").rglob("*") if file.suffix in (".gltf", ".glb", ".fbx", ".obj"))


def draw(model: Path, picture: Path, *words: object) -> dict[str, Any]:
    command = [str(word) for word in (BIN / "draw_model_bench", model, picture, *words)]
    return dict(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))


def draw_both_ways(models: list[Path], folder: Path) -> list[dict[str, Any]]:
    """Each from the front and from behind, and part of the way into its first, its middle and its last animation."""
    shots: list[dict[str, Any]] = []

    def add(model: Path, yaw: float, **moment: float) -> int:
        ours, picture = (folder / f"{len(shots)}-{by}.png" for by in ("ours", "three"))
        camera = draw(model, ours, SIDE, SIDE, yaw, *moment.values())
        shots.append(camera | moment | {"model": str(model), "ours": str(ours), "picture": str(picture), "side": SIDE})
        return int(camera["animations"])

    for model in models:
        add(model, 0.6)
        count = add(model, 3.6)
        for animation in sorted({0, count // 2, count - 1}) if count else []:
            add(model, 0.6, animation=animation, seconds=0.37)
    (folder / "shots.json").write_text(json.dumps(shots))
    script = Path(__file__).with_name("draw_with_three.cjs")
    env = os.environ | {"NODE_PATH": str(npm_peers("three", "playwright-core"))}
    subprocess.run(
        [peer("node", "nodejs"), script, peer("chromium", "chromium"), folder / "shots.json"], env=env, check=True
    )
    return shots


def compare_looks(models: list[Path]) -> None:
    sheets = CHECKOUT / "build/model-sheets"
    shutil.rmtree(sheets, ignore_errors=True)
    sheets.mkdir()
    errors, overlaps = {}, []
    with scratch() as folder:
        for number, shot in enumerate(draw_both_ways(models, folder)):
            ours, theirs = (np.asarray(Image.open(shot[key]).convert("RGB"), int) for key in ("ours", "picture"))
            in_ours, in_theirs = ((picture != BACKGROUND).any(axis=2) for picture in (ours, theirs))
            difference = np.abs(ours - theirs)
            name = f"{number:02}-{Path(shot['model']).name}"
            errors[name] = float(difference[in_ours | in_theirs].mean())
            overlaps.append((in_ours & in_theirs).sum() / (in_ours | in_theirs).sum())
            sheet = np.hstack([ours, theirs, np.minimum(4 * difference, 255)]).astype("u1")
            Image.fromarray(sheet).save(sheets / f"{name}-{errors[name]:.1f}.png")
    worst = max(errors, key=errors.__getitem__)
    work = f"{len(errors)} views of {len(models)} models beside three.js"
    measured = f"median {statistics.median(errors.values()):.1f}, worst {errors[worst]:.1f} ({worst})"
    row(f"{work}: the mean difference over the model's pixels, of 255", measured)
    row("… the share of those pixels that both cover", f"median {np.median(overlaps):.1%}, worst {min(overlaps):.1%}")


def drawing_times(terrain: Path) -> None:
    for name, models in (
        ("A real model, the median and the slowest", real_models()),
        ("A million triangles", [terrain]),
    ):
        times = [draw(model, terrain.with_name("picture.png"), 1000, 600, 0.6) for model in models]
        for key, quality in (("draft_ms", "while it moves"), ("full_ms", "antialiased")):
            each = [one[key] for one in times]
            figures = dict.fromkeys(f"{figure:.0f} ms" for figure in (statistics.median(each), max(each)))
            row(f"{name}, at 1000×600, {quality}", ", ".join(figures))


def orbit(window: Window, seconds: float) -> None:
    window.hover("Viewer/Model")
    step = ("mousemove_relative", "--", "{}", 0, "sleep", 0.016)
    there_and_back = [str(word).format(way) for way in (6, -6) for _ in range(30) for word in step]
    window.xdotool("mousedown", 1, *there_and_back * round(seconds), "mouseup", 1)


def frames(at: Desk) -> None:
    project = at.folder / "batch"
    photo = max((assets() / "textures").rglob("*.jpg"), key=lambda file: file.stat().st_size)
    link_copies(Path(shutil.copy(photo, at.folder)), project / "images", 5000)
    make_terrain(project / "terrain.gltf", 708)
    (project / "terrain.gltf").rename(project / "terrain.later")
    trace = at.folder / "trace.json"
    with at.open(TICKWORK, project, "--trace", trace) as window:
        window.click("Assets/images")
        window.menu("Tools", "Images", "Convert images…")
        window.click("Form/Run")
        window.until_shown("Jobs/Convert images/Running")
        (project / "terrain.later").rename(project / "terrain.gltf")
        window.click("Assets/terrain.gltf", times=2)
        start = time.perf_counter()
        window.until_shown("Viewer/Model picture")
        row("A million triangles during a batch: until the finished picture", f"{time.perf_counter() - start:.1f} s")
        orbit(window, 6)
        window.press("w")
        orbit(window, 3)
        assert window.find("Jobs/Convert images/Cancel"), "the batch ended too soon"
        window.process.terminate()
        window.wait()
    began = min(start for start, _ in spans(trace, "Convert images"))
    lengths = [length for start, length in spans(trace, "frame") if start >= began]
    measured = f"p99 {p99(lengths):.1f} ms, longest {max(lengths):.1f} ms"
    row(f"… {len(lengths)} frames of opening and orbiting it", measured, "none over 50 ms")


def thumbnails(at: Desk) -> None:
    """The real models by turns. Each is in the folder under several names, with the files that it names."""
    folder = at.folder / "project/models"
    models = real_models()
    folder.mkdir(parents=True)
    for number in range(200):
        model = models[number % len(models)]
        if model.suffix != ".glb":
            named = shutil.ignore_patterns("*.gltf", "*.glb", "*.fbx", "*.obj")
            shutil.copytree(model.parent, folder, ignore=named, copy_function=shutil.copyfile, dirs_exist_ok=True)
            folder.chmod(0o755)
        shutil.copyfile(model, folder / f"0_{number:03}{model.suffix}")
    time.sleep(2)

    def is_complete(window: Window) -> bool:
        cells = {path.split("/0_")[1][:3] for path in window.paths("/0_")}
        return bool(cells) and len(window.paths("/Thumbnail")) >= len(cells)

    for visit, aim in (("first", "1 s"), ("second", "0.1 s")):
        with at.open(TICKWORK, folder.parent) as window:
            window.hover("Tree/models")
            start = time.perf_counter()
            window.xdotool("click", "--delay", 0, 1)
            window.until(lambda: is_complete(window))
            measured = f"{time.perf_counter() - start:.2f} s for {len(window.paths('/Thumbnail'))}"
            row(
                f"From a click on a folder of 200 models to its first screen of thumbnails, {visit} time", measured, aim
            )
            time.sleep(0.5)


def main() -> None:
    with desk() as at:
        frames(at)
        thumbnails(at)
        drawing_times(at.folder / "batch/terrain.gltf")
    compare_looks(real_models())
