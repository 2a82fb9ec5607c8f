"""Lines up two sequences. difflib does the same, but takes quadratic time or worse on long ones."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

# A tag, a slice of the old sequence and a slice of the new one, as from SequenceMatcher.get_opcodes().
Opcode = tuple[str, int, int, int, int]
_Items = Sequence[Hashable]
_Pair = tuple[int, int]

# The largest table, in bits, for which the best alignment is worked out. Longer sequences are cut up first.
_TABLE_BITS = 8192 * 8192


def align(old: _Items, new: _Items) -> list[Opcode]:
    """The steps from `old` to `new`, tagged equal, replace, delete or insert."""
    opcodes: list[Opcode] = []
    i = j = 0
    for next_i, next_j in [*_matches(old, new, 0, 0), (len(old), len(new))]:
        if (i, j) != (next_i, next_j):
            opcodes.append(("insert" if i == next_i else "delete" if j == next_j else "replace", i, next_i, j, next_j))
        i, j = next_i + 1, next_j + 1
        if next_i < len(old):
            run = opcodes.pop() if opcodes and opcodes[-1][0] == "equal" else ("equal", next_i, i, next_j, j)
            opcodes.append(("equal", run[1], i, run[3], j))
    return opcodes


def _matches(old: _Items, new: _Items, old_at: int, new_at: int, by_unique: bool = True) -> Iterator[_Pair]:
    """The indexes of the items that stay, in order. The two slices start at `old_at` and `new_at`."""
    head = 0
    while head < min(len(old), len(new)) and old[head] == new[head]:
        yield old_at + head, new_at + head
        head += 1
    old, new, old_at, new_at = old[head:], new[head:], old_at + head, new_at + head
    if len(old) * len(new) <= _TABLE_BITS:
        yield from ((old_at + i, new_at + j) for i, j in _longest_common(old, new))
        return
    cuts = (by_unique and _unique_in_order(old, new)) or [(len(old) // 2, len(new) // 2)]
    for (i, j), (next_i, next_j) in zip([(0, 0), *cuts], [*cuts, (len(old), len(new))]):
        yield from _matches(old[i:next_i], new[j:next_j], old_at + i, new_at + j, by_unique=False)


def _longest_common(old: _Items, new: _Items) -> list[_Pair]:
    """A longest common subsequence, with each row of the usual table held in one integer."""
    places: dict[Hashable, int] = dict.fromkeys(old, 0)
    for j, item in enumerate(new):
        if item in places:
            places[item] |= 1 << j
    # Bit j of a row is clear where new[j] makes the subsequence longer.
    rows = [(1 << len(new)) - 1]
    for item in old:
        found = rows[-1] & places[item]
        rows.append(((rows[-1] + found) | (rows[-1] - found)) & rows[0])

    def length(i: int, j: int) -> int:
        return j - bin(rows[i] & ((1 << j) - 1)).count("1")

    pairs: list[_Pair] = []
    i, j = len(old), len(new)
    left = length(i, j)
    while left:
        if old[i - 1] == new[j - 1]:
            i, j, left = i - 1, j - 1, left - 1
            pairs.append((i, j))
        elif length(i - 1, j - 1) == left:
            # Where it costs no match, an item was changed in its place.
            i, j = i - 1, j - 1
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1
    return pairs[::-1]


def _unique_in_order(old: _Items, new: _Items) -> list[_Pair]:
    """The most items that occur once on each side and keep their order, by patience sorting."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: j for j, item in enumerate(new) if in_old[item] == in_new[item] == 1}
    tops: list[int] = []
    previous: dict[int, int] = {}
    for j in (places[item] for item in old if item in places):
        pile = bisect_left(tops, j)
        previous[j] = tops[pile - 1] if pile else -1
        tops[pile : pile + 1] = [j]
    chain, j = set(), tops[-1] if tops else -1
    while j >= 0:
        chain.add(j)
        j = previous[j]
    return [(i, places[item]) for i, item in enumerate(old) if places.get(item) in chain]
