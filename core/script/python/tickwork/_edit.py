"""Changes to the project's own files."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._link import Ended, Error, StrPath, link, text


class NotText(Error):
    """A binary file was taken for text."""


link.errors[b"not-text"] = NotText


class Edit:
    """Staged changes. Paths are in full or from the project, and each call sees what is staged."""

    def __init__(self, number: bytes) -> None:
        self._number = number

    def read_text(self, file: StrPath) -> str:
        """The text with "\\n" for each line end, whatever its encoding. Raises `NotText` for a binary file."""
        return text(link.request("read-text", self._number, file)[0])

    def read_bytes(self, file: StrPath) -> bytes:
        return link.request("read-bytes", self._number, file)[0]

    def write_text(self, file: StrPath, text: str) -> None:
        """The file keeps its encoding, its line ends and its permissions. A write that changes nothing is dropped."""
        if not isinstance(text, str):
            raise TypeError(f"the text must be a str, not {type(text).__name__}")
        link.request("write-text", self._number, file, text)

    def write_bytes(self, file: StrPath, data: bytes | bytearray | memoryview) -> None:
        link.request("write-bytes", self._number, file, memoryview(data).tobytes())

    def rename(self, old: StrPath, new: StrPath) -> None:
        """Moves a file or a folder. `new` is its whole new path, which must be free."""
        link.request("rename", self._number, old, new)

    def delete(self, path: StrPath) -> None:
        """Deletes a file, or a folder with all that it holds."""
        link.request("delete", self._number, path)


@contextmanager
def edit(title: str) -> Iterator[Edit]:
    """Stages changes inside a `with` block. At its end the user reviews them, and they are applied whole or not at all.

    An exception drops them. If the user discards them, or in a dry run, the command ends there.
    """
    (number,) = link.request("edit", title)
    try:
        yield Edit(number)
    except Exception:
        link.request("drop", number)
        raise
    if link.request("apply", number) != [b"1"]:
        raise Ended
