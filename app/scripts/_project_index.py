"""A project's files, and what its engines make of them. Files go by their names from the project, with `/`."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import tickwork as tw


def extensions(words: str) -> frozenset[str]:
    return frozenset("." + word for word in words.split())


SIDE_FILES = (".meta", ".import", ".uid")
PICTURES = extensions("png jpg jpeg tga bmp gif webp tif tiff svg psd dds ktx ktx2 hdr exr")
MODELS = extensions("obj fbx gltf glb dae blend 3ds mb usd usdc")
ASSETS = PICTURES | extensions(
    "wav ogg mp3 flac aif aiff opus ogv mp4 webm obj mtl fbx gltf glb dae ttf otf woff woff2 "
    "tscn tres gdshader mat prefab anim controller"
)
# Beside these files, the folders that a game's paths start from: Bevy's, and those of web bundlers.
LOADED_FROM = {"Cargo.toml": ["assets"], "package.json": ["public", "static", "."]}

exists = cache(os.path.exists)
is_folder = cache(os.path.isdir)


def extension(name: str) -> str:
    return os.path.splitext(name)[1].lower()


@cache
def format_of(file: str) -> str:
    """Its extension, except that a Tiled tileset goes as a map, not as TypeScript."""
    is_tileset = extension(file) == ".tsx" and b"<tileset" in head_of(file)
    return ".tmx" if is_tileset else extension(file)


def name_of(path: Path) -> str:
    """In a command, the current folder is the project."""
    return os.path.relpath(path)


def lineage(name: str) -> Iterator[str]:
    """The name, and then each folder above it, without the project's own."""
    while name.strip("/"):
        yield name
        name = name.rpartition("/")[0]


def tails(name: str) -> set[str]:
    """The ways to write the end of a path, in lower case: art/a.png, a.png, art/a and a."""
    parts = name.lower().split("/")
    whole = {"/".join(parts[start:]) for start in range(len(parts))}
    return whole | {os.path.splitext(tail)[0] for tail in whole}


def is_unity_root(folder: str) -> bool:
    return is_folder(os.path.join(folder, "Assets")) and is_folder(os.path.join(folder, "ProjectSettings"))


@cache
def engine_root(folder: str) -> str:
    """The Godot or Unity project that a folder is in, or else ""."""
    roots = (above for above in lineage(folder) if exists(above + "/project.godot") or is_unity_root(above))
    return next(roots, "")


@cache
def load_folders(folder: str) -> list[str]:
    """Where paths may start when the code in this folder runs."""
    places = (
        os.path.join(above, name).removesuffix(".").rstrip("/")
        for above in (*lineage(folder), "")
        for mark, names in LOADED_FROM.items()
        for name in names
        if exists(os.path.join(above, mark)) and not exists(os.path.join(above, mark + ".meta"))  # Not Unity's.
    )
    return [place for place in places if is_folder(place)]


@cache
def is_generated(folder: str) -> bool:
    if not folder:
        return False
    parent, leaf = os.path.split(folder)
    of_unity = leaf in ("Library", "Temp", "Logs", "obj") and is_unity_root(parent)
    of_cargo = leaf == "target" and exists(os.path.join(parent, "Cargo.toml"))
    return of_unity or of_cargo or leaf in ("node_modules", "__pycache__") or is_generated(parent)


def project_files() -> list[str]:
    """With side files, and without the caches of engines and package managers."""
    start = len(os.path.join(tw.project(), ""))
    names = {str(file)[start:] for file in tw.files() + tw.files("*.{meta,import,uid}")}
    return sorted(name for name in names if not is_generated(os.path.dirname(name)))


def head_of(file: str, size: int = 4096) -> bytes:
    with open(file, "rb") as stream:
        return stream.read(size)


def is_binary(file: str) -> bool:
    head = head_of(file)
    return b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff"))


def read_text(file: str) -> str:
    data = Path(file).read_bytes()
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n")


def line_finder(text: str) -> Callable[[int], int]:
    """Gives the line of a place in the text. It counts on from the last place asked for."""
    last, line = 0, 1

    def line_at(place: int) -> int:
        nonlocal last, line
        line += text.count("\n", last, place) - text.count("\n", place, last)
        last = place
        return line

    return line_at
