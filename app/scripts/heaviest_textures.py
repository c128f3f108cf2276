"""A panel. Its process lives while it is open, so it can remember things between calls."""

import os
from functools import lru_cache
from pathlib import Path

from _project_index import is_generated
from _texture_sizes import Texture, measure

import tickwork as tw

GLOB = "*.{png,jpg,jpeg,tga,bmp,gif,webp,tif,tiff,psd,dds,ktx,ktx2,hdr,exr}"
MOST_ROWS = 500

textures: list[tuple[str, Texture | None]] = []
last_filter: str | None = None


@tw.panel("Heaviest textures")
def heaviest_textures(ui: tw.UI) -> None:
    """Lists the project's textures by the GPU memory that they take."""
    global textures, last_filter
    words = ui.text_field("Filter").lower()
    # Typing in the filter needs no new look at the disk.
    if last_filter in (None, words):
        textures = scan()
    last_filter = words

    shown = [(name, texture) for name, texture in textures if all(word in name.lower() for word in words.split())]
    total = sum(texture.gpu_bytes for _, texture in shown if texture)
    summary = f"{len(shown):,} of {len(textures):,} textures, {size_text(total)}"
    ui.text(summary + (f"; the first {MOST_ROWS} are listed" if len(shown) > MOST_ROWS else ""), "muted")
    for name, _ in shown[:5]:
        ui.thumbnail(name, 48)
        ui.same_line()
    ui.separator()
    rows = [
        (Path(name), size_text(texture.gpu_bytes), f"{texture.width}×{texture.height}")
        if texture
        else (Path(name), "unreadable", "")
        for name, texture in shown[:MOST_ROWS]
    ]
    ui.table(["File", "GPU", "Pixels"], rows)


def scan() -> list[tuple[str, Texture | None]]:
    start = len(os.path.join(tw.project(), ""))
    found = []
    for name in (str(file)[start:] for file in tw.files(GLOB)):
        if not is_generated(os.path.dirname(name)) and os.path.exists(name):
            facts = os.stat(name)
            found.append((name, measure_once(name, facts.st_ctime_ns, facts.st_size)))
    return sorted(found, key=lambda entry: -entry[1].gpu_bytes if entry[1] else 0)


@lru_cache(maxsize=500_000)
def measure_once(name: str, time: int, size: int) -> Texture | None:
    """The time and the size are here so that a changed file is measured again."""
    return measure(name)


def size_text(size: int) -> str:
    for unit, factor in ("GB", 10**9), ("MB", 10**6), ("kB", 10**3):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size} bytes"
