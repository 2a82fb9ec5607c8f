"""Shares out limited room among a plan's blocks: what matters most first, evenly, and to the last line."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .fields import INDENT


class Rank(enum.IntEnum):
    # A phase's title.
    FRAME = 0
    RISKY = 1
    CHANGED = 2
    NEW = 3


class Block(NamedTuple):
    heading: str
    body: list[str]
    rank: Rank


def fitted(blocks: Sequence[Block], room: int, size: Callable[[str], int]) -> list[list[str]]:
    """The lines of each block: none if it is left out, and with a count of the missing ones if it is cut."""
    if sum(size(block.heading) + sum(map(size, block.body)) for block in blocks) <= room:
        return [[block.heading, *block.body] for block in blocks]
    share = _Share(blocks, size)
    room -= share.open(Rank.RISKY, room)
    room -= share.fill(Rank.RISKY, room // 2)
    room -= share.open(Rank.NEW, room)
    room -= share.fill(Rank.CHANGED, room)
    share.fill(Rank.NEW, room)
    return [_cut(block, share.kept[index]) if index in share.kept else [] for index, block in enumerate(blocks)]


class _Share:
    def __init__(self, blocks: Sequence[Block], size: Callable[[str], int]) -> None:
        self._blocks = blocks
        self._size = size
        self._order = sorted(range(len(blocks)), key=lambda index: blocks[index].rank)
        # For each block that has its heading, how many lines of its body.
        self.kept: dict[int, int] = {}

    def open(self, last: Rank, room: int) -> int:
        """Gives blocks their headings, and returns what that took."""
        spent = 0
        for index in self._order:
            block = self._blocks[index]
            if block.rank <= last and index not in self.kept:
                cost = self._size(block.heading) + self._note_size(block)
                if spent + cost <= room:
                    self.kept[index], spent = 0, spent + cost
        return spent

    def fill(self, last: Rank, room: int) -> int:
        """Gives each opened block a line in turn, and returns what that took."""
        spent = 0
        waiting = [index for index in self.kept if self._blocks[index].rank <= last]
        while waiting:
            served = []
            for index in waiting:
                block, count = self._blocks[index], self.kept[index]
                if count < len(block.body):
                    cost = self._size(block.body[count]) - self._note_size(block) * (count + 1 == len(block.body))
                    if spent + cost <= room:
                        self.kept[index], spent = count + 1, spent + cost
                        served.append(index)
            waiting = served
        return spent

    def _note_size(self, block: Block) -> int:
        return self._size(_note(len(block.body))) if block.body else 0


def _cut(block: Block, count: int) -> list[str]:
    missing = len(block.body) - count
    return [block.heading, *block.body[:count], *[_note(missing)] * bool(missing)]


def _note(count: int) -> str:
    return f"{INDENT}# {count} more line{'s' * (count > 1)}"
