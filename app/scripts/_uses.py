"""Gathers what a project's files use. All that may be a use counts, since a false alarm gets a needed file deleted."""

import os
import re

import tomllib
from _binary_files import paths_in_binary
from _ids import guids_in_binary, own_id
from _project_index import (
    MODELS,
    PICTURES,
    SIDE_FILES,
    exists,
    extension,
    format_of,
    is_binary,
    is_folder,
    is_unity_root,
    lineage,
    read_text,
    tails,
)
from _references import CODE, DATA, PROSE, WILDCARD, Reference, is_joined, references

import tickwork as tw

UID = re.compile(r"uid://\w+")
GUID = re.compile(r"[0-9a-f][0-9a-f]{31,}")  # With one digit apart, the search is much faster.
ADDED_TO = re.compile(r"\\?. *(\+|\.\.)")
WILDCARD_END = re.compile(r"[*}]|%[\d.]*[sdi]")


class Uses:
    def __init__(self, files: list[str]) -> None:
        self.endings = PICTURES | frozenset(map(extension, files))
        self.owners: dict[str, set[str]] = {}
        for key, owner in filter(None, map(own_id, files)):
            self.owners.setdefault(key, set()).add(owner)
        self.paths: set[str] = set()
        self.path_starts: set[str] = set()
        self.material_folders: set[str] = set()
        self.folders: dict[str, str] = {}
        """With a file that names each."""
        # The rest are in lower case, and come from text that leads to no file.
        self.folder_tails: dict[str, str] = {}
        self.names: set[str] = set()
        self.name_starts: set[str] = set()
        self.name_ends: set[str] = set()

    def has(self, file: str) -> bool:
        leaf = os.path.basename(file).lower()
        return (
            not self.paths.isdisjoint([".", *lineage(file)])
            or not self.names.isdisjoint(tails(file))
            or (extension(file) == ".mat" and not self.material_folders.isdisjoint([".", *lineage(file)]))
            or any(file[:length] in self.path_starts for length in range(len(file)))
            or any(leaf[:length] in self.name_starts for length in range(3, len(leaf)))
            or any(leaf[start:] in self.name_ends for start in range(len(leaf)))
        )

    def named_folder(self, file: str) -> tuple[str, str] | None:
        """A folder above this file that code or data names, and the file that does."""
        for folder in lineage(os.path.dirname(file)):
            # Nearly every Unity project has an editor script that says "Assets".
            if os.path.basename(folder) != "Assets" or not is_unity_root(os.path.dirname(folder)):
                users = [self.folders.get(folder), *map(self.folder_tails.get, sorted(tails(folder)))]
                if user := next(filter(None, users), None):
                    return folder, user
        return None

    def add(self, file: str) -> None:
        kind = format_of(file)
        itself = file.removesuffix(kind) if kind in SIDE_FILES else file
        text = "" if is_binary(file) else read_text(file)
        ids = {*UID.findall(text), *GUID.findall(text)} if text else guids_in_binary(file)
        self.paths |= {owner for key in ids for owner in self.owners.get(key, ())} - {itself}
        for path in () if text else paths_in_binary(file, self.endings):
            self.add_name(file, re.split(r"[/\\:]", path)[-1].lower())
        if text.startswith("version https://git-lfs") and kind in MODELS | {".asset", ".unity", ".res", ".scn"}:
            tw.warn(file, "the files that it uses are unknown, as Git LFS hasn't fetched it", kind="unread")
        if kind in SIDE_FILES:
            self.add_import_settings(itself, text)
        if is_recipe := file.endswith("tickwork.toml"):
            self.add_recipe(file, text)
        for found in references(file, text, self.endings):
            self.paths |= {target for target in found.targets if not is_folder(target)} - {itself}
            if kind not in PROSE and not is_recipe and (found.is_sure or kind in CODE):
                self.add_folders(file, text, found)
            if kind in SIDE_FILES or (found.is_sure and found.targets):
                continue
            if extension(found.tail):
                self.add_name(file, os.path.basename(found.tail))
            if not found.is_quoted and not found.tail.startswith("."):
                self.name_ends.add(" " + found.tail)  # Outside quotes, a name with spaces shows only its last word.
            if kind in CODE | DATA and not is_recipe:
                self.add_parts(file, text, found)

    def add_name(self, file: str, name: str) -> None:
        """A model often holds its own name. Unity gives it a texture of the right name in any format."""
        if name != os.path.basename(file).lower():
            self.names.add(name)
        if extension(name) in PICTURES and extension(file) in MODELS | {".mtl"} and exists(file + ".meta"):
            self.names |= {os.path.splitext(name)[0] + ending for ending in PICTURES}

    def add_folders(self, file: str, text: str, found: Reference) -> None:
        for _, target, rest in found.readings:
            start = WILDCARD.split(rest)[0]
            is_open = start != rest or ADDED_TO.match(text, found.start + len(found.written))
            if start.strip("/") and is_open:
                self.path_starts.add((target + start).removeprefix("./"))
            elif not start.strip("/") and is_folder(target):
                self.folders.setdefault(target, file)

    def add_parts(self, file: str, text: str, found: Reference) -> None:
        """Code may put a path together from a folder, and from a name or its start or its end."""
        leaf = os.path.basename(found.tail)
        self.names.add(leaf)
        has_wildcard = WILDCARD.search(leaf)
        if has_wildcard or leaf.endswith(("_", "-")) or ADDED_TO.match(text, found.start + len(found.written)):
            self.name_starts.add(WILDCARD.split(leaf)[0])
        if found.readings:
            return
        if (has_wildcard or leaf.startswith(("_", "-"))) and extension(end := WILDCARD_END.split(leaf)[-1]):
            self.name_ends.add(end)
        if "/" in found.path or is_joined(file, text, found.start):
            known_part = re.sub(r"^([^/]*[*{$%][^/]*/)+", "", found.tail)
            folder = os.path.dirname(WILDCARD.split(known_part)[0]) if WILDCARD.search(known_part) else known_part
            self.folder_tails.setdefault(folder, file)

    def add_import_settings(self, asset: str, text: str) -> None:
        """Godot marks a texture that it took out of a model. Unity's older way finds a model's materials by name."""
        if re.search(r"assetBundleName: *\S", text) or "\ngenerator_parameters=" in text:
            self.paths.add(asset)
        if "ModelImporter:" in text and not re.search(r"materialLocation: 1|(importMaterials|ImportMode): 0", text):
            above = {os.path.join(folder, "Materials") for folder in (*lineage(os.path.dirname(asset)), "")}
            self.material_folders |= {"."} if "materialSearch: 2" in text else above

    def add_recipe(self, file: str, text: str) -> None:
        """A step that writes something uses its input, and what it writes is not a source."""
        try:
            steps = tomllib.loads(text).get("step", [])
        except tomllib.TOMLDecodeError as mistake:
            raise tw.Error(f"{file}: {mistake}") from None
        for folder in (step.get(key, "") for step in steps if "output" in step for key in ("input", "output")):
            self.paths.add(os.path.normpath(os.path.join(os.path.dirname(file), folder.replace("\\", "/"))))
