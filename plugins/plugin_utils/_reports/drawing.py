"""Lays a stack's units out for the page: each stands to the right of all that it needs."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .fleet import Stack

_HEIGHT = 44
_GAP_ACROSS = 56
_GAP_DOWN = 14
_PADDING = 14
# Of the monospaced font in which the page sets a unit's name.
_CHARACTER = 8
_LEAST_CHARACTERS = 12


class Box(NamedTuple):
    unit: str
    actions: list[str]
    x: int
    y: int
    width: int
    height: int = _HEIGHT


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    # SVG paths, each from a unit to one that needs it.
    arrows: list[str]


def drawn(stack: Stack) -> Drawing:
    needs = {unit: [need for need in own if need in stack.needs] for unit, own in stack.needs.items()}
    columns = dict.fromkeys(needs, 0)
    # No chain of needs is longer than the stack.
    for _round in needs:
        columns = {unit: max((columns[need] + 1 for need in own), default=0) for unit, own in needs.items()}
    width = 2 * _PADDING + _CHARACTER * max(_LEAST_CHARACTERS, *map(len, needs))
    boxes: dict[str, Box] = {}
    filled: Counter[int] = Counter()
    for unit in sorted(needs, key=columns.__getitem__):
        column = columns[unit]
        # Level with what it needs, where there is room.
        y = max(filled[column], min((boxes[need].y for need in needs[unit] if need in boxes), default=0))
        boxes[unit] = Box(unit, stack.actions[unit], column * (width + _GAP_ACROSS), y, width)
        filled[column] = y + _HEIGHT + _GAP_DOWN
    arrows = [_arrow(boxes[need], boxes[unit]) for unit in needs for need in needs[unit]]
    across = max(box.x for box in boxes.values()) + width
    return Drawing(across, max(filled.values()), list(boxes.values()), arrows)


def _arrow(start: Box, end: Box) -> str:
    x, y, to_x, to_y = start.x + start.width, start.y + _HEIGHT // 2, end.x - 2, end.y + _HEIGHT // 2
    bend = _GAP_ACROSS // 2
    # One that passes a column dips into the gap between two rows, so that it seems to touch no unit there.
    if to_x - x > _GAP_ACROSS:
        lane = y + (_HEIGHT + _GAP_DOWN) // 2
        way = f"C{x + bend} {y} {x + bend} {lane} {x + _GAP_ACROSS} {lane}H{end.x - _GAP_ACROSS}"
        way += f"C{to_x - bend} {lane} {to_x - bend} {to_y} {to_x} {to_y}"
    else:
        way = f"C{x + bend} {y} {to_x - bend} {to_y} {to_x} {to_y}"
    return f"M{x} {y}{way}m-6 -4l6 4l-6 4"
