"""What the planner decides for an object, and in which order, on a cluster held in memory."""

import pytest

from support.samples import config_map, deployment, obj

OLD, NEW = config_map(a="1"), config_map(a="2", b="3")
CHANGES = {("update", "data.a"), ("add", "data.b")}


def inside(namespace, manifest):
    return {**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}}


def in_wave(wave, name):
    return obj("v1", "ConfigMap", name, {"annotations": {"kubeplan.core/wave": str(wave)}})


@pytest.mark.parametrize(
    ("ours", "task", "action", "changes"),
    [
        pytest.param(None, {"definition": OLD}, "create", {("add", "data.a")}, id="missing"),
        pytest.param(OLD, {"definition": OLD}, "unchanged", set(), id="as declared"),
        pytest.param(OLD, {"definition": NEW}, "update", CHANGES, id="other values"),
        pytest.param(NEW, {"definition": config_map(a="2")}, "update", {("remove", "data.b")}, id="dropped key"),
        pytest.param(NEW, {"definition": config_map(a="2"), "state": "patched"}, "unchanged", set(), id="part"),
        pytest.param(None, {"definition": NEW, "state": "patched"}, "unchanged", set(), id="patch of nothing"),
        pytest.param(
            OLD, {"definition": NEW, "ignore_fields": ["data.a"]}, "update", {("add", "data.b")}, id="ignored"
        ),
        pytest.param(OLD, {"definition": OLD, "state": "absent"}, "delete", set(), id="absent"),
        pytest.param(None, {"definition": OLD, "state": "absent"}, "unchanged", set(), id="already gone"),
    ],
)
@pytest.mark.parametrize("earlier_task", ["applied", "previewed"])
def test_the_step_for_one_object(model, ours, task, action, changes, earlier_task):
    with model.one_playbook(previewed=earlier_task == "previewed"):
        if ours:
            model.run(definition=ours, check=earlier_task == "previewed")
        preview = model.preview(**task, apply=task.get("state") is None or None)

    assert (preview.only["action"], preview.changes) == (action, changes)


@pytest.mark.parametrize(
    ("objects", "state", "order"),
    [
        pytest.param(
            [inside("new", deployment()), inside("new", OLD), obj("v1", "Namespace", "new")],
            "present",
            ["new", "settings", "web"],
            id="what is needed comes first",
        ),
        pytest.param([in_wave(1, "c"), config_map("b"), in_wave(-1, "a")], "present", ["a", "b", "c"], id="waves"),
        pytest.param([OLD, deployment()], "absent", ["web", "settings"], id="deletion goes backwards"),
    ],
)
def test_the_order_of_a_plan(model, objects, state, order):
    assert [entry["name"] for entry in model.preview(definition=objects, state=state)["plan"]["objects"]] == order


@pytest.mark.parametrize(
    ("faulty", "said"),
    [
        (obj("v1", "ConfigMapp", "a"), "Did you mean ConfigMap?"),
        (inside("nowhere", config_map("a")), "Add the Namespace to the input"),
        (NEW, "listed twice"),
        ({"apiVersion": "v1", "kind": "ConfigMap"}, "metadata.name: missing"),
    ],
)
def test_one_faulty_object_stops_the_others(model, faulty, said):
    assert said in model.refused(definition=[OLD, faulty])
