"""Finds the sprites of a sheet, given which of its pixels are visible."""

from typing import NamedTuple

import numpy as np
from _images import Array

import tickwork as tw


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def of(self, pixels: Array) -> Array:
        return pixels[self.top : self.bottom, self.left : self.right]

    def around(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


def cell_spans(used: Array, size: int, count: int, margin: int, spacing: int, name: str) -> list[tuple[int, int]]:
    """Where cells start and end along one side. `used` says which lines of pixels have a visible one."""
    room = len(used) - 2 * margin + spacing
    may_stop_short = size and count
    if not size:
        count = count or 1
        if room % count:
            raise tw.Error(f"its {name} of {len(used)} doesn't divide into {count} equal cells: give the cell's {name}")
        size = room // count - spacing
    count = count or room // (size + spacing)
    if min(size, count) < 1 or count * (size + spacing) > room + margin:
        raise tw.Error(f"the grid doesn't fit its {name} of {len(used)}")
    starts = [margin + index * (size + spacing) for index in range(count)]
    if not may_stop_short and used[starts[-1] + size + spacing : len(used) - margin].any():
        raise tw.Error(
            f"the grid ends at {starts[-1] + size} of its {name} of {len(used)}, and would lose pixels: "
            f"if that is meant, also give {count} {'columns' if name == 'width' else 'rows'}"
        )
    return [(start, start + size) for start in starts]


def label_touching(mask: Array) -> Array:
    """Gives pixels that touch, if only by a corner, the same number above 0."""
    edges = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(np.int8)).ravel()
    starts, ends = np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)
    # Each run of pixels joins the runs that it touches in the row above.
    row = mask.shape[1] + 1
    firsts, lasts = np.searchsorted(ends, starts - row), np.searchsorted(starts, ends - row, "right")
    parents = list(range(len(starts)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        for above in range(first, last):
            parents[root(run)] = root(above)
    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = np.repeat([root(run) + 1 for run in range(len(starts))], ends - starts)
    return labels


def boxes_of(labels: Array) -> dict[int, Box]:
    boxes: dict[int, Box] = {}
    for y, row in enumerate(labels):
        edges = np.flatnonzero(np.diff(row, prepend=0, append=0)).tolist()
        for left, right in zip(edges, edges[1:], strict=False):
            if label := int(row[left]):
                run = Box(left, y, right, y + 1)
                boxes[label] = run.around(boxes.get(label, run))
    return boxes


def islands(visible: Array, gap: int) -> tuple[Array, list[tuple[int, Box]]]:
    """Each pixel's island, and the islands with their boxes in reading order."""
    grown = visible.copy()
    for _ in range(gap):
        grown[1:] |= grown[:-1]
        grown[:, 1:] |= grown[:, :-1]
    labels = label_touching(grown) * visible
    # What lies inside a larger island's box is a part of it, as an eye is of an outlined face.
    owners = np.zeros_like(labels)
    whole = np.arange(labels.max() + 1, dtype=np.int32)
    kept: dict[int, Box] = {}
    for label, box in sorted(boxes_of(labels).items(), key=lambda entry: -entry[1].of(labels).size):
        owner = int(owners[box.top, box.left])
        if owner and kept[owner].around(box) == kept[owner]:
            whole[label] = owner
        else:
            kept[label] = box
            box.of(owners)[:] = label
    return whole[labels], in_reading_order(kept)


def in_reading_order(boxes: dict[int, Box]) -> list[tuple[int, Box]]:
    """A row goes on while the next box starts above the end of all that it has."""
    places, row, end = {}, 0, 0
    for label, box in sorted(boxes.items(), key=lambda entry: entry[1].top):
        row, end = (row + 1, box.bottom) if box.top >= end else (row, min(end, box.bottom))
        places[label] = row, box.left
    return sorted(boxes.items(), key=lambda entry: places[entry[0]])
