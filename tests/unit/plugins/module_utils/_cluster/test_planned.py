"""A read in a preview finds what it finds in the run, on a cluster held in memory."""

import random

import pytest

from support.samples import crd, deployment, gadget, obj


def entry(name, namespace="", **labels):
    return obj("v1", "ConfigMap", name, {"labels": labels, **({"namespace": namespace} if namespace else {})})


def owned(kind, name, *owners):
    references = [
        {"apiVersion": "apps/v1", "kind": o["kind"], "name": o["metadata"]["name"], "uid": o["metadata"]["uid"]}
        for o in owners
    ]
    return obj("v1" if kind == "Pod" else "apps/v1", kind, name, {"ownerReferences": references})


def names(result):
    return [found["metadata"]["name"] for found in result["resources"]]


@pytest.mark.parametrize("seed", range(25))
def test_any_read_after_any_writes_is_the_same_in_the_preview_and_the_run(model, seed):
    chance = random.Random(seed)

    def write():
        manifest = entry(chance.choice("abcd"), tier=chance.choice(["web", "db"]))
        return chance.choice(
            [
                {"definition": manifest, "apply": True},
                {"definition": manifest, "state": "patched"},
                {"definition": manifest, "state": "absent"},
                {"kind": "ConfigMap", "label_selectors": ["tier=db"], "state": "absent"},
            ]
        )

    reads = [{}, {"name": "a"}, {"label_selectors": ["tier in (web)"]}, {"field_selectors": ["metadata.name!=b"]}]
    model.run(definition=[entry("a", tier="web"), entry("c", tier="db")])
    tasks = [(write(), chance.choice(reads)) for _ in range(8)]

    def playbook(check):
        with model.one_playbook(previewed=check):
            for task, read in tasks:
                yield model.run(check=check, **task)["plan"]["id"]
                found = model.info(kind="ConfigMap", **read)["resources"]
                yield [(each["metadata"]["name"], each["metadata"]["labels"]) for each in found]

    assert list(playbook(check=True)) == list(playbook(check=False))


@pytest.mark.parametrize(("policy", "left"), [("Background", ["shared"]), ("Orphan", ["own", "shared"])])
def test_what_a_deleted_object_alone_owns_goes_with_it(model, policy, left):
    web, other = (model.create(deployment(name)) for name in ("web", "other"))
    replica_set = model.create(owned("ReplicaSet", "web-1", web))
    model.create(owned("Pod", "own", replica_set))
    model.create(owned("Pod", "shared", replica_set, other))

    with model.one_playbook(previewed=True):
        model.preview(definition=deployment(), state="absent", delete_options={"propagationPolicy": policy})
        assert names(model.info(kind="Pod")) == left


def test_a_namespace_that_is_deleted_and_made_anew_is_empty(model):
    space = obj("v1", "Namespace", "scratch")
    model.run(definition=[space, entry("stored", "scratch")])

    with model.one_playbook(previewed=True):
        model.preview(definition=entry("planned", "scratch"))
        assert names(model.info(kind="ConfigMap", namespace=None)) == ["planned", "stored"]
        model.preview(definition=space, state="absent")
        model.preview(definition=space)
        assert names(model.info(kind="ConfigMap", namespace=None)) == []


def test_a_kind_comes_and_goes_with_its_planned_crd(model):
    read = {"kind": "Gadget", "api_version": f"{model.group}/v1"}
    with model.one_playbook(previewed=True):
        model.preview(definition=[crd(model.group), gadget(model.group)])
        assert names(model.info(**read)) == ["one"]
        model.preview(definition=crd(model.group), state="absent")
        assert not model.info(**read)["api_found"]


def test_a_task_that_really_runs_replaces_what_was_previewed(model):
    with model.one_playbook(previewed=True):
        model.preview(definition=entry("a", tier="web"))
        model.run(definition=entry("a", tier="db"))
        (found,) = model.info(kind="ConfigMap")["resources"]

    assert found["metadata"]["labels"] == {"tier": "db"}
