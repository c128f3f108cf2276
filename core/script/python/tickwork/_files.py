"""Watches what a script does with files, where Tickwork has to know."""

import builtins
import gc
import io
import os
import stat
import sys
import weakref
from typing import IO, Any

from ._link import link
from ._modules import is_installed


class UnclosedFiles:
    """Takes the place of `open`. Python would flush a forgotten file as it exits, and our processes go on instead."""

    def __init__(self) -> None:
        self._open = io.open
        self._files: weakref.WeakSet[IO[Any]] = weakref.WeakSet()
        builtins.open = io.open = self

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        file = self._open(*arguments, **options)
        if file.writable():
            self._files.add(file)
        return file

    def flush(self) -> None:
        if any(not file.closed for file in self._files):
            # An archive, say, is complete only once its own object has gone.
            gc.collect()
        for file in list(self._files):
            if not file.closed:
                file.flush()


def report_reads() -> None:
    """From now on, tells Tickwork of each file that is read, written or looked for, and each folder that is listed."""
    told: set[tuple[str, str]] = set()
    usual_stat = os.stat

    def tell(kind: str, given: object) -> None:
        if not isinstance(given, str | os.PathLike) or not link.socket:
            return
        path = os.path.abspath(given)
        if (
            (kind, path) not in told
            and not is_installed(path + os.sep)
            and not path.startswith(("/proc", "/sys/", "/dev/"))
        ):
            told.add((kind, path))
            link.send(kind, path)

    def on_event(event: str, facts: tuple[Any, ...]) -> None:
        if event == "open":
            tell("reads" if facts[2] & os.O_ACCMODE == os.O_RDONLY else "writes", facts[0])
        elif event in ("os.scandir", "os.listdir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            tell("reads", facts[0] or ".")

    def telling_stat(path: Any, **options: Any) -> os.stat_result:
        try:
            result = usual_stat(path, **options)
        except FileNotFoundError:
            tell("reads", path)
            raise
        if stat.S_ISREG(result.st_mode):
            tell("reads", path)
        return result

    sys.addaudithook(on_event)
    os.stat = telling_stat
