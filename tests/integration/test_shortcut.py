"""An unchanged object gets no dry run, however the server spells it, and skipping one hides no change."""

import random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import content
from ansible_collections.kubeplan.core.plugins.module_utils._schema.builtin.default_rules import (
    Depending,
    Inside,
    Unstored,
)
from ansible_collections.kubeplan.core.plugins.module_utils._schema.builtin.kind_defaults import rules_for
from ansible_collections.kubeplan.core.plugins.module_utils._schema.decoding import decodes_to
from support.controlplane import ControlPlane
from support.generators import gadget_crd
from support.samples import deployment, gadget, obj, service
from support.specimens import REMOVED, each_built_in, paths, with_value
from support.workshop import eventually

TAKE_MORE = {
    # Admission adds to its declared tolerations, and only a dry run can tell that it would again.
    ("Pod", "full"): ["GET", "PATCH"],
    # A map that is declared empty holds something, and only the schema tells whether the map is atomic.
    ("PriorityLevelConfiguration", "plain"): ["GET"] * 3,
    ("ValidatingAdmissionPolicyBinding", "plain"): ["GET"] * 3,
}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """With no controllers, so that nothing else writes to an object."""
    with ControlPlane(tmp_path_factory.mktemp("still"), controllers=False) as running:
        yield running


def respellings(live):
    """Each way to leave one field out, or to add a zero that the table calls unstored."""
    return [(path, REMOVED) for path in paths(live) if isinstance(path[-1], str)] + list(zeros(live, rules_for(live)))


def zeros(value, rules, path=()):
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from zeros(item, rules, (*path, index))
    elif isinstance(value, dict):
        for key, listed in (rules or {}).items():
            rule = listed.choose(value) if isinstance(listed, Depending) else listed
            if isinstance(rule, Unstored):
                yield (*path, key), rule.zero
            elif isinstance(rule, Inside):
                yield from zeros(value.get(key), rule.rules, (*path, key))


def respelled(live, edits):
    # The deepest first, while their parents are still there.
    for path, value in sorted(edits, key=lambda edit: -len(edit[0])):
        live = with_value(live, path, value)
    return live


def unchanged_run(shop, gate, **options):
    gate.reset()
    assert not shop.run(**options)["changed"]
    return [request.method for request in gate.requests]


@each_built_in
def test_a_built_in_object_takes_one_request_and_the_server_agrees(shop, gate, sample):
    shop.skip_unless_served(sample)
    shop.create(obj("v1", "ServiceAccount", "default"))
    shop.run(definition=sample)
    expected = TAKE_MORE.get((sample["kind"], sample["metadata"]["name"]), ["GET"])
    assert unchanged_run(shop, gate, definition=sample) == expected

    live = content(shop.get(sample), has_status=True)
    harmless = [edit for edit in respellings(live) if decodes_to(respelled(live, [edit]), live)]
    chance = random.Random(sample["kind"])
    mixes = [chance.sample(harmless, chance.randint(1, len(harmless))) for _ in range(5 if harmless else 0)]
    for edits in [*([edit] for edit in harmless), *mixes]:
        variant = respelled(live, edits)
        assert decodes_to(variant, live)
        patch = [{"op": "add", "path": f"/{key}", "value": variant[key]} for key in variant if key != "metadata"]
        url = f"{shop.url(sample)}?dryRun=All&fieldValidation=Strict"
        status, answer = shop.plane.request("PATCH", url, patch, content_type="application/json-patch+json")
        assert status == 200, (edits, answer["message"])
        assert content(answer, has_status=True) == live, edits


def mounting(**mount):
    env = [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}, {"name": "EMPTY", "value": ""}]
    pod = {"volumes": [{"name": "scratch"}], "hostNetwork": False, "nodeSelector": {}}
    return deployment(pod=pod, env=env, volumeMounts=[{"name": "scratch", "mountPath": "/scratch", **mount}])


def test_declared_zeros_take_no_dry_run(shop, gate):
    shop.run(definition=mounting(readOnly=False))

    assert unchanged_run(shop, gate, definition=mounting(readOnly=False)) == ["GET"]


def test_a_declared_zero_still_undoes_a_hand_edit(shop):
    shop.run(definition=mounting(readOnly=False))
    field = "/spec/template/spec/containers/0/volumeMounts/0/readOnly"
    shop.edit(mounting(), [{"op": "add", "path": field, "value": True}])

    path = "spec.template.spec.containers[name=app].volumeMounts[mountPath=/scratch].readOnly"
    assert shop.converge(definition=mounting(readOnly=False)).changes == {("remove", path)}


def test_a_zero_that_the_server_stores_is_a_change(shop):
    shop.run(definition=deployment())

    preview = shop.converge(definition=deployment(pod={"automountServiceAccountToken": False}))

    assert preview.changes == {("add", "spec.template.spec.automountServiceAccountToken")}


@pytest.mark.parametrize(
    ("valid", "invalid", "field"),
    [(mounting(), mounting(readOnly=0), "readOnly"), (service(), service(hostNetwork=False), "hostNetwork")],
    ids=["of another type", "of another kind"],
)
def test_a_misplaced_zero_is_still_refused(shop, valid, invalid, field):
    shop.run(definition=valid)

    assert field in shop.refused(definition=invalid)


def test_a_default_inside_an_atomic_list_still_undoes_a_hand_edit(shop):
    policy = obj("networking.k8s.io/v1", "NetworkPolicy", "dns", spec={"egress": [{"ports": [{"port": 53}]}]})
    shop.run(definition=policy)
    shop.edit(policy, [{"op": "replace", "path": "/spec/egress/0/ports/0/protocol", "value": "UDP"}])

    assert shop.converge(definition=policy).changes == {("update", "spec.egress[0].ports[0].protocol")}


def stepping(shop, count=1):
    """Resources whose list without keys gets a default in each item."""
    return [gadget(shop.group, f"g{n}", steps=[{"name": "first"}]) for n in range(count)]


def with_step_default(shop, mode):
    path = ("spec", "versions", 0, "schema", "openAPIV3Schema", "properties", "spec", "properties", "steps")
    return with_value(gadget_crd(shop.group), (*path, "items", "properties", "mode", "default"), mode)


def test_custom_resources_with_defaults_take_a_list_and_their_crd(shop, gate):
    shop.run(definition=[gadget_crd(shop.group), *stepping(shop, 10)])

    assert unchanged_run(shop, gate, definition=stepping(shop, 10)) == ["GET", "GET"]


def test_an_account_that_may_not_read_the_crd_asks_the_server(shop, gate):
    """The published schema would do, but may be out of date."""
    shop.run(definition=[gadget_crd(shop.group), *stepping(shop)])
    shop.grant("editor", ["get", "patch"])
    eventually(lambda: f"apis/{shop.group}/v1" in str(shop.plane.request("GET", "/openapi/v3")[1]))

    assert "PATCH" in unchanged_run(shop, gate, definition=stepping(shop), kubeconfig=gate.kubeconfig("editor"))


def test_a_changed_default_is_found(shop):
    shop.run(definition=[gadget_crd(shop.group), *stepping(shop)])
    assert not shop.run(definition=stepping(shop))["changed"]
    shop.run(definition=with_step_default(shop, "fast"))

    changes = eventually(lambda: shop.preview(definition=stepping(shop)).changes)

    assert changes == {("update", "spec.steps[0].mode")}
