import random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._merge import alignment
from ansible_collections.kubeplan.core.plugins.module_utils._merge.alignment import align


def kept(old, new):
    """How many items stay, once the opcodes have been shown to lead from one sequence to the other."""
    i = j = count = 0
    for tag, old_from, old_to, new_from, new_to in align(old, new):
        assert (old_from, new_from) == (i, j)
        assert (old_to > i, new_to > j) == (tag != "insert", tag != "delete")
        if tag == "equal":
            assert old[i:old_to] == new[j:new_to]
            count += old_to - i
        i, j = old_to, new_to
    assert (i, j) == (len(old), len(new))
    return count


def most_that_can_stay(old, new):
    row = [0] * (len(new) + 1)
    for item in old:
        above, row = row, [0]
        for j, other in enumerate(new):
            row.append(above[j] + 1 if item == other else max(above[j + 1], row[j]))
    return row[-1]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", []),
        ("ab", "ab", [("equal", 0, 2, 0, 2)]),
        ("", "ab", [("insert", 0, 0, 0, 2)]),
        ("ab", "", [("delete", 0, 2, 0, 0)]),
        ("ab", "xyz", [("replace", 0, 2, 0, 3)]),
        ("ac", "abc", [("equal", 0, 1, 0, 1), ("insert", 1, 1, 1, 2), ("equal", 1, 2, 2, 3)]),
        ("aaa", "baa", [("replace", 0, 1, 0, 1), ("equal", 1, 3, 1, 3)]),
        ("aaa", "bab", [("replace", 0, 1, 0, 1), ("equal", 1, 2, 1, 2), ("replace", 2, 3, 2, 3)]),
    ],
)
def test_opcodes(old, new, expected):
    assert align(old, new) == expected


def random_pairs():
    dice = random.Random(1)
    for _ in range(400):
        values = range(dice.choice([2, 5, 60]))
        yield [dice.choices(values, k=dice.randrange(30)) for _side in range(2)]


def test_as_many_items_stay_as_can():
    for old, new in random_pairs():
        assert kept(old, new) == most_that_can_stay(old, new)


def test_sequences_that_are_cut_up_still_line_up(monkeypatch):
    monkeypatch.setattr(alignment, "_TABLE_BITS", 16)
    for old, new in random_pairs():
        assert kept(old, new) <= most_that_can_stay(old, new)


@pytest.mark.parametrize("values", [1, 7, 30_000])
def test_every_third_item_of_a_long_sequence_changes(values):
    old = [number % values for number in range(30_000)]
    new = [item if index % 3 else "new" for index, item in enumerate(old)]
    assert kept(old, new) == 20_000


def test_a_long_insertion_leaves_the_rest_in_line():
    old = list(range(20_000))
    assert kept(old, ["new"] * 15_000 + old[:-1]) == 19_999
