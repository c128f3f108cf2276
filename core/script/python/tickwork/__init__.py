"""Editor scripts for Tickwork: tools, commands and panels. The manual's page on scripts is the guide.

Each call of a script runs in a process of its own, so it may simply block.
"""

from ._declare import Range, command, panel, tool
from ._edit import Edit, NotText, edit
from ._item import Item
from ._jobs import Result, for_each, progress, run, start, status
from ._link import Cancelled, Error
from ._project import ask, confirm, error, files, note, project, reveal, selection, warn
from ._ui import UI

__all__ = [
    "UI",
    "Cancelled",
    "Edit",
    "Error",
    "Item",
    "NotText",
    "Range",
    "Result",
    "ask",
    "command",
    "confirm",
    "edit",
    "error",
    "files",
    "for_each",
    "note",
    "panel",
    "progress",
    "project",
    "reveal",
    "run",
    "selection",
    "start",
    "status",
    "tool",
    "warn",
]
