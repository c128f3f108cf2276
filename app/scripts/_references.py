"""Finds the paths that a file names, and the files that they lead to."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from _project_index import ASSETS, engine_root, exists, extension, extensions, is_folder, lineage

CODE = extensions("gd cs c cc cpp h hpp m mm py lua js mjs jsx ts tsx rs go java kt swift hx dart rb gml sh bat ps1")
GODOT = extensions("gd tscn tres godot import gdshader")
PROSE = extensions("md txt rst")
# Formats whose paths start at their own folder, those that write them as URLs, and those that need no quotes.
RELATIVE = extensions("gltf obj mtl dae tmx tmj tsj fnt atlas html css svg tscn tres")
URLS = extensions("gltf dae html css svg md")
UNQUOTED = PROSE | extensions("yaml yml ini cfg csv tsv xml plist html css dae atlas")
BINARY_SCENES = extensions("fbx glb blend 3ds res scn")

QUOTED = re.compile(r""""((?:[^"\\\n]|\\.)*+)"|(?<!\w)'([^'"\n]*+)'""")
ENDING = re.compile(r"""\.[A-Za-z]\w*+(?![-/~]|\\[^"']|\.\w)""")
BREAK = re.compile(r"""[\s"'`=,;()\[\]<>|]""")
WAVEFRONT = re.compile(
    r"^[ \t]*(?:mtllib|map_\w+|bump|disp|decal|refl|norm)[ \t]+"
    r"(?:-(?:imfchan|type)[ \t]+\w+[ \t]+|-\w+[ \t]+(?:(?:[-+.\d]+|on|off)[ \t]+)+)*(\S(?:.*\S)?)",
    re.MULTILINE | re.IGNORECASE,
)
PREFIX = re.compile(r"\*?res://|file://(?=/)|")
WILDCARD = re.compile(r"[*{$]|%[\d.]*[sdi]")
JOINED = re.compile(r"(?:[+/]=?|\.\.|(?:join|Combine|_file)\((?:.*,)?)\s*[@$rf]?.$")


class Reading(NamedTuple):
    """One thing that a path may mean."""

    base: str | None
    """The folder that it starts from, or None for that of the file that it is in."""
    target: str
    rest: str
    """What follows a folder but doesn't exist, as in art/%s.png."""


class Reference(NamedTuple):
    start: int
    written: str
    prefix: str
    """Such as res://."""
    path: str
    """Decoded, with `/`, and without the prefix."""
    readings: list[Reading]
    is_quoted: bool
    is_sure: bool
    """False for text that may only look like this path."""

    @property
    def targets(self) -> list[str]:
        return [reading.target for reading in self.readings if not reading.rest]

    @property
    def tail(self) -> str:
        return re.sub(r"^(\.*/)+", "", self.path).rstrip("/").lower()


def readings_of(file: str, prefix: str, path: str) -> list[Reading]:
    folder = os.path.dirname(file)
    bases: list[str | None] = [None, *dict.fromkeys([engine_root(folder), ""])]
    if "res:" in prefix:
        bases = [engine_root(folder)]
    elif path.startswith("/"):
        bases = ["/"] if path.startswith(os.getcwd() + "/") else [""]
    elif extension(file) in RELATIVE or file.endswith("tickwork.toml") or path.startswith("../"):
        bases = [None]
    whole, partial = [], []
    for base in bases:
        start = folder if base is None else base
        for part in lineage(path.strip("/")):
            target = os.path.normpath(os.path.join(start, part))
            target = os.path.relpath(target) if base == "/" else target
            rest = path.strip("/")[len(part) :]
            if not rest and exists(target):
                whole.append(Reading(base, target, ""))
                break
            if rest and part != "." and is_folder(target):
                partial.append(Reading(base, target, rest))
                break
    return whole or partial


def reference_at(file: str, start: int, written: str, is_quoted: bool) -> Reference:
    kind = extension(file)
    prefix = next(PREFIX.finditer(written))[0]
    path = written[len(prefix) :]
    if kind in (".json", ".gltf") and "\\" in path:
        with suppress(ValueError):
            path = json.loads(f'"{path}"')
    path = re.sub(r"\\+", "/", path)
    if kind in URLS and not exists(os.path.join(os.path.dirname(file), path)):
        path = unquote(path)
    is_elsewhere = "//" in path or ":" in path or "\0" in path
    readings = [] if is_elsewhere else readings_of(file, prefix, path)
    # A word, or a path of nodes in a scene, may well be a folder's name too.
    is_path = bool(prefix) or (extension(path) != "" and not any(is_folder(r.target) and not r.rest for r in readings))
    if not is_path and "/" in path and kind not in GODOT:
        is_path = all(not reading.rest or WILDCARD.search(reading.rest) for reading in readings)
    return Reference(start, written, prefix, path, readings, is_quoted, is_path and bool(path.strip("./")))


def quoted_reference(file: str, text: str, start: int, end: int) -> Reference:
    found = reference_at(file, start, text[start:end], True)
    before = text[max(0, start - 80) : start].rpartition("\n")[2]
    if file.endswith("tickwork.toml") and (key := re.match(r"\s*(input|output|include|exclude|name)\s*=", before)):
        return found._replace(is_sure=key[1] in ("input", "output"))
    is_label = extension(file) == ".gltf" and not re.search(r'"uri"\s*:\s*"$', before)
    is_joined = extension(file) in CODE and not found.prefix and JOINED.search(before)
    return found._replace(is_sure=False) if is_label or is_joined else found


def bare_references(file: str, text: str, begin: int, end: int, endings: frozenset[str]) -> Iterator[Reference]:
    """Paths with no quotes of their own. They may have spaces, so the longest that leads to a file is taken."""
    for ending in ENDING.finditer(text, begin, end):
        if ending[0].lower() not in endings:
            continue
        first = max(begin, ending.start() - 300)
        first = max(first, text.rfind("\n", first, ending.start()) + 1)
        starts = [first, *(gap.end() for gap in BREAK.finditer(text, first, ending.start()))][-12:]
        tried = [
            reference_at(file, start, text[start : ending.end()], text[start - 1 : start] == '"') for start in starts
        ]
        found = next((reference for reference in tried if reference.targets), tried[-1])
        stands_alone = not re.search(r"\w +$", text[first : found.start]) and extension(file) in UNQUOTED
        is_cut = text[found.start - 1 : found.start] in (")", "]") and not found.prefix
        yield found._replace(is_sure=found.is_sure and not is_cut and ("/" in found.path or stands_alone))
        begin = ending.end()


def references(file: str, text: str, endings: frozenset[str]) -> Iterator[Reference]:
    """In the text's order. `endings` are the extensions that mark a path outside quotes."""
    if extension(file) in (".obj", ".mtl"):
        for match in WAVEFRONT.finditer(text):
            whole = reference_at(file, match.start(1), match[1], True)
            words = re.finditer(r"\S+", match[1])
            several = [reference_at(file, whole.start + word.start(), word[0], False) for word in words]
            yield from several if not whole.targets and all(extension(w.path) for w in several) else [whole]
        return
    done = 0
    for match in QUOTED.finditer(text):
        start, end = match.span(match.lastindex or 0)
        yield from bare_references(file, text, done, match.start(), endings)
        done = match.end()
        found = quoted_reference(file, text, start, end) if 0 < end - start < 1000 else None
        inner = [] if found and found.targets else list(bare_references(file, text, start, end, endings))
        if any(reference.targets for reference in inner):
            yield from inner
        elif found:
            yield found
    yield from bare_references(file, text, done, len(text), endings)


def names_in_binary(file: str) -> set[str]:
    """The file names, in lower case, that a binary model or scene seems to hold."""
    if extension(file) not in BINARY_SCENES:
        return set()
    data = Path(file).read_bytes().lower()
    ends = re.finditer(
        rb"\.(?:%b)" % "|".join(sorted((kind[1:] for kind in ASSETS | {".bin"}), reverse=True)).encode(), data
    )
    names = (re.split(rb'[\0-\x1f"/\\:]', data[max(0, end.start() - 255) : end.end()])[-1] for end in ends)
    return {unquote(name.decode(errors="replace")) for name in names}
