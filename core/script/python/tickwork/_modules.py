"""Loads a script and the modules that aren't installed packages, always from their source, and notes which they are."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType

from ._link import link

_INSTALLED = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)

kept_sources: dict[str, bytes] = {}
"""Files as they were when the script was listed, so that a running job keeps the code that it started with."""
read_sources: dict[str, bytes] = {}
"""The other files that were read."""


def is_installed(path: str) -> bool:
    return path.startswith(_INSTALLED) or "/site-packages/" in path or "/dist-packages/" in path


def _source_of(path: str) -> bytes:
    if path not in kept_sources:
        if link.socket:
            link.send("imports", path)
        with open(path, "rb") as file:
            return read_sources.setdefault(path, file.read())
    return kept_sources[path]


class _MissingModules:
    """Comes last among Python's finders. A module that a script looked for in vain matters once it exists."""

    def __init__(self, search_path: list[str]) -> None:
        self._search_path = search_path
        self._told: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        frame = sys._getframe(1)
        while "importlib" in frame.f_code.co_filename and frame.f_back:
            frame = frame.f_back
        if is_installed(frame.f_code.co_filename) or frame.f_code.co_filename.startswith("<") or name in self._told:
            return
        self._told.add(name)
        for folder in path or self._search_path:
            for file in (".py", "/__init__.py"):
                if link.socket and not is_installed(folder + os.sep):
                    link.send("imports", os.path.join(folder, name.rpartition(".")[2] + file))


def has_stale_module() -> bool:
    for path, source in read_sources.items():
        try:
            with open(path, "rb") as file:
                if file.read() != source:
                    return True
        except OSError:
            return True
    return False


def load_script(path: str, search_path: list[str]) -> ModuleType:
    usual_code = SourceFileLoader.get_code

    # A .pyc file goes by the size and the second of its source, so it would hide a quick edit.
    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        if is_installed(self.path):
            return usual_code(self, fullname)
        return compile(_source_of(os.path.abspath(self.path)), self.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    sys.path += search_path
    sys.meta_path.append(_MissingModules(search_path))
    sys.argv = [path]
    folder, stem = os.path.split(os.path.splitext(path)[0])
    while os.path.basename(folder) != "editor-scripts" and os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        stem = f"{package}.{stem}"
    if folder != os.path.dirname(path):
        sys.path.append(folder)
        return importlib.import_module(stem)
    # A script named like a module that exists must not take that one's place.
    is_free = stem.isidentifier() and stem not in sys.modules and stem not in sys.stdlib_module_names
    found = importlib.util.find_spec(stem) if is_free else None
    name = stem if found and found.origin == path else "editor_script"
    loader = SourceFileLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
