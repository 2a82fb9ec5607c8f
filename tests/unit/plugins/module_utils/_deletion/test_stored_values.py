import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._deletion.stored_values import narrowings, only_gains
from support.samples import ANYTHING, crd, fields, gadget

A, AB = fields(a="string"), fields(a="string", b="string")
BOTH = {"a": "1", "b": "2"}


def list_of(schema):
    return fields(x={"type": "array", "items": schema})


def map_of(schema):
    return fields(x={"type": "object", "additionalProperties": schema})


def versions(storage, conversion="None", **schemas):
    made = [crd("example.com", schema)["spec"]["versions"][0] | {"name": name} for name, schema in schemas.items()]
    listed = [version | {"storage": version["name"] == storage} for version in made]
    return {"spec": {"versions": listed, "conversion": {"strategy": conversion}}}


@pytest.mark.parametrize(
    ("before", "after", "spec", "expected"),
    [
        pytest.param(AB, A, BOTH, ["spec.b"], id="field"),
        pytest.param(AB, A, {"a": "1"}, [], id="unused field"),
        pytest.param(AB, ANYTHING, BOTH, [], id="opened"),
        pytest.param(ANYTHING, A, BOTH, ["spec.b"], id="closed"),
        pytest.param(ANYTHING, ANYTHING | fields(x=A), {"x": BOTH, "y": BOTH}, ["spec.x.b"], id="closed inside"),
        pytest.param(list_of(AB), list_of(A), {"x": [BOTH, BOTH]}, ["spec.x[*].b"], id="in a list"),
        pytest.param(ANYTHING, list_of(A), {"x": [BOTH]}, ["spec.x[*].b"], id="list that was open"),
        pytest.param(map_of(AB), map_of(A), {"x": {"k": BOTH}}, ["spec.x.k.b"], id="in a map"),
        pytest.param(map_of({"type": "string"}), fields(x=A), {"x": BOTH}, ["spec.x.b"], id="map gets fields"),
        pytest.param(fields(x=A), fields(x="string"), {"x": {"a": "1"}}, ["spec.x.a"], id="another type"),
        pytest.param(fields(a="string", b={"default": "2"}), A, BOTH, [], id="default"),
        pytest.param(fields(a="string", b={"default": "1"}), A, BOTH, ["spec.b"], id="not the default"),
        pytest.param(fields(x=fields(b={"default": 1}) | {"default": {}}), A, {"x": {"b": 1}}, [], id="inner default"),
        pytest.param(fields(b="boolean"), A, {"b": False}, ["spec.b"], id="false"),
    ],
)
def test_what_is_dropped(before, after, spec, expected):
    found = narrowings(crd("example.com", before), crd("example.com", after))

    assert [format_path(path) for each in found for path in each.dropped(gadget("example.com", **spec))] == expected


@pytest.mark.parametrize(
    ("old", "new", "read"),
    [
        pytest.param(versions("v1", v1=A), versions("v1", v1=AB), [], id="wider"),
        pytest.param(versions("v1", v1=A), versions("v1", v1=A | {"description": "x"}), [], id="described"),
        pytest.param(versions("v1", v1=AB), versions("v1", v1=AB, v2=A), [], id="narrow version, only served"),
        pytest.param(versions("v1", v1=AB), versions("v2", v1=AB, v2=A), ["v1"], id="narrow version, stored"),
        pytest.param(versions("v1", v1=AB), versions("v2", "Webhook", v1=AB, v2=A), [], id="converted"),
        pytest.param(versions("v1", v1=AB, v2=AB), versions("v1", v1=AB, v2=A), ["v2"], id="served version"),
    ],
)
def test_which_versions_need_reading(old, new, read):
    assert [each.version for each in narrowings(old, new)] == read


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"v1": A}, {"v1": AB}, True),
        ({"v1": A}, {"v1": A, "v2": A}, True),
        ({"v1": A}, {"v1": A | {"description": "x"}}, False),
        ({"v1": AB}, {"v1": fields(a="string", c="string")}, False),
        ({"v1": A, "v2": A}, {"v1": AB}, False),
    ],
)
def test_only_gains(old, new, expected):
    assert only_gains(versions("v1", **old), versions("v1", **new)) == expected
    assert not only_gains(versions("v1", **new), versions("v1", **old))
