import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Hidden
from ansible_collections.kubeplan.core.plugins.module_utils._merge.diff import diff
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from support.written import owners_of, written


def changes(before, after):
    return [f"{c.op} {format_path(c.path)}" for c in diff({"a": before}, {"a": after}, UNCLAIMED, Shape(True))]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"x": 1}, {"x": True}, ["update a.x"]),
        ({"x": None}, {"y": {"z": 1}}, ["add a.y.z"]),
        ([1, 2, 3], [1, 9, 2, 3], ["add a[1]"]),
        ([1, 2, 3], [1, 3], ["remove a[1]"]),
        ([1, 2, 3], [3, 2, 1], ["update a"]),
        ([{"x": 1, "y": 1}], [{"x": 1, "y": 2}], ["update a[0].y"]),
        ({"env": [{"name": "p"}]}, {"env": [{"name": "q", "value": "1"}, {"name": "p"}]}, ["add a.env[name=q].value"]),
    ],
)
def test_the_leaves_that_differ(before, after, expected):
    assert changes(before, after) == expected


def test_sensitive_items_that_look_alike_are_still_compared():
    assert changes([Hidden("a"), Hidden("b")], [Hidden("a"), Hidden("c")]) == ["update a[1]"]


@pytest.mark.parametrize("values", [1, 2, 6000])
def test_each_change_in_a_long_list_is_named_in_its_place(values):
    before = [{"rule": number % values} for number in range(6000)]
    after = [item if index % 3 else {"rule": "new"} for index, item in enumerate(before)]

    assert changes(before, after) == [f"update a[{index}].rule" for index in range(0, 6000, 3)]


@pytest.mark.parametrize(
    ("holder", "set_by", "by_hand"),
    [("Mozilla", "Mozilla", True), ("helm", "helm", False), ("acme", "acme", False), ("kubeplan", None, False)],
)
def test_a_change_names_the_author_of_what_it_undoes(holder, set_by, by_hand):
    owners = owners_of(written({holder: {"data": {"a": "1", "b": "2"}}}, "ConfigMap"))

    found = diff(owners.content, {"data": {"a": "9"}}, owners.claims, owners.shape)

    assert [(change.set_by, change.by_hand) for change in found] == [(set_by, by_hand)] * 2
