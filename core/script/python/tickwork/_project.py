"""The project, the selection and the user."""

from collections.abc import Sequence
from pathlib import Path

from ._link import StrPath, link, text


def _paths(fields: list[bytes]) -> list[Path]:
    return [Path(text(field)) for field in fields]


def project() -> Path:
    """The project's folder. In a command and a panel it is also the current one."""
    return _paths(link.request("project"))[0]


def files(glob: str = "**") -> list[Path]:
    """The project's files that match, sorted and in full, without hidden files and the outputs of builds.

    `*.png` matches in any folder, and `art/**/*.{png,tga}` under `art`. Side files such as `.meta` come only if the
    glob names their extension.
    """
    return _paths(link.request("files", glob))


def selection(*, folders: bool = False) -> list[Path]:
    """The selected files that the command takes, with those in selected folders. Empty only if nothing is selected.

    With `folders`, it gives the files and folders just as they were selected.
    """
    return _paths(link.request("selection", folders))


def reveal(path: StrPath) -> None:
    """Selects a file or a folder in the Assets pane."""
    link.request("reveal", path)


def confirm(question: str) -> bool:
    """Asks for a yes or a no. A terminal answers no, unless it has `--yes`."""
    return link.request("confirm", question) == [b"1"]


def ask(question: str, choices: Sequence[str], default: str | None = None) -> str:
    """Gives the choice that the user made. A terminal takes `default`, or else the first."""
    if isinstance(choices, str) or not choices:
        raise ValueError("choices must be a list of texts")
    safe = 0 if default is None else list(choices).index(default)
    return choices[int(link.request("ask", question, safe, *choices)[0])]


def note(text: str) -> None:
    """Tells the user something, in Results or in the terminal."""
    link.send("note", str(text))


def warn(file: StrPath, text: str, line: int | None = None, *, kind: str = "") -> None:
    """Reports a finding, which leads to its file. `kind` is a word to sort findings by."""
    link.send("finding", "warning", file, str(text), int(line or 0), kind)


def error(file: StrPath, text: str, line: int | None = None, *, kind: str = "") -> None:
    """As `warn`, but the command fails once it has ended."""
    link.send("finding", "error", file, str(text), int(line or 0), kind)
