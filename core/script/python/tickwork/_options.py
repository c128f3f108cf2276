"""Turns a function's parameters into options, and options' values into its arguments."""

import inspect
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from ._declare import Declared, Range
from ._link import Field, Value, pack_value, unpack_value

_TYPE_NAMES: dict[object, str] = {bool: "flag", int: "integer", float: "number", str: "text", Path: "path"}
_ALLOWED = "bool, int, float, str, Path, list[str] or a Literal"


class Option(NamedTuple):
    name: str
    type: str
    default: object
    help: str
    range: Range
    choices: tuple[object, ...]

    def message(self) -> list[Field]:
        required = self.default is inspect.Parameter.empty
        default = None if required else str(self.default) if self.default in self.choices else self.default
        limits = [pack_value(limit) for limit in self.range]
        name = self.name.strip("_").replace("_", "-")
        return ["option", name, self.type, self.help, required, pack_value(default), *limits, *map(str, self.choices)]

    def argument(self, value: Value) -> object:
        if self.type == "path":
            return Path(str(value)) if value else None
        return next((choice for choice in self.choices if str(choice) == value), value)


def _option(parameter: inspect.Parameter, hint: Any) -> Option:
    extras: list[object] = []
    while True:
        others = [part for part in get_args(hint) if part is not types.NoneType]
        if get_origin(hint) is Annotated:
            hint, *more = get_args(hint)
            extras += more
        elif get_origin(hint) in (Union, types.UnionType) and len(others) == 1:
            hint = others[0]
        else:
            break
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    is_list = hint is list or (get_origin(hint) is list and get_args(hint) == (str,))
    kind = "choice" if choices else "list" if is_list else _TYPE_NAMES.get(hint)
    if not kind:
        raise TypeError(f"the type of '{parameter.name}' must be {_ALLOWED}")
    help_text = " ".join(extra for extra in extras if isinstance(extra, str))
    limits = next((extra for extra in extras if isinstance(extra, Range)), Range())
    # A flag can't be required, as leaving it out says no.
    default = False if kind == "flag" and parameter.default is parameter.empty else parameter.default
    return Option(parameter.name, kind, default, help_text, limits, choices)


def options_of(entry: Declared) -> list[Option]:
    """Raises `TypeError` for a function that can't be called as its kind is."""
    function = inspect.unwrap(entry.function)
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError("write a plain function, with no async or yield: it has its own process, so it may block")
    parameters = list(inspect.signature(function).parameters.values())
    if entry.kind != "command":
        if not parameters or (entry.kind == "panel" and len(parameters) > 1):
            raise TypeError("a tool takes the item first" if entry.kind == "tool" else "a panel takes just the ui")
        del parameters[0]
    hints = get_type_hints(function, include_extras=True)
    options = []
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"'{parameter}' can't be an option: each needs a name of its own")
        of_default = Path if isinstance(parameter.default, Path) else type(parameter.default)
        options.append(_option(parameter, hints.get(parameter.name, of_default)))
    return options


def arguments(options: list[Option], values: Iterable[bytes]) -> dict[str, object]:
    return {option.name: option.argument(unpack_value(value)) for option, value in zip(options, values, strict=True)}
