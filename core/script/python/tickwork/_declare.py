"""The decorators that make a function a tool, a command or a panel."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Range(NamedTuple):
    """The least and the greatest value of a number option: `Annotated[int, tw.Range(0, 255)]`."""

    min: float | None = None
    max: float | None = None


class Declared(NamedTuple):
    kind: str
    function: Callable[..., Any]
    menu: str
    facts: tuple[str, ...]
    module: str
    """The one whose top level declared it, at `line`. The function itself may come from another."""
    line: int

    @property
    def name(self) -> str:
        return self.function.__name__.strip("_").replace("_", "-")


declared: list[Declared] = []


def _decorator(kind: str, menu: str, *facts: str) -> Callable[[Function], Function]:
    if not isinstance(menu, str) or not menu.strip("/ "):
        raise TypeError(f'a {kind} needs a name for the menu: write @tw.{kind}("My {kind}")')

    def declare(function: Function) -> Function:
        frame = sys._getframe(1)
        while frame.f_code.co_name != "<module>" and frame.f_back:
            frame = frame.f_back
        declared.append(Declared(kind, function, menu.strip("/ "), facts, frame.f_globals["__name__"], frame.f_lineno))
        return function

    return declare


def _extension(typed: str) -> str:
    return "." + typed.lstrip("*").lstrip(".").lower()


def _extensions(takes: Iterable[str]) -> list[str]:
    return [_extension(typed) for typed in ([takes] if isinstance(takes, str) else takes)]


def tool(
    menu: str, *, takes: Iterable[str] = (), makes: str | None = None, preview: bool = False
) -> Callable[[Function], Function]:
    """Makes `function(item, options...)` a tool, which is called for each file.

    `menu` is its path under Tools. `takes` lists the extensions of its inputs, and none means every file. `makes` is
    the extension of `item.output`, or ".*" for that of the input; without it, the tool only checks files. With
    `preview`, its form may run it unasked to show the result, so it must do nothing but write its outputs.
    """
    output = "" if makes is None else ".*" if makes in ("*", ".*") else "." + makes.lstrip("*").lstrip(".")
    return _decorator("tool", menu, output, str(int(preview)), *_extensions(takes))


def command(
    menu: str,
    *,
    shortcut: str = "",
    takes: Iterable[str] = (),
    selection: Literal["optional", "required", "none"] = "optional",
) -> Callable[[Function], Function]:
    """Makes `function(options...)` a command, which is called once.

    `menu` is its path under Tools, and `shortcut` is like "Ctrl+Shift+M". `takes` lists the extensions of the selected
    files that it works on, and none means every file.
    """
    if selection not in ("optional", "required", "none"):
        raise ValueError(f'selection must be "optional", "required" or "none", not {selection!r}')
    return _decorator("command", menu, shortcut, selection, *_extensions(takes))


def panel(title: str) -> Callable[[Function], Function]:
    """Makes `function(ui)` a panel. It is called when the panel opens, and again after each input."""
    return _decorator("panel", title)
