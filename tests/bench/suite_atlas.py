"""Atlases beside free-tex-packer: trimmed, with a padding of 1 and an extrusion of 1."""

import json
from pathlib import Path

import numpy as np
from harness import TICKWORK, Command, assets, best, npm_peers, peer, row, scratch, timed
from PIL import Image


def fill(folder: Path) -> str:
    """The share of the pages that sprites cover, without their borders, and counting a shared place once."""
    covered = total = 0
    pages = [json.loads(file.read_text()) for file in folder.glob("atlas*.json")]
    for page in pages:
        places = {tuple(entry["frame"][key] for key in "xywh") for entry in page["frames"].values()}
        covered += sum(width * height for _, _, width, height in places)
        total += page["meta"]["size"]["w"] * page["meta"]["size"]["h"]
    return f"{100 * covered / total:.1f} % of {len(pages)} page{'s' * (len(pages) > 1)}"


def real_sprites() -> None:
    sprites = assets() / "sprites"
    script = Path(__file__).with_name("free_tex_packer.js")
    modules = npm_peers("free-tex-packer-core")

    def ours(out: Path) -> Command:
        return [TICKWORK, "pack-atlas", sprites, out, "--jobs", "2"]

    def theirs(out: Path) -> Command:
        return [peer("node", "nodejs"), script, modules, sprites, out]

    timings = best({"ours": ours, "theirs": theirs})
    mine, other = timings["ours"].seconds, timings["theirs"].seconds
    row("Sprites: time", f"{mine:.2f} s; free-tex-packer {other:.2f} s: {other / mine:.1f}×", "3×")
    with scratch() as my_pages, scratch() as their_pages:
        timed(ours(my_pages))
        timed(theirs(their_pages))
        row("Sprites: fill", f"{fill(my_pages)}; free-tex-packer {fill(their_pages)}", "92 %")


def many_sprites(count: int, longest: int) -> None:
    random = np.random.default_rng(count)
    with scratch() as sprites, scratch() as out:
        for number in range(count):
            pixels = random.integers(1, 256, (*random.integers(4, longest + 1, 2), 4), np.uint8)
            Image.fromarray(pixels).save(sprites / f"{number}.png", compress_level=1)
        seconds = timed([TICKWORK, "pack-atlas", sprites, out]).seconds
        row(f"{count:,} sprites of 4 to {longest} pixels a side", f"{seconds:.2f} s, {fill(out)}", "seconds")


def main() -> None:
    real_sprites()
    many_sprites(10_000, 24)
    many_sprites(10_000, 96)
