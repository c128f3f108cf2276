"""A command that reports findings, and changes nothing."""

import os
import re

import tomllib
from _project_index import (
    ASSETS,
    SIDE_FILES,
    engine_root,
    extension,
    is_binary,
    is_folder,
    is_unity_root,
    lineage,
    name_of,
    own_id,
    project_files,
    read_text,
    tails,
)
from _references import CODE, PROSE, WILDCARD, names_in_binary, references

import tickwork as tw

ID = re.compile(r"uid://\w+|\b[0-9a-f]{32}\b")
ADDED_TO = re.compile(r""". *(\+|\.\.)""")
UNITY_LOADS = {"Resources", "StreamingAssets", "Editor Default Resources", "Gizmos", "Plugins", "Packages"}


@tw.command("Project/Find unused assets")
def find_unused() -> None:
    """Lists the assets that nothing in the project refers to, among the selected files or all."""
    files = project_files()
    uses = Uses(files)
    for file in tw.progress(files, "files"):
        uses.add(file)
    chosen = {name_of(path) for path in tw.selection()}
    assets = [file for file in files if extension(file) in ASSETS and (not chosen or file in chosen)]
    unused = [file for file in assets if not uses.has(file) and not is_loaded_by_engine(file)]
    for file in unused:
        tw.warn(file, "nothing refers to it", kind="unused")
    tw.note(f"Unused assets: {len(unused):,} of {len(assets):,}")


class Uses:
    """All that may be a use counts as one, since a false alarm gets a needed file deleted."""

    def __init__(self, files: list[str]) -> None:
        self.endings = frozenset(map(extension, files))
        self.owners: dict[str, set[str]] = {}
        for key, owner in filter(None, map(own_id, files)):
            self.owners.setdefault(key, set()).add(owner)
        self.paths: set[str] = set()
        self.names: set[str] = set()
        self.beginnings: set[str] = set()

    def has(self, file: str) -> bool:
        leaf = os.path.basename(file).lower()
        return (
            not self.paths.isdisjoint([".", *lineage(file)])
            or not self.names.isdisjoint(tails(file))
            or any(leaf[:length] in self.beginnings for length in range(3, len(leaf)))
        )

    def add(self, file: str) -> None:
        if is_binary(file):
            self.names |= names_in_binary(file)
            return
        text, kind = read_text(file), extension(file)
        itself = file.removesuffix(kind) if kind in SIDE_FILES else file
        self.paths |= {owner for key in ID.findall(text) for owner in self.owners.get(key, ())} - {itself}
        if kind == ".meta" and re.search(r"assetBundleName: *\S", text):
            self.paths.add(itself)
        is_recipe = file.endswith("tickwork.toml")
        if is_recipe:
            self.add_recipe(file, text)
        loads_by_name = kind in CODE | {".json", ".xml", ".yaml", ".yml", ".csv", ".cfg", ".ini", ".toml"}
        for found in references(file, text, self.endings):
            leaf = os.path.basename(found.tail)
            is_start = WILDCARD.search(leaf) or (found.is_quoted and leaf.endswith(("_", "-")))
            for _, target, rest in found.readings:
                if not is_folder(target):
                    self.paths |= {target} - {itself}
                elif kind not in PROSE and not is_recipe and target != "." and (not rest or WILDCARD.search(rest)):
                    self.paths |= {target} if found.is_sure or kind in CODE else set()
            if kind in SIDE_FILES or (found.is_sure and found.targets):
                continue
            if extension(leaf) or (loads_by_name and not is_recipe):
                self.names.add(leaf)
            if loads_by_name and (is_start or ADDED_TO.match(text, found.start + len(found.written))):
                self.beginnings.add(WILDCARD.split(leaf)[0])

    def add_recipe(self, file: str, text: str) -> None:
        """A step that writes something uses its input, and what it writes is not a source."""
        try:
            steps = tomllib.loads(text).get("step", [])
        except tomllib.TOMLDecodeError as mistake:
            raise tw.Error(f"{file}: {mistake}") from None
        for folder in (step.get(key, "") for step in steps if "output" in step for key in ("input", "output")):
            self.paths.add(os.path.normpath(os.path.join(os.path.dirname(file), folder.replace("\\", "/"))))


def is_loaded_by_engine(file: str) -> bool:
    root = engine_root(os.path.dirname(file))
    parts = os.path.relpath(file, root or ".").split("/")
    if is_unity_root(root) or os.path.exists(file + ".meta"):
        return not UNITY_LOADS.isdisjoint(parts)
    return parts[0] in ("addons", "default_bus_layout.tres")
