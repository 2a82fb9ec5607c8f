import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._merge.merging import (
    json_merge,
    json_patched,
    keyed_merge,
    overwritten,
)
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from support.samples import config_map, obj

A, B = {"name": "a", "value": "1"}, {"name": "b", "value": "2"}


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ({"a": {"y": 2}}, {"a": {"x": 1, "y": 2}, "b": [1]}),
        ({"a": {"x": None}, "c": None}, {"a": {}, "b": [1]}),
        ({"a": 1, "b": [2]}, {"a": 1, "b": [2]}),
    ],
)
def test_a_json_merge(patch, expected):
    assert json_merge({"a": {"x": 1}, "b": [1]}, patch) == expected


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        pytest.param([{"name": "b", "value": "3"}], [A, B | {"value": "3"}], id="item by item"),
        pytest.param([{"name": "c"}, {"name": "c", "value": "3"}], [A, B, {"name": "c", "value": "3"}], id="new item"),
        pytest.param([{"name": "a", "value": None}], [{"name": "a"}, B], id="null"),
        pytest.param([{"name": "a", "$patch": "delete"}], [B], id="delete"),
        pytest.param([B, {"$patch": "replace"}], [B], id="replace"),
    ],
)
def test_a_merge_by_keys(patch, expected):
    assert keyed_merge([A, B], patch, UNCLAIMED, Shape(True), ("spec", "env")) == expected


def test_overwriting_keeps_finalizers_alone():
    live = obj("v1", "ConfigMap", "settings", {"finalizers": ["x"], "labels": {"a": "b"}}, data={"a": "1"})

    assert overwritten(live, config_map(b="2")) == obj(
        "v1", "ConfigMap", "settings", {"finalizers": ["x"]}, data={"b": "2"}
    )


def test_removing_a_key_that_is_gone_does_nothing():
    assert json_patched(config_map(a="1"), [{"op": "remove", "path": "/data/a"}] * 2) == config_map()


@pytest.mark.parametrize(
    ("operation", "problem"),
    [
        ({"op": "test", "path": "/data/a", "value": "2"}, "the test failed"),
        ({"op": "add", "path": "/spec/a", "value": "2"}, "no such place"),
        ({"op": "set", "path": "/data/a"}, "not a valid RFC 6902 operation"),
        ({"op": "replace", "path": "/metadata/name", "value": "b"}, "may not change"),
    ],
)
def test_a_bad_json_patch_is_explained_without_the_objects_values(operation, problem):
    with pytest.raises(KubeplanError, match=problem) as caught:
        json_patched(config_map(a="hush"), [operation])

    assert "hush" not in str(caught.value)
