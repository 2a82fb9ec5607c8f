"""What a bundle prunes and records, on a cluster held in memory."""

import pytest

from support.samples import config_map, obj, volume_claim

A, B, ACCOUNT = config_map("a"), config_map("b"), obj("v1", "ServiceAccount", "runner")
KEPT = obj("v1", "ConfigMap", "kept", {"annotations": {"helm.sh/resource-policy": "keep"}})
PARENT = config_map("kubeplan-shop")


@pytest.mark.parametrize(
    ("members", "task", "deleted"),
    [
        pytest.param([A, B], {"definition": [A]}, [], id="no prune"),
        pytest.param([A, B], {"definition": [A], "prune": True}, ["b"], id="one leaves"),
        pytest.param([A, ACCOUNT], {"definition": [A], "prune": True}, ["runner"], id="the last of a kind leaves"),
        pytest.param([A, KEPT], {"definition": [A], "prune": True}, [], id="keep policy"),
        pytest.param([A, volume_claim()], {"definition": [A], "prune": True}, [], id="data"),
        pytest.param([A, volume_claim()], {"definition": [A], "prune": True, "prune_data": True}, ["data"], id="asked"),
        pytest.param([A, B], {"definition": [A], "prune": True, "bundle": "other"}, [], id="another bundle"),
        pytest.param([A, B], {"definition": [A], "state": "absent"}, ["a"], id="one by name"),
        pytest.param([A, B], {"state": "absent"}, ["a", "b"], id="the whole bundle"),
    ],
)
@pytest.mark.parametrize("earlier_task", ["applied", "previewed"])
def test_what_is_deleted(model, members, task, deleted, earlier_task):
    model.create(config_map("someone-elses"))
    with model.one_playbook(previewed=earlier_task == "previewed"):
        model.run(definition=members, bundle="shop", check=earlier_task == "previewed")
        objects = model.preview(**{"bundle": "shop", **task}, apply=True)["plan"]["objects"]

    assert [entry["name"] for entry in objects if entry["action"] == "delete"] == deleted


@pytest.mark.parametrize(
    ("second", "refused", "kinds"),
    [
        pytest.param([A], set(), "ConfigMap", id="narrowed after pruning"),
        pytest.param([A], {"runner"}, "ConfigMap,ServiceAccount", id="kept while a member may be left"),
        pytest.param(
            [A, volume_claim()], {"data"}, "ConfigMap,PersistentVolumeClaim,ServiceAccount", id="widened first"
        ),
    ],
)
def test_the_parent_covers_every_member(model, second, refused, kinds):
    model.run(definition=[A, ACCOUNT], bundle="shop")
    model.plane.refused = refused

    model.run(definition=second, bundle="shop", prune=True, fails=bool(refused))

    assert model.get(PARENT)["metadata"]["annotations"]["applyset.kubernetes.io/contains-group-kinds"] == kinds
