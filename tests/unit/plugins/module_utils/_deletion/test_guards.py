"""Each guard by itself, and the gate's order."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import ref_of
from ansible_collections.kubeplan.core.plugins.module_utils._deletion.candidate import Answer, Candidate
from ansible_collections.kubeplan.core.plugins.module_utils._deletion.gate import objection_to
from ansible_collections.kubeplan.core.plugins.module_utils._deletion.guards import (
    data,
    in_use,
    keep_policy,
    membership,
    other_sets,
    other_tasks,
)
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Cause
from support.options import options_of
from support.samples import config_map, crd, deployment, gadget, obj, volume_claim

SPARE, DISOWN, REFUSE = Answer.SPARE, Answer.DISOWN, Answer.REFUSE
PART_OF = "applyset.kubernetes.io/part-of"
NAMESPACE = obj("v1", "Namespace", "shop")
OURS = {"manager": "kubeplan", "fieldsV1": {"f:metadata": {"f:labels": {f"f:{PART_OF}": {}}}}}
BUNDLED = obj("v1", "ConfigMap", "a", {"labels": {PART_OF: "other"}, "managedFields": [OURS]})
KEPT = obj("v1", "ConfigMap", "a", {"annotations": {"helm.sh/resource-policy": " Keep"}})
DATABASE = obj("apps/v1", "StatefulSet", "db", spec={"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}})
HELD = obj("v1", "Pod", "a", {"annotations": {"kubeplan.core/hold": "incident 7"}})
PLAIN = config_map()


def candidate(cause, live=PLAIN, options=None, **facts):
    return Candidate(ref_of(live), live, cause, options_of(**options or {}), **facts)


def answer(guard, *args, **facts):
    objection = guard.objection(candidate(*args, **facts))
    return objection and objection.answer


@pytest.mark.parametrize(
    ("cause", "live", "facts", "expected"),
    [
        (Cause.PRUNE, PLAIN, {}, None),
        (Cause.PRUNE, PLAIN, {"is_member": False}, SPARE),
        (Cause.PRUNE, PLAIN, {"is_ours": False}, DISOWN),
        (Cause.SELECTED, PLAIN, {"is_member": False}, SPARE),
        (Cause.SELECTED, PLAIN, {"is_ours": False}, None),
        (Cause.NAMED, PLAIN, {"is_member": False}, None),
        (Cause.NAMED, BUNDLED, {"is_member": False}, SPARE),
        (Cause.REPLACE, BUNDLED, {"is_member": False, "is_ours": False}, None),
    ],
)
def test_membership(cause, live, facts, expected):
    assert answer(membership, cause, live, **facts) == expected


@pytest.mark.parametrize("cause", Cause)
def test_keep_policy(cause):
    expected = SPARE if cause in (Cause.PRUNE, Cause.ROLLBACK, Cause.TRIM) else None

    assert answer(keep_policy, cause, KEPT) == answer(keep_policy, cause, NAMESPACE, dependents=(KEPT,)) == expected
    assert answer(keep_policy, cause) is None


@pytest.mark.parametrize(
    ("live", "facts"),
    [
        (volume_claim(), {}),
        (NAMESPACE, {}),
        (crd("example.com"), {}),
        (obj("v1", "PersistentVolume", "a"), {}),
        (deployment(), {"dependents": (volume_claim(),)}),
        (DATABASE, {"unlisted": ("PersistentVolumeClaim",)}),
        (gadget("example.com"), {"unlisted": ("PersistentVolumeClaim",)}),
        (gadget("example.com"), {"dependents": (NAMESPACE,)}),
    ],
)
@pytest.mark.parametrize(
    ("cause", "options", "expected"),
    [
        (Cause.NAMED, {}, None),
        (Cause.SELECTED, {}, None),
        (Cause.PRUNE, {"on_immutable": "replace_with_data_loss"}, SPARE),
        (Cause.PRUNE, {"prune_data": True}, None),
        (Cause.REPLACE, {"on_immutable": "replace", "prune_data": True}, REFUSE),
        (Cause.REPLACE, {"on_immutable": "replace_with_data_loss"}, None),
        (Cause.HOOK, {}, REFUSE),
        (Cause.ROLLBACK, {"on_immutable": "replace_with_data_loss", "prune_data": True}, SPARE),
    ],
)
def test_data(live, facts, cause, options, expected):
    assert answer(data, cause, live, options, **facts) == expected


@pytest.mark.parametrize("cause", Cause)
def test_what_holds_no_data_passes(cause):
    assert answer(data, cause, DATABASE) is None
    assert answer(data, cause, deployment(), unlisted=("PersistentVolumeClaim",)) is None


@pytest.mark.parametrize(
    ("cause", "used", "expected"), [(Cause.PRUNE, True, SPARE), (Cause.PRUNE, False, None), (Cause.REPLACE, True, None)]
)
def test_in_use(cause, used, expected):
    assert answer(in_use, cause, NAMESPACE, in_use=used) == expected


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({}, None),
        ({"labels": {PART_OF: "other"}}, SPARE),
        ({"labels": {"applyset.kubernetes.io/id": "other"}}, SPARE),
        ({"annotations": {"meta.helm.sh/release-name": "other"}}, SPARE),
        ({"labels": {"owner": "helm", "status": "deployed"}}, SPARE),
        ({"labels": {"owner": "helm", "status": "uninstalled"}}, None),
        ({"labels": {PART_OF: "other"}, "ownerReferences": [{"uid": "1"}]}, None),
    ],
)
def test_other_sets(metadata, expected):
    inside = (obj("v1", "ConfigMap", "a", metadata),)

    assert answer(other_sets, Cause.PRUNE, NAMESPACE, dependents=inside) == expected
    assert answer(other_sets, Cause.NAMED, NAMESPACE, dependents=inside) is None


@pytest.mark.parametrize(
    ("live", "kind", "expected"),
    [(NAMESPACE, "ConfigMap", SPARE), (NAMESPACE, "PodMetrics", None), (crd("example.com"), "Gadget", SPARE)],
)
def test_content_that_cannot_be_listed(live, kind, expected):
    assert answer(other_sets, Cause.PRUNE, live, unlisted=(kind,)) == expected


@pytest.mark.parametrize(
    ("cause", "options", "earlier", "expected"),
    [
        (Cause.PRUNE, {}, False, None),
        (Cause.PRUNE, {}, True, REFUSE),
        (Cause.PRUNE, {"repeats_bundle": True}, False, REFUSE),
        (Cause.PRUNE, {"repeats_bundle": True, "supersedes": True}, False, REFUSE),
        (Cause.PRUNE, {"supersedes": True}, True, None),
        (Cause.PRUNE, {"state": "absent"}, True, None),
        (Cause.NAMED, {}, True, None),
    ],
)
def test_other_tasks(cause, options, earlier, expected):
    assert answer(other_tasks, cause, PLAIN, options, declared_earlier=earlier) == expected


@pytest.mark.parametrize(
    ("options", "expected"), [({}, SPARE), ({"supersedes": True}, None), ({"state": "absent"}, None)]
)
def test_a_later_task(options, expected):
    assert answer(other_tasks, Cause.PRUNE, PLAIN, options, declared_later=True) == expected


@pytest.mark.parametrize("facts", [{"may_be_declared_later": True}, {"declared_inside": (ref_of(PLAIN),)}])
def test_what_another_task_may_need(facts):
    assert answer(other_tasks, Cause.PRUNE, NAMESPACE, **facts) is SPARE


@pytest.mark.parametrize("fact", ["declared_earlier", "declared_later"])
def test_a_release_lets_go_of_what_another_task_declares(fact):
    assert answer(other_tasks, Cause.PRUNE, PLAIN, {"helm_release": True, "supersedes": True}, **{fact: True}) is DISOWN


@pytest.mark.parametrize("cause", Cause)
@pytest.mark.parametrize(("live", "facts"), [(HELD, {}), (NAMESPACE, {"held": (HELD,)}), (HELD, {"is_ours": False})])
def test_no_option_gets_past_a_hold(cause, live, facts):
    options = {"prune_data": True, "on_immutable": "replace_with_data_loss", "supersedes": True}

    objection = objection_to(candidate(cause, live, options, **facts))

    assert (objection.answer, "incident 7" in objection.reason) == (Answer.HOLD, True)


def test_the_gate_gives_the_first_objection():
    assert objection_to(candidate(Cause.PRUNE)) is None
    assert objection_to(candidate(Cause.PRUNE, volume_claim(), is_ours=False)).answer is DISOWN
    assert "prune_data" in objection_to(candidate(Cause.PRUNE, NAMESPACE, in_use=True)).reason
