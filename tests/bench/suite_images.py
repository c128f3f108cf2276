"""convert-images: halving beside sharp and ImageMagick, and a large image's memory and time to cancel."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import TICKWORK, Command, assets, npm_peers, peer, row, scratch, seconds_to_cancel, timed
from PIL import Image, ImageOps

LARGE_SIDE = 8192


def halve(source: Path, output: Path, *options: str | Path) -> Command:
    return [TICKWORK, "convert-images", source, output, "--scale", "0.5", *options]


def peer_commands(source: Path, folder: Path, adaptive: bool) -> dict[str, Callable[[Path], Command]]:
    """Commands that halve the same files to the same sizes, colour in linear light, into one flat folder."""
    timed(halve(source, folder / "first", "--report", folder / "report.json"))
    items = json.loads((folder / "report.json").read_text())["items"]
    modules = npm_peers("sharp")

    def sharp(output: Path) -> Command:
        jobs = [
            {"input": str(source / item["input"]), "output": f"{output}/{i}.png", "color": item["role"] == "color"}
            | {"width": item["width"], "height": item["height"], "adaptive": adaptive}
            for i, item in enumerate(items)
        ]
        (folder / "jobs.json").write_text(json.dumps(jobs))
        script = Path(__file__).with_name("halve_with_sharp.cjs")
        return ["env", f"NODE_PATH={modules}", peer("node", "nodejs"), script, folder / "jobs.json"]

    def magick(output: Path) -> Command:
        lines = []
        for i, item in enumerate(items):
            resize = f"-filter Lanczos -resize {item['width']}x{item['height']}!"
            steps = f"-colorspace RGB {resize} -colorspace sRGB" if item["role"] == "color" else resize
            lines.append(f'-limit thread 1 "{source / item["input"]}" {steps} -depth 8 "{output}/{i}.png"\n')
        (folder / "lines").write_text("".join(lines))
        return ["xargs", "-a", folder / "lines", "-L1", f"-P{os.process_cpu_count()}", peer("convert", "imagemagick")]

    return {"sharp": sharp, "ImageMagick": magick}


def compare(name: str, source: Path, adaptive: bool = True) -> None:
    """`adaptive` is sharp's choice of PNG filters, set to whichever gives it the smaller files."""
    with scratch() as folder:
        commands = {"tickwork": lambda output: halve(source, output), **peer_commands(source, folder, adaptive)}
        seconds = dict.fromkeys(commands, float("inf"))
        sizes = {}
        for _ in range(3):
            for program, command in commands.items():
                with scratch() as output:
                    seconds[program] = min(seconds[program], timed(command(output)).seconds)
                    sizes[program] = sum(file.stat().st_size for file in output.rglob("*.png"))
    row(f"Halve {name}", f"{seconds['tickwork']:.2f} s, {sizes['tickwork'] / 1e6:.2f} MB")
    for program, aim in {"sharp": "2×, at most +3 %", "ImageMagick": "4×"}.items():
        speed, size = seconds[program] / seconds["tickwork"], sizes["tickwork"] / sizes[program] - 1
        row(f"… beside {program} ({seconds[program]:.2f} s)", f"{speed:.1f}× as fast, {size * 100:+.1f} % in size", aim)


def make_large(folder: Path) -> list[Path]:
    """A photographic texture, repeated, as a PNG, a JPEG and a progressive JPEG."""
    tile = np.asarray(Image.open(assets() / "textures/materials/wool_albedo.png"))
    image = Image.fromarray(np.tile(tile, (LARGE_SIDE // len(tile), LARGE_SIDE // len(tile), 1)))
    image.save(folder / "baseline.jpg", quality=90)
    image.save(folder / "progressive.jpg", quality=90, progressive=True)
    timed([TICKWORK, "convert-images", folder / "baseline.jpg", folder / "png"])
    return [folder / "png/baseline.png", folder / "baseline.jpg", folder / "progressive.jpg"]


def measure_large(file: Path, folder: Path) -> None:
    whole = min((timed(halve(file, folder / f"whole-{i}")) for i in range(2)), key=lambda run: run.seconds)
    moments = [whole.seconds * tenth / 10 for tenth in range(1, 9)]
    cancels = seconds_to_cancel(halve(file, folder / "cut", "--force"), moments)
    peak = whole.peak_bytes / (LARGE_SIDE**2 * 4)
    row(f"Halve {LARGE_SIDE}² {file.name}", f"{whole.seconds:.2f} s, peak {peak:.2f}× its RGBA size", "2.5×")
    row(f"… Ctrl-C to exit, worst of {len(cancels)} moments", f"{max(cancels) * 1000:.0f} ms", "100 ms")


def main() -> None:
    compare("textures", assets() / "textures")
    compare("sprites", assets() / "sprites", adaptive=False)
    with scratch() as folder:
        for photo in (assets() / "orientation").glob("*.jpg"):
            ImageOps.exif_transpose(Image.open(photo)).save(folder / photo.name, quality=92)
        compare("photographs", folder)
    with scratch() as folder:
        for file in make_large(folder):
            with scratch() as outputs:
                measure_large(file, outputs)
