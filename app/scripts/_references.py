"""Finds the paths that a file names, and the files that they lead to."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from _project_index import engine_root, exists, extension, extensions, format_of, is_folder, lineage, load_folders

JAVASCRIPT = extensions("js mjs cjs jsx ts tsx vue svelte")
CODE = JAVASCRIPT | extensions("gd cs c cc cpp h hpp m mm py lua rs go java kt swift hx dart rb gml sh bat ps1")
DATA = extensions("json xml yaml yml csv cfg ini toml ron")
GODOT = extensions("gd tscn tres godot import gdshader")
PROSE = extensions("md txt rst")
# Formats whose paths start at their own folder, those that write them as URLs, and those that need no quotes.
RELATIVE = extensions("gltf obj mtl dae tmx tx tmj tsj world ldtk fnt atlas html css svg uss uxml tscn tres")
URLS = extensions("gltf dae html css svg md uss uxml")
UNQUOTED = PROSE | extensions("yaml yml ini cfg csv tsv xml plist html css dae atlas")
ESCAPED = extensions("json gltf tmj tsj world ldtk asset")

# The last is for code inside a string, such as a Godot scene's own script.
QUOTED = re.compile(r""""(?<!\\")((?:[^"\\\n]++|\\.)*+)"|'(?<!\w')([^'"\n]*+)'|\\"([^"\\\n]*+)\\["]""")
QUOTED_IN_JAVASCRIPT = re.compile(QUOTED.pattern + r"|`([^`\n]*+)`")
# A part of the file, a query or a locale may follow: a.glb#Scene0, a.png?v=2, a.ogg:de.
BEFORE_LABEL = re.compile(r"\.[A-Za-z]\w*+(?=[#?:][^\s/\\])")
ENDING = re.compile(r"""\.[A-Za-z]\w*+(?![-/~]|\\[^"']|\.\w)""")
BREAK = re.compile(r"""[\s"'`=,;()\[\]<>|]""")
WAVEFRONT = re.compile(
    r"^[ \t]*(?:mtllib|map_\w+|bump|disp|decal|refl|norm)[ \t]+"
    r"(?:-(?:imfchan|type)[ \t]+\w+[ \t]+|-\w+[ \t]+(?:(?:[-+.\d]+|on|off)[ \t]+)+)*(\S(?:.*\S)?)",
    re.MULTILINE | re.IGNORECASE,
)
PREFIX = re.compile(r"\*?res://|project://database/|file://(?=/)|")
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


def bases_of(file: str, prefix: str, path: str) -> list[str | None]:
    folder = os.path.dirname(file)
    if prefix and prefix != "file://":
        return [engine_root(folder)]
    roots = dict.fromkeys([*load_folders(folder), engine_root(folder), ""])
    if path.startswith("/"):
        return ["/"] if path.startswith(os.getcwd() + "/") else [*roots]
    if format_of(file) in RELATIVE or file.endswith("tickwork.toml") or path.startswith("../"):
        return [None, *load_folders(folder)] if format_of(file) == ".html" else [None]
    return [None, *roots]


def readings_of(file: str, prefix: str, path: str) -> list[Reading]:
    folder = os.path.dirname(file)
    whole, partial = [], []
    for base in bases_of(file, prefix, path):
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
    kind = format_of(file)
    prefix = next(PREFIX.finditer(written))[0]
    path = written[len(prefix) :].replace("&amp;", "&")
    if kind in ESCAPED and "\\" in path:
        with suppress(ValueError):
            path = json.loads(f'"{path}"'.replace("\\x", "\\u00") if kind == ".asset" else f'"{path}"')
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


def line_before(text: str, start: int) -> str:
    return text[max(0, start - 80) : start].rpartition("\n")[2]


def is_joined(file: str, text: str, start: int) -> bool:
    """Whether code adds the quoted text at `start` to something, such as a folder."""
    return format_of(file) in CODE and bool(JOINED.search(line_before(text, start)))


def quoted_reference(file: str, text: str, start: int, end: int) -> Reference:
    found = reference_at(file, start, text[start:end], True)
    if not found.targets and (name := BEFORE_LABEL.search(text, start, end)):
        found = reference_at(file, start, text[start : name.end()], True)
    before = line_before(text, start)
    if file.endswith("tickwork.toml") and (key := re.match(r"\s*(input|output|include|exclude|name)\s*=", before)):
        return found._replace(is_sure=key[1] in ("input", "output"))
    is_title = format_of(file) == ".gltf" and not re.search(r'"uri"\s*:\s*"$', before)
    is_part = found.is_sure and not found.prefix and is_joined(file, text, start)
    return found._replace(is_sure=False) if is_title or is_part else found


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
        # Where a path runs to the end of its line, a space does no harm.
        fills_line = text.startswith("\n", ending.end()) and (text.startswith("%YAML") or file.endswith(".atlas"))
        is_sure = found.is_sure and not is_cut and ("/" in found.path or stands_alone)
        yield found._replace(is_sure=is_sure, is_quoted=found.is_quoted or (fills_line and bool(found.targets)))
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
    done, kind = 0, format_of(file)
    # Only code and data load things by a mere word, and a scene is full of paths of nodes.
    may_be_path = re.compile("." if kind in CODE | DATA else "[.:]" if kind in GODOT else r"[./\\]")
    for match in (QUOTED_IN_JAVASCRIPT if kind in JAVASCRIPT else QUOTED).finditer(text):
        start, end = match.span(match.lastindex or 0)
        yield from bare_references(file, text, done, match.start(), endings)
        done = match.end()
        if not may_be_path.search(text, start, end):
            continue
        found = quoted_reference(file, text, start, end) if 0 < end - start < 1000 else None
        inner = [] if found and found.targets else list(bare_references(file, text, start, end, endings))
        # Such as "url(a.png)", or "a.png, b.png".
        holds_others = inner and (not found or inner[0].start + len(inner[0].written) != start + len(found.written))
        if holds_others or any(reference.targets for reference in inner):
            yield from inner
        elif found:
            yield found
    yield from bare_references(file, text, done, len(text), endings)
