from dataclasses import replace

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._core.sensitive import Hidden
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.documents import Hook, Traits
from ansible_collections.kubeplan.core.plugins.module_utils._model import approval
from ansible_collections.kubeplan.core.plugins.module_utils._model.approval import does_the_same, plan_id, step_id
from ansible_collections.kubeplan.core.plugins.module_utils._model.manifest import Manifest
from ansible_collections.kubeplan.core.plugins.module_utils._model.plan import Phase, Plan, Purpose, Revision
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Step

JOBS = Resource("batch", "v1", "Job", "jobs", namespaced=True)


@pytest.fixture(autouse=True)
def _few_rounds(monkeypatch):
    monkeypatch.setattr(approval, "_ROUNDS", 1)


def step(fingerprint="x", action=Action.CREATE, name="a", namespace="shop", generated=False, hook=None, wave=None):
    body = {"metadata": {"generateName": "a"} if generated else {"name": name}}
    traits = Traits(hook=hook and Hook(hook))
    manifest = Manifest(JOBS, Ref("batch", "Job", namespace, name), body, traits=traits, wave=wave)
    return Step(manifest, action, fingerprint=fingerprint)


def id_of(*steps, server="https://one", revision=None):
    return plan_id(Plan(server, (Phase(Purpose.WAVE, "", steps),), revision=revision and Revision("", revision)))


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        (step(), step("y"), False),
        (step(1), step("1"), False),
        (step(), step(name="b"), False),
        (step(), step(namespace="other"), False),
        (step(), step(action=Action.REPLACE), False),
        (step(), step(wave=1), False),
        (step(hook="pre-upgrade"), step(hook="post-upgrade"), False),
        (step({"a": [Hidden("1")]}), step({"a": [Hidden("2")]}), False),
        (step({"a": Hidden("1"), "b": Hidden("2")}), step({"a": Hidden("2"), "b": Hidden("1")}), False),
        (step({"a": Hidden("1"), "b": Hidden("2")}), step({"b": Hidden("2"), "a": Hidden("1")}), True),
        (step(name="a1", generated=True), step(name="a2", generated=True), True),
        (step(hook="pre-upgrade"), step(hook="pre-upgrade", action=Action.REPLACE), True),
        (step(), replace(step(), note="another", warnings=("word",)), True),
    ],
)
def test_what_an_approval_tells_apart(left, right, same):
    assert (id_of(left) == id_of(right), does_the_same(left, right)) == (same, same)


def test_a_plans_id_covers_its_server_its_revision_and_each_change():
    ids = [
        id_of(step()),
        id_of(step(), step()),
        id_of(step(), server="https://two"),
        id_of(step(), revision=[Hidden("1")]),
        id_of(step(), revision=[Hidden("2")]),
    ]

    assert len(set(ids)) == len(ids)


def test_order_and_unchanged_objects_do_not_count():
    first, second = step(Hidden("1")), step(Hidden("2"), name="b")

    assert id_of(first, second) == id_of(second, step(action=Action.UNCHANGED, name="c"), first)


def test_a_steps_id_says_nothing_of_its_secrets():
    assert step_id(step({"a": Hidden("1")})) == step_id(step({"a": Hidden("2")}))
