"""Rewrites references for files that move."""

import os
import re
from urllib.parse import quote

from _binary_files import paths_in_binary
from _project_index import MODELS, extension, format_of, line_finder, lineage, tails
from _references import CODE, DATA, GODOT, URLS, Reading, Reference, reference_at, references

import tickwork as tw

UP = ("../", "/../")
BARE_FOLDER = re.compile(r"""(?<![\w./\\"'-])(?:\./|res://)?([\w-]++(?:/[\w-]++)*)/""")


def moved(name: str, moves: dict[str, str]) -> str:
    """Where a file ends up, given the new names of files and folders."""
    return next((moves[above] + name[len(above) :] for above in lineage(name) if above in moves), name)


class Mender:
    def __init__(self, moves: dict[str, str], files: list[str]) -> None:
        self.moves = moves
        self.has_folders = any(map(os.path.isdir, moves))
        self.endings = frozenset(map(extension, files))
        self.lost_names: dict[str, str] = {}
        """Each way to name a file that will no longer fit it, with that file."""
        for name in *moves, *files:
            if (new := moved(name, moves)) != name:
                self.lost_names |= dict.fromkeys(tails(name) - tails(new), name)

    def mend(self, file: str, text: str) -> str:
        """Reports what it can't be sure of, and leaves that as it is."""
        parts, done, line_at = [], 0, line_finder(text)
        starts = set()
        for found in references(file, text, self.endings):
            starts.add(found.start)
            paths = {self.new_path(file, found, reading) for reading in found.readings}
            # Nothing is loaded from above a project's root, or above a folder such as Bevy's assets.
            leaves_root = any(reading.base is not None for reading in found.readings) and min(paths).startswith(UP)
            is_mendable = len(paths) == 1 and found.is_sure and not leaves_root
            written = spelling(file, found, min(paths)) if is_mendable else None
            if paths == {found.path} and found.is_sure and found.targets:
                continue
            if written and paths != {found.path}:
                parts += [text[done : found.start], written]
                done = found.start + len(found.written)
            elif meant := self.may_mean(file, found, paths):
                self.report(file, found.written, meant, line_at(found.start))
        for match in BARE_FOLDER.finditer(text) if self.has_folders and extension(file) not in GODOT else ():
            if match.start() not in starts and (meant := self.lost_names.get(match[1].lower())):
                self.report(file, match[0], meant, line_at(match.start()))
        return "".join([*parts, text[done:]])

    def check_binary(self, file: str) -> None:
        """Reports the paths in it that need mending."""
        held = [reference_at(file, 0, written, True) for written in sorted(paths_in_binary(file, self.endings))]
        # FBX has each path twice: from the model, and in full on its maker's machine.
        found_names = {os.path.basename(found.tail) for found in held if found.targets}
        for found in held:
            if not found.targets and os.path.basename(found.tail) in found_names:
                continue
            paths = {self.new_path(file, found, reading) for reading in found.readings}
            if (paths != {found.path} or not found.targets) and (meant := self.may_mean(file, found, paths)):
                self.report(file, found.written, meant, None)

    def report(self, file: str, written: str, meant: str, line: int | None) -> None:
        if meant != file or extension(file) not in MODELS:  # A model's note of where it was saved needs no mending.
            why = "was left as it is" if line else "can't be mended in a binary file"
            tw.warn(moved(file, self.moves), f"'{written}' may mean {meant}, and {why}", line, kind="not-mended")

    def may_mean(self, file: str, found: Reference, paths: set[str]) -> str | None:
        if not found.is_sure and not extension(found.path) and format_of(file) not in CODE | DATA:
            return None
        if paths - {found.path} and found.path.strip("./"):
            return " or ".join(sorted({reading.target for reading in found.readings}))
        leaf = os.path.basename(found.tail) if extension(found.tail) and "://" not in found.path else ""
        return self.lost_names.get(found.tail) or self.lost_names.get(leaf)

    def new_path(self, file: str, found: Reference, reading: Reading) -> str:
        base = os.path.dirname(file) if reading.base is None else reading.base
        new_base = os.path.dirname(moved(file, self.moves)) if reading.base is None else moved(base, self.moves)
        target = moved(reading.target, self.moves)
        if (target, new_base) == (reading.target, base):
            return found.path
        path = os.path.relpath(target, new_base or ".")
        if path == os.path.relpath(reading.target, base or "."):
            return found.path
        lead = "/" if found.path[:1] == "/" else "./" if found.path[:2] == "./" and path[:3] != "../" else ""
        return lead + path + reading.rest + "/" * found.path.endswith("/")


def spelling(file: str, found: Reference, path: str) -> str | None:
    """The path as this reference would write it, or None if it has a character that may mean something there."""
    kind, old = extension(file), found.written[len(found.prefix) :]
    is_encoded = "%" in old and "%" not in found.path
    if kind in URLS and (is_encoded or (" " not in old and "res:" not in found.prefix)):
        path = quote(path)
    elif set(re.findall(r"[^\w./ ()+@-]" if found.is_quoted else r"[^\w./+@-]", path)) - set(old):
        return None
    path = path.replace("&", "&amp;") if "&amp;" in old else path
    separator = re.search(r"\\+/?(?!u[0-9a-fA-F]{4})|/", old)
    return found.prefix + path.replace("/", separator[0] if separator else "/")
