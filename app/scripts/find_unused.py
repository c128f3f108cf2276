"""A command that reports findings, and changes nothing."""

import os
from collections import Counter

from _project_index import ASSETS, engine_root, extension, is_unity_root, name_of, project_files
from _uses import Uses

import tickwork as tw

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
    unused, spared = 0, Counter[tuple[str, str]]()
    for file in assets:
        if uses.has(file) or is_loaded_by_engine(file):
            continue
        if named := uses.named_folder(file):
            spared[named] += 1
        else:
            tw.warn(file, "nothing refers to it", kind="unused")
            unused += 1
    for (folder, user), count in spared.most_common(10):
        tw.note(f"Counted as used only because {user} names the folder {folder}: {count:,}")
    tw.note(f"Unused assets: {unused:,} of {len(assets):,}")


def is_loaded_by_engine(file: str) -> bool:
    root = engine_root(os.path.dirname(file))
    parts = file.removeprefix(root + "/").split("/")
    if is_unity_root(root) or os.path.exists(file + ".meta"):
        return not UNITY_LOADS.isdisjoint(parts) or "WebGLTemplates" in parts
    return parts[0] in ("addons", "default_bus_layout.tres")
