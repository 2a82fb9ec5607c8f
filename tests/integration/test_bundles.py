"""Bundles: what pruning takes, and all that it must not."""

import pytest

from support import proxy
from support.samples import RBAC, config_map, crd, deployment, gadget, obj, volume_claim
from support.workshop import no_writes

PRUNING = {"bundle": "shop", "prune": True}
PART_OF = "applyset.kubernetes.io/part-of"
PARENT = config_map("kubeplan-shop")


def recorded_kinds(shop):
    return shop.get(PARENT)["metadata"]["annotations"]["applyset.kubernetes.io/contains-group-kinds"]


def test_what_left_the_input_goes_across_kinds_and_namespaces_in_reverse_order(shop):
    afar = obj("v1", "ConfigMap", shop.namespace, {"namespace": "default"})
    leaving = [afar, deployment(), obj(RBAC, "ClusterRole", shop.namespace)]
    shop.converge(definition=[config_map(), *leaving], **PRUNING)
    assert recorded_kinds(shop) == "ClusterRole.rbac.authorization.k8s.io,ConfigMap,Deployment.apps"
    assert not shop.converge(definition=config_map(), bundle="shop")["changed"]

    preview = shop.converge(definition=config_map(), **PRUNING)

    assert [name.split()[0] for name in preview.actions] == ["Deployment", "ConfigMap", "ClusterRole"]
    assert [shop.get(manifest) for manifest in leaving] == [None] * 3
    assert recorded_kinds(shop) == "ConfigMap"


def test_kubectl_recognises_the_record_and_leaves_it_alone(shop, monkeypatch):
    shop.run(definition=config_map(), **PRUNING)
    monkeypatch.setenv("KUBECTL_APPLYSET", "true")
    words = ["apply", "-n", shop.namespace, "--prune", "--applyset=configmaps/kubeplan-shop", "-f", "-"]

    with pytest.raises(Exception, match='managed by tooling "kubeplan"'):
        shop.plane.kubectl(*words, stdin=config_map("other"))


def test_only_members_that_are_ours_are_deleted(shop):
    shop.create(config_map("shared"))
    names = ("kept", "shared", "moved", "touched", "filtered")
    shop.run(definition=[config_map(name) for name in names], **PRUNING)
    shop.create(
        obj("v1", "ConfigMap", "copy", {"labels": shop.get(config_map("kept"))["metadata"]["labels"]}), "copier"
    )
    assert "another bundle" in shop.run(definition=config_map("moved"), bundle="other").warned
    assert not shop.run(definition=config_map("touched"))["changed"]
    labelled = obj("v1", "ConfigMap", "kept", {"labels": {"now": "yes"}})

    preview = shop.converge(definition=[labelled, config_map("filtered")], label_selectors=["now"], **PRUNING)

    assert preview.actions == {"ConfigMap kept": "update", "ConfigMap shared": "update", "ConfigMap touched": "delete"}
    assert "labels" not in shop.get(config_map("shared"))["metadata"]


def test_a_move_to_another_api_version_prunes_nothing(shop):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    shop.run(definition=obj("autoscaling/v1", "HorizontalPodAutoscaler", "web", spec=spec), **PRUNING)

    moved = shop.converge(definition=obj("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec=spec), **PRUNING)

    assert not moved["changed"]


def test_data_is_kept_until_asked_for_and_stays_a_member(shop):
    holders = [volume_claim(), crd(shop.group)]
    shop.run(definition=[config_map(), gadget(shop.group), *holders], **PRUNING)

    in_use = shop.converge(definition=[config_map(), gadget(shop.group)], **PRUNING)
    assert not in_use["changed"]
    assert in_use.warned.count("prune_data") == 2
    assert list(shop.preview(definition=[gadget(shop.group), config_map()], prune_data=True, **PRUNING).actions) == [
        "PersistentVolumeClaim data"
    ]
    shop.converge(definition=config_map(), prune_data=True, wait=True, **PRUNING)
    assert [shop.get(manifest) for manifest in holders] == [None, None]


def test_a_whole_bundle_is_removed_with_its_record(shop):
    shop.run(definition=[config_map("a"), config_map("b"), deployment(), volume_claim()], **PRUNING)
    assert shop.converge(definition=config_map("a"), state="absent", **PRUNING).actions == {"ConfigMap a": "delete"}

    assert list(shop.converge(bundle="shop", state="absent").actions) == ["Deployment web", "ConfigMap b"]
    assert recorded_kinds(shop) == "PersistentVolumeClaim"
    shop.converge(bundle="shop", state="absent", prune_data=True, wait=True)
    assert shop.get(PARENT) is None


def test_a_bundle_may_bring_the_namespace_of_its_record(shop):
    home = f"{shop.namespace}-new"
    shop.converge(definition=[config_map(), obj("v1", "Namespace", home)], namespace=home, **PRUNING)

    preview = shop.preview(bundle="shop", namespace=home, state="absent", prune_data=True)

    assert list(preview.actions) == ["ConfigMap settings", f"Namespace {home}"]


def test_refusals(shop):
    shop.run(definition=config_map(), **PRUNING)
    shop.create(config_map("kubeplan-taken"))

    for empty in ([], "", "---\n# nothing\n"):
        assert "input is empty" in shop.refused(definition=empty, **PRUNING)
    assert "input is null" in shop.refused(kind="Secret", name="a", null=["resource_definition"], **PRUNING)
    assert "not the record of this bundle" in shop.refused(definition=config_map("x"), bundle="taken")
    assert "prune needs bundle" in shop.refused(definition=config_map(), prune=True)
    with shop.one_playbook():
        shop.run(definition=config_map(), **PRUNING)
        assert "its own bundle" in shop.refused(definition=config_map("x"), **PRUNING)


def test_a_group_that_discovery_cannot_read_is_neither_pruned_nor_forgotten(shop):
    shop.run(definition=[config_map(), deployment()], **PRUNING)

    def make_stale(answer):
        for group in answer["items"]:
            if group["metadata"]["name"] == "apps":
                group["versions"] = [{"version": "v1", "freshness": "Stale"}]

    with proxy.FaultProxy(shop.plane) as gate, no_writes(shop.plane):
        gate.on(lambda request: request.path == "/apis", proxy.rewrite(make_stale), times=None)
        blind = {"kubeconfig": gate.kubeconfig()}
        assert "apps is unavailable" in shop.run(definition=config_map(), **PRUNING, **blind).warned
        assert "unavailable" in shop.refused(definition=deployment(), state="absent", **blind)

    assert shop.converge(definition=config_map(), **PRUNING).actions == {"Deployment web": "delete"}
