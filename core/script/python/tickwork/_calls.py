"""What a process does for Tickwork: it lists a script's declarations, or calls one."""

import inspect
import os
import sys
from types import ModuleType

from . import _modules
from ._declare import Declared, declared
from ._files import report_reads
from ._item import Item
from ._link import Error, Field, link, pack, text, unpack
from ._options import Option, arguments, options_of
from ._ui import UI


class Script:
    """One script, in the process that runs it."""

    def __init__(self) -> None:
        self._path = ""
        self._home = b""
        self._search_path: list[str] = []
        self._module: ModuleType | None = None
        self._options: dict[str, list[Option]] = {}
        self._ui = UI()

    def perform(self, kind: bytes, fields: list[bytes]) -> list[Field]:
        """Each call starts with the script, if this process doesn't know it yet, and with its folder."""
        script, folder, *rest = fields
        if script:
            path, self._home, search_path, *sources = unpack(script)
            self._path, self._search_path = text(path), [text(place) for place in unpack(search_path)]
            _modules.kept_sources.update(zip(map(text, sources[::2]), sources[1::2], strict=True))
        elif kind == b"tool" and _modules.has_stale_module():
            return ["stale"]
        if kind == b"list":
            return self._list()
        entry = self._find(text(rest.pop(0)))
        os.chdir(folder)
        if kind == b"panel":
            self._ui._begin(rest)
            entry.function(self._ui)
            return [*self._ui._widgets]
        first = [Item(text(rest.pop(0)), text(rest.pop(0)))] if kind == b"tool" else []
        if entry.name not in self._options:
            self._options[entry.name] = options_of(entry)
        entry.function(*first, **arguments(self._options[entry.name], rest))
        return []

    def _entries(self) -> list[Declared]:
        """Those of a script that this one imports are that script's."""
        if not self._module:
            # Its top level must read the same files as when it was listed.
            os.chdir(self._home)
            self._module = _modules.load_script(self._path, self._search_path)
        return [entry for entry in declared if entry.module == self._module.__name__]

    def _find(self, name: str) -> Declared:
        for entry in self._entries():
            if entry.name == name:
                return entry
        raise Error(f"{os.path.basename(self._path)} no longer declares {name}")

    def _list(self) -> list[Field]:
        for place in sys.path:
            link.send("packages", place)
        link.send("python", sys.version.split()[0])
        report_reads()
        entries = self._entries()
        messages: list[list[Field]] = [["source", *source] for source in _modules.read_sources.items()]
        for entry in entries:
            try:
                options = [option.message() for option in options_of(entry)]
            except Exception as mistake:
                messages.append(["mistake", entry.line, f"{entry.function.__name__}: {mistake}"])
                continue
            help_text = (inspect.getdoc(entry.function) or "").split("\n\n")[0].replace("\n", " ")
            messages += [[entry.kind, entry.name, entry.menu, help_text, entry.line, *entry.facts], *options]
        return [pack(message) for message in messages]
