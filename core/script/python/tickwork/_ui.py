"""A panel's widgets."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from ._link import Field, StrPath, pack, text

Number = TypeVar("Number", int, float)


class UI:
    """Each call adds a widget, from top to bottom, and gives its state.

    A widget remembers what the user set. Its `value` is where it starts, and passing another one later sets it.
    """

    def __init__(self) -> None:
        self._widgets: list[bytes] = []
        self._uses: dict[str, int] = {}
        self._inputs: dict[str, str] = {}
        self._given: dict[str, str] = {}
        self._states: dict[str, str] = {}

    def _begin(self, inputs: list[bytes]) -> None:
        self._widgets, self._uses = [], {}
        self._inputs = {text(key): text(value) for key, value in zip(inputs[::2], inputs[1::2], strict=True)}

    def _key(self, kind: str, label: str) -> str:
        name = f"{kind} {label}"
        self._uses[name] = self._uses.get(name, 0) + 1
        return f"{self._uses[name]} {name}"

    def _add(self, kind: str, key: str = "", label: str = "", value: Field = "", *more: Field) -> None:
        self._widgets.append(pack([kind, key, label, value, *more]))

    def _state(self, key: str, given: str) -> str:
        if self._given.get(key) != given:
            self._given[key] = self._states[key] = given
        self._states[key] = self._inputs.get(key, self._states[key])
        return self._states[key]

    def text(self, text: object, style: Literal["plain", "heading", "muted", "warning"] = "plain") -> None:
        """A paragraph."""
        self._add("text", "", str(text), style)

    def button(self, label: str, enabled: bool = True) -> bool:
        """True once, after a click."""
        key = self._key("button", label)
        self._add("button", key, label, bool(enabled))
        return key in self._inputs

    def checkbox(self, label: str, value: bool = False) -> bool:
        key = self._key("checkbox", label)
        state = self._state(key, str(int(bool(value))))
        self._add("checkbox", key, label, state)
        return state == "1"

    def slider(self, label: str, value: Number, min: Number, max: Number) -> Number:
        """It gives whole numbers if all three are."""
        key = self._key("slider", label)
        is_whole = all(isinstance(number, int) for number in (value, min, max))
        number = sorted([min, float(self._state(key, str(value))), max])[1]
        number = round(number) if is_whole else float(number)
        self._add("slider", key, label, number, min, max, is_whole)
        return number  # type: ignore[return-value]

    def text_field(self, label: str, value: str = "") -> str:
        key = self._key("field", label)
        state = self._state(key, value)
        self._add("field", key, label, state)
        return state

    def choice(self, label: str, choices: Sequence[str], value: str | None = None) -> str:
        """One of the choices, at first `value` or else the first. With no choices it gives ""."""
        key = self._key("choice", label)
        state = self._state(key, value or "")
        chosen = next((choice for choice in choices if str(choice) == state), choices[0] if choices else "")
        self._add("choice", key, label, str(chosen), *map(str, choices))
        return chosen

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> int | None:
        """Gives the index of a row once, after a click on it. A path shows by its name in the project.

        A click on a row that has a path also selects that file in Assets.
        """
        key = self._key("table", "")
        cells: list[Field] = []
        for row in rows:
            if len(row) != len(columns):
                raise ValueError(f"a row has {len(row)} cells, and the table has {len(columns)} columns")
            cells.append(next((cell for cell in row if isinstance(cell, os.PathLike)), ""))
            cells += map(_cell_text, row)
        self._add("table", key, "", len(columns), *columns, *cells)
        clicked = int(self._inputs.get(key, -1))
        return clicked if 0 <= clicked < len(cells) // (len(columns) + 1) else None

    def thumbnail(self, file: StrPath, size: int = 64) -> bool:
        """An asset's picture, `size` pixels wide. A click selects it in Assets, and gives True once."""
        key = self._key("thumbnail", os.fspath(file))
        self._add("thumbnail", key, os.path.abspath(file), size)
        return key in self._inputs

    def same_line(self) -> None:
        """Puts the next widget beside the last, if it fits."""
        self._add("same-line")

    def separator(self) -> None:
        self._add("separator")


def _cell_text(cell: object) -> str:
    return os.fspath(cell).removeprefix(os.getcwd() + os.sep) if isinstance(cell, os.PathLike) else str(cell)
