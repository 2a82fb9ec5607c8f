import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import Key
from ansible_collections.kubeplan.core.plugins.module_utils._core.values import ABSENT
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import Claims
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.managers import NOBODY
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.owners import in_current_version, is_ours
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import SchemaNeeded, Shape
from support.samples import fields
from support.written import MARK, entry, owners_of, written

A, B = {"data": {"a": "1"}}, {"data": {"b": "2"}}
HOLDS_A, HOLDS_B = {"f:data": {"f:a": {}}}, {"f:data": {"f:b": {}}}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        pytest.param({"kubeplan": MARK}, True, id="our mark"),
        pytest.param({"kubeplan": A}, False, id="our field alone"),
        pytest.param({"kubeplan": A, "replicator": MARK}, False, id="a copied mark"),
    ],
)
def test_whose_object_it_is(parts, expected):
    assert is_ours(written(parts), "kubeplan") == expected


@pytest.mark.parametrize(
    ("parts", "released", "expected"),
    [
        pytest.param({"kubeplan": A}, [], None, id="recorded already"),
        pytest.param({"kubeplan": B}, [], {"kubeplan": HOLDS_A}, id="our old fields go"),
        pytest.param({"curl": B}, [], {"kubeplan": HOLDS_A, "curl": HOLDS_B}, id="others stay"),
        pytest.param({"kubeplan": A, "curl": B}, [("data", "b")], {"kubeplan": HOLDS_A}, id="a person's claim ends"),
        pytest.param({"kubeplan": A, "acme": B}, [("data", "b")], None, id="an unknown manager's does not"),
    ],
)
def test_what_is_recorded(parts, released, expected):
    entries = owners_of(written(parts, "ConfigMap")).recorded(HOLDS_A, released)

    assert (entries and {e["manager"]: e["fieldsV1"] for e in entries}) == expected


def test_a_managers_entries_in_two_versions_become_one():
    entries = in_current_version([entry("curl", HOLDS_A, "v1"), entry("curl", HOLDS_B, "v2")], "v3")

    assert entries == [entry("curl", {"f:data": {"f:a": {}, "f:b": {}}}, "v3")]


OLD, NEW = 'k:{"port":53}', 'k:{"port":53,"protocol":"TCP"}'
TCP, UDP = {"port": 53, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}


def claims_on(*names):
    return Claims((NOBODY, {name: {}}) for name in names)


@pytest.mark.parametrize(
    ("claimed", "items", "marks", "expected"),
    [
        pytest.param([OLD], [TCP, UDP], {"type": "map", "map-keys": ["protocol", "port"]}, ("port", "protocol")),
        pytest.param([OLD, NEW], [TCP], {"type": "map", "map-keys": ["port"]}, ("port",)),
        pytest.param([OLD], [TCP, UDP], {"type": "atomic"}, ()),
    ],
)
def test_claims_that_do_not_fit_a_list_give_way_to_the_crd(claimed, items, marks, expected):
    schema = fields(ports={"type": "array", **{f"x-kubernetes-list-{name}": mark for name, mark in marks.items()}})

    with pytest.raises(SchemaNeeded):
        Shape(False, ABSENT).key_names(claims_on(*claimed), ("ports",), items)
    assert Shape(False, schema).key_names(claims_on(*claimed), ("ports",), items) == expected


def test_claims_that_fit_need_no_schema():
    assert Shape(False, ABSENT).key_names(claims_on(NEW), ("ports",), [TCP, UDP]) == ("port", "protocol")


@pytest.mark.parametrize(
    ("claimed", "item", "count"),
    [([OLD], TCP, 1), ([OLD, NEW], TCP, 2), ([OLD, NEW], UDP, 1), ([NEW], {"port": 53}, 1), ([OLD], {"id": 53}, 0)],
)
def test_a_claim_under_older_keys_still_finds_its_item(claimed, item, count):
    assert len(claims_on(*claimed).item(Key(item.items())).trees) == count
