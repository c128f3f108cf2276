"""A command whose findings lead to a file and a line."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from _ids import own_id
from _project_index import (
    ASSETS,
    engine_root,
    extension,
    format_of,
    is_binary,
    line_finder,
    name_of,
    project_files,
    read_text,
    tails,
)
from _references import CODE, GODOT, PROSE, RELATIVE, WILDCARD, Reference, references

import tickwork as tw

# As YAML, a shader graph's JSON or a style sheet's URL has it, or as Addressables do.
GUID = re.compile(
    r'(?:fileID[\\":= ]+(-?\d+)[,&](?:amp;|\\n|[\s\\"])*+guid[\\":= ]+|m_AssetGUID: |- m_GUID: (?=\w+\s+m_Address:))'
    r"([0-9a-f]{32})"
)
UID = re.compile(r"""["']\*?(uid://[a-z0-9]+)["']""")
WITH_GUIDS = (".shadergraph", ".shadersubgraph", ".uss", ".uxml")
BUILT_INTO_UNITY = "0" * 16
SCRIPT_OR_SHADER = ("11500000", "4800000", "-6465566751694194690")


@tw.command("Project/Find missing references")
def find_missing() -> None:
    """Lists the paths, Godot uids and Unity GUIDs that lead to no file, in the selected files or in all."""
    files = project_files()
    ids = dict(filter(None, map(own_id, files)))
    known = {tail for file in files for tail in tails(file)}
    endings = ASSETS | frozenset(map(extension, files))
    chosen = {name_of(path) for path in tw.selection()}
    count = 0
    for file in tw.progress([file for file in files if not chosen or file in chosen], "files"):
        if extension(file) == ".import" or is_binary(file):
            continue
        text = read_text(file)
        lines, line_at = text.split("\n"), line_finder(text)
        missing = [*missing_guids(file, text, ids)]
        if extension(file) in GODOT | {".cs"}:
            missing += [
                (uid.start(), "uid", f"no file has {uid[1]}") for uid in UID.finditer(text) if uid[1] not in ids
            ]
        for found in references(file, text, endings):
            if is_missing(file, text, found, known):
                missing.append((found.start, "path", f"{found.written} doesn't exist"))
        for place, kind, message in sorted(missing):
            if not is_harmless(file, lines[line_at(place) - 1][:1000], kind, ids):
                tw.warn(file, message, line_at(place), kind=kind)
                count += 1
    tw.note(f"Missing references: {count:,}")


def is_missing(file: str, text: str, found: Reference, known: set[str]) -> bool:
    kind, ending = format_of(file), extension(found.path)
    if found.targets or not found.is_sure or not ending or WILDCARD.search(found.path) or "//" in found.path:
        return False
    if kind in PROSE:
        return text.endswith("](", 0, found.start) and ending in ASSETS
    if kind in (".uss", ".uxml") and (
        "Packages/" in found.path or text.startswith("?", found.start + len(found.written))
    ):
        return False  # Unity finds these by the package's name, or by the GUID that follows.
    if found.prefix:
        return not found.path.startswith(".") and ending != ".translation"  # Godot makes these as it imports.
    if kind in RELATIVE - {".tscn", ".tres"}:
        is_elsewhere = found.path.startswith("data:") or (found.path.startswith("/") and found.tail in known)
        return ending in ASSETS | {".bin", ".tmx", ".tsx", ".tx", ".tsj"} and not is_elsewhere
    # Elsewhere a path may start from any folder, so its own must exist, and no file may end like it.
    return ending in ASSETS and bool(found.readings) and found.tail not in known


def is_harmless(file: str, line: str, kind: str, ids: dict[str, str]) -> bool:
    if line.startswith("[ext_resource"):
        # Godot tries the uid and then the path, so one is enough, and the path says more.
        return kind == "uid" or any(uid in ids for uid in UID.findall(line))
    return extension(file) in CODE and line.lstrip().startswith(("# ", "##", "#\t", "//", "-- ", "* "))


def missing_guids(file: str, text: str, ids: dict[str, str]) -> Iterator[tuple[int, str, str]]:
    """Each once for a file."""
    seen = set()
    is_unitys = text.startswith(("%YAML", "fileFormatVersion")) or extension(file) in WITH_GUIDS
    for match in GUID.finditer(text) if is_unitys else ():
        file_id, guid = match.groups()
        if guid in ids or guid in seen or guid.startswith(BUILT_INTO_UNITY):
            continue
        seen.add(guid)
        of_packages = package_guids(engine_root(os.path.dirname(file)))
        if of_packages is None and file_id not in SCRIPT_OR_SHADER:
            yield match.start(), "guid-or-package", f"no file has the GUID {guid}, unless a package has"
        elif of_packages is not None and guid not in of_packages:
            yield match.start(), "guid", f"no file has the GUID {guid}"


@cache
def package_guids(root: str) -> set[str] | None:
    """None if the project may have packages that Unity hasn't fetched."""
    manifest, fetched = Path(root, "Packages/manifest.json"), Path(root, "Library/PackageCache")
    text = read_text(str(manifest)) if manifest.exists() else ""
    if not fetched.exists() and (not text or re.search(r'"(?!com\.unity\.modules\.)[\w-]+\.[\w.-]+"\s*:', text)):
        tw.note(f"{fetched} is absent, so scripts and shaders weren't checked: open the project in Unity once")
        return None
    folders = [fetched, *(manifest.parent / path for path in re.findall(r'"file:([^"]+)"', text))]
    return {found[0] for folder in folders for meta in folder.rglob("*.meta") if (found := own_id(str(meta)))}
