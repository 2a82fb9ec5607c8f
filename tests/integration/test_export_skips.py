"""The export skips only what a controller really made, whatever an object is called or labelled."""

import pytest

from support.exporter import Exporter, label, send
from support.samples import RBAC, config_map, deployment, obj, volume_claim
from support.workshop import eventually

PROVISIONED = {"pv.kubernetes.io/provisioned-by": "disks.example.com"}
DATA = {"a": "MQ=="}
APPLYSET = {"applyset.kubernetes.io/id": "applyset-a-v1"}


@pytest.fixture
def exporter(shop, tmp_path):
    return Exporter(shop, tmp_path / "export")


def reasons(result):
    return {name.rpartition("/")[2]: e["reason"] for e in result["skipped_objects"] for name in e.get("names", ())}


def lookalikes():
    """Objects that bear a controller's marks."""
    issued = {"annotations": {"cert-manager.io/certificate-name": "web"}}
    return [
        obj("v1", "ConfigMap", "addon", {"labels": {"addonmanager.kubernetes.io/mode": "Reconcile"}}, data=DATA),
        obj("v1", "ConfigMap", "istio-ca-root-cert", data=DATA),
        obj(RBAC, "Role", "copied", {"labels": {"kubernetes.io/bootstrapping": "rbac-defaults"}}),
        obj("v1", "Secret", "issued", issued, data=DATA),
        obj("v1", "Secret", "join", type="bootstrap.kubernetes.io/token", data=DATA),
    ]


@pytest.mark.parametrize("how", ["kubeplan", "kubectl apply", "kubectl-create", "helm", "argocd-controller"])
def test_a_copied_mark_hides_nothing(shop, exporter, how):
    manifests = [*lookalikes(), obj("v1", "ConfigMap", "parent", {"labels": APPLYSET}, data=DATA)]
    send(shop, how, manifests)
    exporter(include_secrets=True, kinds=["cm", "secret", "role"])
    assert exporter.manifests().keys() == set(map(label, manifests))


def test_a_controllers_own_mark_counts_even_after_an_edit(shop, exporter):
    addon, root, role, issued, token = lookalikes()
    shop.server_side_apply(addon, "kube-addon-manager")
    shop.server_side_apply(issued, "cert-manager-certificates-issuing")
    for manifest, manager in ((root, "pilot-discovery"), (role, "k3s"), (token, "kubeadm")):
        shop.create(manifest, manager)
    for manifest in lookalikes():
        shop.edit(manifest, {"metadata": {"labels": {"a": "1", "b": "2", "c": "3"}}}, "kubectl-label")
    shop.create(obj("v1", "Secret", "parent", {"labels": APPLYSET}), "kubectl-applyset")
    result = exporter(include_secrets=True, kinds=["cm", "secret", "role"])
    assert exporter.manifests() == {}
    assert reasons(result)["issued"] == "issued by cert-manager"


def test_a_tool_that_embeds_helm_sends_manifests(shop, exporter):
    addon = lookalikes()[0]
    addon["metadata"]["annotations"] = {"meta.helm.sh/release-name": "addon"}
    shop.create(addon, "helm-controller")
    exporter(kinds=["cm"])
    assert exporter.manifests() == {label(addon): addon}


def test_fields_from_before_tracking_are_nobodys_manifest(shop, exporter):
    """As the roles admin, edit and view are on a cluster that is older than managedFields."""
    role = lookalikes()[2]
    shop.create(role)
    shop.edit(role, {"metadata": {"managedFields": [{}]}})
    applied = shop.server_side_apply(obj(RBAC, "Role", "copied", {"labels": {"a": "1"}}), "an-operator")
    assert "before-first-apply" in [entry["manager"] for entry in applied["metadata"]["managedFields"]]
    assert reasons(exporter(kinds=["role"])) == {"copied": "built in"}


@pytest.mark.parametrize("how", ["kubeplan", "a-script"])
def test_only_a_volume_that_was_made_for_a_claim_is_skipped(shop, exporter, how):
    def volume(name, **spec):
        metadata = {"annotations": PROVISIONED, "labels": {"case": shop.namespace}}
        size = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "storageClassName": shop.namespace}
        source = {"csi": {"driver": "disks.example.com", "volumeHandle": name}}
        return obj("v1", "PersistentVolume", f"{shop.namespace}-{name}", metadata, spec={**size, **source, **spec})

    static = volume("static")
    send(shop, how, [static, volume_claim(storageClassName=shop.namespace, volumeName=static["metadata"]["name"])])
    eventually(lambda: shop.get(static)["spec"].get("claimRef"))
    uid = shop.create(volume_claim("other", storageClassName=shop.namespace))["metadata"]["uid"]
    shop.create(volume("made", claimRef={"namespace": shop.namespace, "name": "other", "uid": uid}), "csi-provisioner")
    result = exporter(kinds=["pv"], label_selectors=[f"case={shop.namespace}"])
    assert exporter.manifests() == {label(static): static}
    assert reasons(result) == {f"{shop.namespace}-made": "provisioned for a claim"}


def test_an_owner_counts_only_if_it_made_the_object(shop, exporter):
    uid = shop.create(config_map("owner", a="1"))["metadata"]["uid"]

    def owners(controller):
        return {
            "ownerReferences": [
                {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid, "controller": controller}
            ]
        }

    shop.create(config_map("adopted", a="1"))
    shop.edit(config_map("adopted"), {"metadata": owners(True)}, "an-operator")
    shop.create(obj("v1", "ConfigMap", "tied", owners(False), data={"a": "1"}))
    shop.create(obj("v1", "ConfigMap", "made", owners(False), data={"a": "1", "b": "2"}), "an-operator")
    shop.server_side_apply(config_map("made", c="3"), "kubectl")
    shop.server_side_apply(obj("v1", "ConfigMap", "applied", owners(False), data={"a": "1"}), "an-operator")
    shop.create(obj("v1", "ConfigMap", "by-a-playbook", owners(True), data={"a": "1"}), "OpenAPI-Generator")
    result = exporter(kinds=["cm"])
    assert exporter.manifests() == {
        f"ConfigMap {name}": config_map(name, a="1") for name in ("owner", "adopted", "tied")
    }
    assert {(entry["path"], entry["set_by"]) for entry in result["omitted_fields"]} == {
        ("metadata.ownerReferences", "an-operator"),
        ("metadata.ownerReferences", "kubectl-create"),
    }
    exporter.assert_plans_no_change()


def test_an_account_in_kube_system_is_built_in_only_if_a_built_in_binding_names_it(shop, exporter):
    names = ["job-controller", "bootstrap-signer", f"{shop.namespace}-controller"]
    for name in names:
        shop.create(obj("v1", "ServiceAccount", name, {"namespace": "kube-system"}))
    exporter(namespaces=["kube-system"], kinds=["sa"])
    assert [name for name in names if f"ServiceAccount {name}" in exporter.manifests()] == names[2:]


def test_helm_releases_are_named(shop, exporter):
    marks = {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": shop.namespace}
    for manifest in (deployment(), config_map(a="1")):
        manifest["metadata"]["annotations"] = marks
        shop.create(manifest, "helm")
    for kind, name, more in (("Secret", "hooks", {"type": "helm.sh/release.v1"}), ("ConfigMap", "old", {})):
        labels = {"labels": {"owner": "helm", "name": name}}
        shop.create(obj("v1", kind, f"sh.helm.release.v1.{name}.v1", labels, data={"release": "MQ=="}, **more), "helm")

    def releases(result):
        assert {entry["namespace"] for entry in result["helm_releases"]} == {shop.namespace}
        return {entry["name"]: entry["objects"] for entry in result["helm_releases"]}

    assert releases(exporter()) == {"old": 0, "shop": 2}
    result = exporter(include_secrets=True)
    assert releases(result) == {"hooks": 0, "old": 0, "shop": 2}
    assert f"{shop.namespace}/old, {shop.namespace}/shop." in result["msg"]
    assert exporter.manifests().keys() == {"Deployment web", "ConfigMap settings"}
