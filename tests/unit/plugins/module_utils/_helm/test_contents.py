"""What two renders tell of a release."""

import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.paths import format_path
from ansible_collections.kubeplan.core.plugins.module_utils._helm.contents import Contents
from support.samples import config_map, deployment, secret


def contents(*bodies):
    manifest = "".join(f"---\n# Source: shop/templates/a.yaml\n{json.dumps(body)}\n" for body in bodies)
    return Contents({"name": "shop", "namespace": "shop", "manifest": manifest})


@pytest.mark.parametrize(
    ("make", "unknown"),
    [
        (lambda _random: config_map(a="same"), []),
        (lambda random: config_map(a="same", b=random), ["data.b"]),
        (lambda random: config_map(**{random: "same"}), ["data"]),
        (config_map, ["metadata.name"]),
        (lambda random: secret(password=random), ["data.password"]),
        (lambda random: deployment(args=["-x", random]), ["spec.template.spec.containers[name=app].args[1]"]),
    ],
)
def test_what_differs_between_two_renders_is_unknown(make, unknown):
    (document,) = contents(make("one")).members(contents(make("two")))

    assert list(map(format_path, document.traits.unknown)) == unknown


@pytest.mark.parametrize(
    ("stored", "seeing", "blind", "explained"),
    [
        pytest.param([{"a": "1"}], [{"a": "2"}], [{"a": "3"}], True, id="random or looked up"),
        pytest.param([{"a": "1"}], [{"a": "2"}], [{"a": "2"}], False, id="edited"),
        pytest.param([{}], [{"a": "2"}], [{"a": "3"}], False, id="a new random field"),
        pytest.param([{"a": "1"}], [{}], [{}], False, id="a dropped field"),
        pytest.param([{"a": "1"}], [], [{"a": "2"}], True, id="rendered only while it does not exist"),
        pytest.param([{"a": "1"}], [], [], False, id="a dropped object"),
        pytest.param([], [{"a": "1"}], [{"a": "1"}], False, id="a new object"),
    ],
)
def test_only_renders_that_agree_contradict_a_stored_release(stored, seeing, blind, explained):
    first, *renders = (contents(*(config_map(**data) for data in objects)) for objects in (stored, seeing, blind))

    assert first.is_explained_by(*renders) == explained


def test_a_hook_keeps_the_newline_that_helm_3_trims_from_its_record():
    hook = {"path": "a.yaml", "manifest": "kind: ConfigMap\ndata:\n  users: |\n    ann"}

    assert Contents({"hooks": [hook]}).bodies[0]["data"] == {"users": "ann\n"}
