"""Progress, and work that a script hands to other jobs."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ._link import Ended, Field, StrPath, Value, link, pack_value, text, unpack, unpack_value
from ._processes import Children, answer_calls

T = TypeVar("T")
R = TypeVar("R")

_has_bar = False


def progress(items: Iterable[T], units: str = "", total: int | None = None) -> Iterator[T]:
    """Gives the items, and moves the job's progress bar as it goes. Of nested loops, the outer one shows."""
    global _has_bar
    if _has_bar:
        yield from items
        return
    link.request("bar", total if total is not None else len(items) if isinstance(items, Sized) else 0, units)
    _has_bar, done, due = True, 0, 0.0
    try:
        for item in items:
            yield item
            done += 1
            if time.monotonic() >= due:
                link.send("progress", done)
                due = time.monotonic() + 0.02
        link.send("progress", done)
    finally:
        _has_bar = False


def status(text: str) -> None:
    """Says in the job's row what it is doing."""
    link.request("status", str(text))


class Result(NamedTuple):
    """What a tool did with one file."""

    input: Path
    outputs: list[Path]
    status: str
    """"done", "fresh", "skipped", "failed" or "cancelled"."""
    message: str
    details: dict[str, Value]


def _name_of(entry: str | Callable[..., Any]) -> str:
    return (entry if isinstance(entry, str) else entry.__name__.strip("_")).replace("_", "-")


def _named_values(options: dict[str, object]) -> list[Field]:
    return [
        field for name, value in options.items() for field in (name.strip("_").replace("_", "-"), pack_value(value))
    ]


def run(
    tool: str | Callable[..., Any], input: StrPath, output: StrPath | None = None, **options: object
) -> list[Result]:
    """Runs any tool as a child job, waits for it, and gives a result for each file. A file that fails raises nothing.

    Options are named as on the command line, with underscores: `max_size=512`, `include="*.png"`, `force=True`.
    """
    results = []
    for row in link.request("run", _name_of(tool), input, output or "", *_named_values(options)):
        source, outputs, state, message, *details = unpack(row)
        facts = {text(name): unpack_value(value) for name, value in zip(details[::2], details[1::2], strict=True)}
        paths = [Path(text(path)) for path in unpack(outputs)]
        results.append(Result(Path(text(source)), paths, text(state), text(message), facts))
    return results


def start(command: str | Callable[..., Any], **options: object) -> None:
    """In a panel: starts a command on the selection, as a job of its own. Its form opens if it lacks an option."""
    link.request("start", _name_of(command), *_named_values(options))


def for_each(items: Iterable[T], function: Callable[[T], R]) -> list[R]:
    """Calls `function` for each item, on all cores at once, and gives what the calls return, in order.

    Each call is a child job in a copy of this process. It sees all that exists now, an open edit too, but what it
    changes in variables is lost, so return what you need. The first exception ends them all.
    """
    import pickle

    todo = list(items)
    count = min(len(todo), int(link.request("workers")[0]))
    if not todo:
        return []

    def call(_: bytes, fields: list[bytes]) -> list[Field]:
        global _has_bar
        _has_bar = False
        try:
            return [pickle.dumps(function(todo[int(fields[-1])]))]
        except Ended:
            return [b""]

    names = [os.path.basename(str(item)) if isinstance(item, str | os.PathLike) else "" for item in todo]
    with link.lock, closing(Children()) as children:
        for _ in range(count):
            children.fork(lambda: answer_calls(call))
        link.send("each", *names)
        children.wait_for_message()
        results = link.answer()
    if b"" in results:
        raise Ended
    return [pickle.loads(result) for result in results]
