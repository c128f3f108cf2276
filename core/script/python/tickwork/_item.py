"""What a tool's function gets for each file."""

from pathlib import Path
from typing import NoReturn

from ._link import Ended, Error, StrPath, link, pack_value


class Item:
    """One file of a batch. An exception fails this item alone."""

    def __init__(self, input: str, output: str) -> None:
        self.input = Path(input)
        """The file to read. Never change it."""
        self._output = output

    @property
    def output(self) -> Path:
        """Where to write the result. It is staged: it gets its real name, whole, once the function has returned."""
        if not self._output:
            raise Error('a tool that writes must say what it makes: add makes=".png" or the like to @tw.tool')
        return Path(self._output)

    def output_named(self, name: StrPath) -> Path:
        """Stages another output, beside `output`. The name may have folders in it."""
        if Path(name).is_absolute() or ".." in Path(name).parts or not Path(name).parts:
            raise Error(f"'{name}' is not a name inside the output folder")
        path = self.output.parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def depends_on(self, path: StrPath) -> None:
        """Rebuilds this item when that file or folder changes, appears or goes. Call it before reading it."""
        link.request("depends", path)

    def note(self, text: str) -> None:
        """Adds a sentence to the item's message."""
        link.send("note", str(text))

    def detail(self, name: str, value: bool | float | str | list[str]) -> None:
        """Adds a fact to the item's entry in Results and in the report."""
        link.send("detail", name, pack_value(value))

    def warn(self, text: str, line: int | None = None, *, kind: str = "") -> None:
        """Reports a finding about the input. `kind` is a word to sort findings by."""
        link.send("finding", "warning", "", str(text), int(line or 0), kind)

    def error(self, text: str, line: int | None = None, *, kind: str = "") -> None:
        """As `warn`, but the item fails once the function has returned."""
        link.send("finding", "error", "", str(text), int(line or 0), kind)

    def skip(self, reason: str = "") -> NoReturn:
        """Ends the function, with no output for this file."""
        link.send("skip", str(reason))
        raise Ended
