"""Growing a StatefulSet's volumes grows its claims and keeps its Pods."""

import pytest

from support import proxy
from support.charts import Release
from support.kubelet import kubelet
from support.samples import config_map, obj, pod_template, volume_claim
from support.workshop import eventually

REPLACING = {"on_immutable": "replace"}
GROWN = {"PersistentVolumeClaim data-db-0": "update", "PersistentVolumeClaim data-db-1": "update"}


def storage_class(shop, grows=True):
    return obj("storage.k8s.io/v1", "StorageClass", shop.namespace, provisioner="a.io/b", allowVolumeExpansion=grows)


def database(shop, size="1Gi", **more):
    room = volume_claim(resources={"requests": {"storage": size}}, storageClassName=shop.namespace)["spec"]
    spec = {
        "podManagementPolicy": "Parallel",
        "selector": {"matchLabels": {"app": "db"}},
        "template": pod_template("db"),
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete", "whenScaled": "Delete"},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": room}],
    }
    return obj("apps/v1", "StatefulSet", "db", spec=spec | more)


def provide(shop, grows=True):
    shop.create(storage_class(shop, grows))
    disk = {"storageClassName": shop.namespace, "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]}
    for name in (f"{shop.namespace}-0", f"{shop.namespace}-1"):
        shop.create(obj("v1", "PersistentVolume", name, spec=disk | {"csi": {"driver": "a.io", "volumeHandle": name}}))


def run_two(shop):
    """As an autoscaler would have it. Returns the uids of the Pods and claims."""
    shop.edit(database(shop), {"spec": {"replicas": 2}}, "kube-controller-manager", "scale")
    eventually(lambda: [claim["status"]["phase"] for claim in claims(shop)] == ["Bound"] * 2 and len(uids(shop)) == 4)
    return uids(shop)


def start(shop, grows=True, **options):
    provide(shop, grows)
    shop.run(definition=database(shop), **options)
    return run_two(shop)


def claims(shop):
    return shop.info(kind="PersistentVolumeClaim")["resources"]


def uids(shop):
    found = [each["metadata"] for each in shop.info(kind="Pod")["resources"] + claims(shop)]
    return {each["uid"] for each in found if "deletionTimestamp" not in each}


def sizes(shop):
    return [claim["spec"]["resources"]["requests"]["storage"] for claim in claims(shop)]


def test_the_claims_grow_and_the_pods_stay(shop):
    options = {"bundle": "shop", "prune": True}
    start(shop, **options)
    restart = {"kubectl.kubernetes.io/restartedAt": "then"}
    with kubelet(shop):
        shop.edit(database(shop), {"spec": {"template": {"metadata": {"annotations": restart}}}}, "kubectl-rollout")
        shop.run(definition=database(shop), wait=True, **options)
        before, revision = uids(shop), shop.get(database(shop))["status"]["updateRevision"]

        refusal = shop.refused(definition=database(shop, "5Gi"), **options)
        preview = shop.converge(definition=database(shop, "5Gi"), wait=True, **REPLACING, **options)

    assert "(changed: spec.volumeClaimTemplates[0].spec.resources.requests.storage)" in refusal
    assert "on_immutable: replace to grow" in refusal
    assert preview.actions == GROWN | {"StatefulSet db": "replace"}
    assert {path.rpartition(".")[2] for _op, path in preview.changes} == {"storage"}
    assert {risk["rule"] for risk in preview["plan"]["risks"]} == {"replace"}
    assert (sizes(shop), uids(shop)) == (["5Gi"] * 2, before)
    assert shop.get(database(shop))["status"]["updateRevision"] == revision


def test_a_class_that_cannot_grow_fails_before_any_write_unless_the_input_changes_it(shop):
    start(shop, grows=False)

    refusal = shop.refused(definition=[config_map(), database(shop, "5Gi")], **REPLACING)
    starting_anew = shop.preview(definition=database(shop, "5Gi"), on_immutable="replace_with_data_loss")

    assert ("allowVolumeExpansion" in refusal, "replace_with_data_loss" in refusal) == (True, True)
    assert starting_anew["plan"]["risks"][0]["rule"] == "data-loss"
    shop.converge(definition=[storage_class(shop), database(shop, "5Gi")], **REPLACING)
    assert sizes(shop) == ["5Gi"] * 2


@pytest.mark.parametrize(
    ("method", "path"), [("PATCH", "data-db-1"), ("DELETE", "statefulsets"), ("P", "statefulsets")], ids=str
)
def test_a_run_that_stops_anywhere_is_finished_by_the_next(shop, gate, method, path):
    before = start(shop)
    gate.on(lambda r: r.is_write and r.method.startswith(method) and path in r.path, proxy.answer(418))
    shop.run(definition=database(shop, "5Gi"), fails=True, **REPLACING)

    shop.converge(definition=database(shop, "5Gi"), **REPLACING)

    assert (sizes(shop), uids(shop), shop.get(database(shop))["spec"]["replicas"]) == (["5Gi"] * 2, before, 2)


def test_a_release_grows_its_claims_and_a_held_claim_holds_the_stateful_set(shop, tmp_path):
    release = Release(shop, tmp_path)
    release.chart(database(shop, "{{ .Values.size }}"))
    provide(shop)
    release.run(values={"size": "1Gi"})
    before, growing = run_two(shop), {"values": {"size": "5Gi"}, **REPLACING}

    shop.edit(volume_claim("data-db-1"), {"metadata": {"annotations": {"kubeplan.core/hold": "backup"}}})
    assert release.converge(**growing).actions == {"StatefulSet db": "held"}
    shop.edit(volume_claim("data-db-1"), {"metadata": {"annotations": {"kubeplan.core/hold": None}}})

    assert release.converge(**growing).actions == GROWN | {"StatefulSet db": "replace"}
    assert (sizes(shop), uids(shop)) == (["5Gi"] * 2, before)


def test_a_rollback_keeps_the_size_and_the_pods(shop, gate):
    before = start(shop)
    gate.on(lambda request: request.is_write and "configmaps" in request.path, proxy.answer(403))
    late = obj("v1", "ConfigMap", "late", {"annotations": {"kubeplan.core/wave": "1"}})
    changed = database(shop, "5Gi", revisionHistoryLimit=3)

    with kubelet(shop):
        failed = shop.run(definition=[changed, late], on_failure="rollback", fails=True, **REPLACING)

    assert (failed["rolled_back"], "cannot shrink" in failed["msg"]) == (True, True)
    assert (sizes(shop), uids(shop), shop.get(changed)["spec"]["revisionHistoryLimit"]) == (["5Gi"] * 2, before, 10)


def test_a_full_replacement_grows_the_claims_too_and_says_what_they_do_not_follow(shop):
    start(shop)
    retaining = {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain"}}
    shop.run(definition=database(shop, **retaining))
    eventually(lambda: not any(claim["metadata"].get("ownerReferences") for claim in claims(shop)))

    renamed = shop.preview(definition=database(shop, "5Gi", serviceName="other", **retaining), **REPLACING)
    shrunk = shop.preview(definition=database(shop, "1Mi", **retaining), **REPLACING)

    assert (renamed.actions, renamed.warned) == (GROWN | {"StatefulSet db": "replace"}, "")
    assert (shrunk.actions, "existing claims" in shrunk.warned) == ({"StatefulSet db": "replace"}, True)


def test_a_rollback_does_not_scale_away_a_claim(shop, gate):
    provide(shop)
    shop.run(definition=database(shop, replicas=1))
    gate.on(lambda request: request.is_write and "configmaps" in request.path, proxy.answer(403))
    late = obj("v1", "ConfigMap", "late", {"annotations": {"kubeplan.core/wave": "1"}})
    changed = database(shop, replicas=2, revisionHistoryLimit=3)

    with kubelet(shop):
        failed = shop.run(definition=[changed, late], on_failure="rollback", fails=True)

    spec = shop.get(changed)["spec"]
    assert (spec["replicas"], spec["revisionHistoryLimit"], "data-db-1" in failed["msg"]) == (2, 10, True)
