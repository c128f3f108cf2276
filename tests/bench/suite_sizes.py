"""Every tool in the terminal and in the window, on one tiny file, 50,000 small ones (5,000 sounds) and a few huge ones.

The inputs are seeded noise and gradients, on which nothing was tuned.
"""

import io
import json
import os
import shutil
import struct
import time
import wave
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import TICKWORK, row, timed
from PIL import Image
from suite_window import Desk, desk
from window import spans

MANY = 50_000
HUGE = 2
KINDS_OF_SMALL = 500


def image(seed: int, side: int) -> bytes:
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(0, 256, (max(2, side // 64), max(2, side // 64), 3), dtype=np.uint8))
    smooth = np.asarray(coarse.resize((side, side), Image.Resampling.BILINEAR))
    file = io.BytesIO()
    Image.fromarray(smooth ^ random.integers(0, 4, smooth.shape, dtype=np.uint8)).save(file, "PNG", compress_level=1)
    return file.getvalue()


def sound(seed: int, frames: int) -> bytes:
    tone = 6000 * np.sin(np.arange(frames) * (0.03 + seed % 50 / 1000))
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, 44100, 0, "NONE", ""))
        out.writeframes((tone + np.random.default_rng(seed).integers(-300, 300, frames)).astype("<i2").tobytes())
    return file.getvalue()


def model(seed: int, side: int) -> bytes:
    """A GLB of a bumpy grid, its triangles shuffled."""
    random = np.random.default_rng(seed)
    x, y = np.meshgrid(np.arange(side), np.arange(side))
    points = np.stack([x, y, random.random(x.shape)], axis=-1).reshape(-1, 3).astype("<f4")
    corners = (y * side + x)[:-1, :-1].reshape(-1, 1)
    triangles = random.permutation(np.concatenate([corners + [0, 1, side], corners + [1, side + 1, side]]))
    data = points.tobytes() + triangles.astype("<u4").tobytes()
    bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": len(data) - points.nbytes},
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@dataclass(frozen=True)
class Kind:
    suffix: str
    make: Callable[[int, int], bytes]
    small: int
    huge: int
    huge_text: str
    tools: list[list[str]]
    many: int = MANY


KINDS = [
    Kind(
        "_ao.png",
        image,
        16,
        8192,
        "8192² images",
        [
            ["convert-images", "--scale", "0.5"],
            ["cook-textures"],
            ["pack-atlas", "--max-size", "16384"],
            ["pack-channels", "--red", "_ao:r"],
            ["audit"],
            ["run-command", "--ext", ".bin", "--", "cp", "{in}", "{out}"],
        ],
    ),
    Kind(".wav", sound, 4410, 44100 * 600, "ten-minute sounds", [["convert-audio"]], many=MANY // 10),
    Kind(".glb", model, 8, 1000, "models of 2 million triangles", [["optimize-models"]]),
]


def fill(folder: Path, kind: Kind, count: int, size: int) -> None:
    contents = [kind.make(seed, size) for seed in range(min(count, KINDS_OF_SMALL))]
    for number in range(count):
        file = folder / f"{number // 1000}/{number}{kind.suffix}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents[number % len(contents)])


def measure(at: Desk, tool: list[str], inputs: str) -> None:
    def command(output: str, *flags: str | Path) -> list[str | Path]:
        outputs = [] if tool[0] == "audit" else [at.folder / "out" / output]
        return [TICKWORK, tool[0], at.folder / "in", *outputs, *flags, *tool[1:]]

    os.sync()
    terminal = timed(command("terminal"))
    trace = at.folder / "trace.json"
    os.sync()
    with at.open(*command("window", "--window", "--trace", trace), listing=False) as window:
        assert window.process.wait() == 0, "".join(window.printed[-5:])
        seconds = time.perf_counter() - window.started
    # The first frames compile the renderer's shaders.
    frames = [length for _, length in spans(trace, "frame")[2:]]
    longest = f", longest frame {max(frames):.0f} ms" if frames else ""
    row(
        f"{tool[0]}, {inputs}",
        f"terminal {terminal.seconds:.2f} s, {terminal.peak_bytes / 1e6:.0f} MB; window {seconds:.2f} s{longest}",
    )
    shutil.rmtree(at.folder / "out", ignore_errors=True)


def main() -> None:
    with desk() as at:
        for kind in KINDS:
            sets = {
                "one tiny file": (1, kind.small),
                f"{kind.many:,} small files": (kind.many, kind.small),
                f"{HUGE} {kind.huge_text}": (HUGE, kind.huge),
            }
            for inputs, (count, size) in sets.items():
                fill(at.folder / "in", kind, count, size)
                for tool in kind.tools:
                    measure(at, tool, inputs)
                shutil.rmtree(at.folder / "in")
