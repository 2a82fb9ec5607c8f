"""k8s_export against the real server."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._cluster import client
from support.controlplane import ControlPlane
from support.exporter import Exporter, label, send
from support.playbooks import ansible_playbook, doc_examples, run_tasks
from support.proxy import FaultProxy, answer
from support.samples import RBAC, config_map, crd, deployment, fields, gadget, job, obj, secret, service, volume_claim
from support.workshop import Workshop, eventually

BUILT_IN = Path(__file__).parent / "data" / "builtin_kinds.yaml"


@pytest.fixture
def exporter(shop, tmp_path):
    return Exporter(shop, tmp_path / "export")


@pytest.mark.parametrize(
    "how", ["kubeplan", "kubectl apply", "kubectl-create", "helm", "argocd-controller", "a-script"]
)
def test_what_was_written_comes_back(shop, exporter, how):
    manifests = [
        deployment(spec={"replicas": 0}, env=[{"name": "A", "value": "1e3"}], ports=[{"containerPort": 80}]),
        config_map(
            **{"a.b": "on", "empty": "", "rule": "{{ $labels.pod }}", "script": "  a\n\tb \n\n", "dos": "a\r\n"}
        ),
        service("public", type="NodePort"),
        service("headless", clusterIP="None"),
        job(),
        volume_claim(),
        obj("v1", "Secret", "login", data={"password": "aHVudGVyMg=="}),
        obj(RBAC, "Role", "system:reader?", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]),
    ]
    send(shop, how, manifests)
    eventually(
        lambda: shop.get(manifests[0])["metadata"].get("annotations", {}).get("deployment.kubernetes.io/revision")
    )
    result = exporter(include_secrets=True)
    assert exporter.manifests() == {label(manifest): manifest for manifest in manifests}
    assert "aHVudGVyMg" not in json.dumps(result)
    assert ("ReplicaSet", "owned by a Deployment") in [(e["kind"], e["reason"]) for e in result["skipped_objects"]]
    assert not exporter(include_secrets=True)["changed"]
    exporter.assert_plans_no_change()


def test_every_built_in_kind_is_exported_so_that_it_plans_no_change(shop, exporter):
    eventually(lambda: shop.get(obj("v1", "ServiceAccount", "default")))
    manifests = [
        manifest
        for manifest in yaml.safe_load(BUILT_IN.read_text())
        # Limits would be added to the Pods, and older servers lack the other kinds.
        if not manifest["kind"].startswith(("LimitRange", "ResourceClaim", "ValidatingAdmissionPolicy"))
        and "/namespaces/t" in shop.url(manifest)
    ]
    send(shop, "kubectl-create", manifests)
    exporter(include_secrets=True)
    assert exporter.manifests().keys() == set(map(label, manifests))
    exporter.assert_plans_no_change()


@pytest.mark.parametrize("how", ["kubeplan", "kubectl apply"])
def test_a_default_or_an_address_that_was_declared_stays(shop, exporter, how):
    number = len(how)
    manifests = [
        deployment(spec={"replicas": 1}, imagePullPolicy="IfNotPresent"),
        service(type="NodePort", clusterIP=f"127.96.0.{number}", ports=[{"port": 80, "nodePort": 30000 + number}]),
        obj("v1", "ConfigMap", "held", {"finalizers": ["example.com/hold"]}),
    ]
    send(shop, how, manifests)
    exporter()
    assert exporter.manifests() == {label(manifest): manifest for manifest in manifests}


@pytest.mark.parametrize("how", ["kubeplan", "kubectl apply", "kubectl-create", "argocd-controller", "script"])
def test_a_controllers_additions_are_left_out_and_a_persons_are_kept(shop, exporter, how):
    web, settings = deployment(spec={"replicas": 2}), config_map(a="1")
    send(shop, how, [web, settings])
    containers = "/spec/template/spec/containers"
    shop.edit(web, [{"op": "add", "path": f"{containers}/0", "value": {"name": "proxy", "image": "proxy:1"}}], "mesh")
    shop.edit(web, [{"op": "replace", "path": f"{containers}/1/image", "value": "shop:2"}], "image-updater")
    shop.edit(web, {"spec": {"replicas": 5}}, "kube-controller-manager", "scale")
    shop.edit(web, {"metadata": {"annotations": {"seen": "1"}, "finalizers": ["example.com/mesh"]}}, "mesh")
    shop.edit(web, {"metadata": {"labels": {"team": "a"}}}, "kubectl-label")
    shop.plane.kubectl("rollout", "restart", "deployment/web", "-n", shop.namespace)
    shop.edit(settings, {"data": {"ca.crt": "x"}}, "injector")
    result = exporter()
    expected = deployment(image="shop:2")
    expected["metadata"]["labels"] = {"team": "a"}
    assert exporter.manifests() == {"Deployment web": expected, "ConfigMap settings": settings}
    assert {(entry["path"], entry["set_by"]) for entry in result["omitted_fields"]} == {
        ("spec.template.spec.containers[0]", "mesh"),
        ("metadata.annotations.seen", "mesh"),
        ('data["ca.crt"]', "injector"),
    }
    exporter.assert_plans_no_change()


def test_an_edit_with_an_unknown_tool_is_not_lost_in_silence(shop, exporter):
    binding = obj(RBAC, "RoleBinding", "readers", roleRef={"apiGroup": RBAC[:-3], "kind": "Role", "name": "read"})
    subjects = [{"kind": "ServiceAccount", "name": name} for name in "ab"]
    send(shop, "kubectl-create", [config_map(a="1", b="1"), {**binding, "subjects": subjects[:1]}])
    shop.edit(config_map(), {"data": {"b": "2"}}, "our-portal")
    shop.edit(binding, {"subjects": subjects}, "our-portal")
    assert "Fields set by our-portal were left out" in exporter().warned
    assert exporter.manifests()["RoleBinding readers"]["subjects"] == subjects
    assert not exporter(hand_managers=["our-portal"]).warned
    assert exporter.manifests()["ConfigMap settings"] == config_map(a="1", b="2")


def test_placeholders_that_controllers_fill_are_left_out(shop, exporter):
    metadata = {"labels": {"case": shop.namespace}}
    readers = {"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}
    role = obj(RBAC, "ClusterRole", shop.namespace, metadata, aggregationRule={"clusterRoleSelectors": [readers]})
    hook = {"name": shop.group, "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    hook["clientConfig"] = {"service": {"namespace": shop.namespace, "name": "hook"}}
    hooks = obj("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", shop.namespace, metadata)
    hooks["webhooks"] = [hook]
    send(shop, "kubeplan", [role, hooks])
    shop.edit(hooks, [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "YQ=="}], "cainjector")
    eventually(lambda: shop.get(role).get("rules"))
    exporter(namespaces=[], label_selectors=[f"case={shop.namespace}"])
    assert exporter.manifests() == {label(role): role, label(hooks): hooks}
    exporter.assert_plans_no_change()


def test_what_the_cluster_makes_is_exported_only_for_what_people_add(shop, exporter):
    account = obj("v1", "ServiceAccount", "default", imagePullSecrets=[{"name": "registry"}])
    token = obj("v1", "Secret", "token", {"annotations": {"kubernetes.io/service-account.name": "default"}})
    token["type"] = "kubernetes.io/service-account-token"
    eventually(lambda: shop.get(account))
    shop.edit(account, {"imagePullSecrets": account["imagePullSecrets"]})
    shop.create(token)
    shop.create(obj("v1", "Secret", "sh.helm.release.v1.web.v1", type="helm.sh/release.v1"))
    eventually(lambda: shop.get(token).get("data"))
    exporter(include_secrets=True)
    assert exporter.manifests() == {"ServiceAccount default": account, "Secret token": token}


def test_a_custom_resource_brings_its_crd_and_loses_its_defaults(shop, exporter):
    definition = crd(shop.group, fields(size={"type": "integer", "default": 3}, on="boolean"))
    shop.run(definition=[definition, gadget(shop.group, on=False)])
    shop.set_status(gadget(shop.group), ready=True)
    exporter()
    assert exporter.manifests() == {label(definition): definition, "Gadget one": gadget(shop.group, on=False)}
    exporter.assert_plans_no_change()
    shop.run(definition=definition, state="absent", wait=True)
    assert len(exporter()["removed"]) == 2


def test_filters_and_later_exports(shop, exporter, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    maps = [obj("v1", "ConfigMap", f"map-{n}", {"labels": {"even": str(n % 2 == 0)}}) for n in range(5)]
    send(shop, "kubectl-create", [*maps, service(), secret(password="hunter2")])
    assert exporter(check=True)["changed"]
    assert not exporter.dest.exists()

    exporter(kinds=["cm"], label_selectors=["even=True"])
    assert exporter.manifests().keys() == {"ConfigMap map-0", "ConfigMap map-2", "ConfigMap map-4"}
    result = exporter(exclude_kinds=["v1/Service"])
    assert exporter.manifests().keys() == set(map(label, maps))
    assert {"kind": "Secret", "reason": "include_secrets is off"} in result["skipped_objects"]
    assert set(result["files"]) == set(map(str, exporter.dest.rglob("*.y*ml")))

    shop.delete(maps[1])
    assert exporter(kinds=["Service"])["removed"] == exporter(label_selectors=["even=True"])["removed"] == []
    with FaultProxy(shop.plane) as proxy:
        proxy.on(lambda request: request.path.endswith("/configmaps"), answer(403), times=None)
        refused = exporter(kubeconfig=str(proxy.kubeconfig()))
    assert refused["removed"] == []
    assert "could not read ConfigMap" in refused.warned
    preview, run = exporter(check=True), exporter()
    assert preview == run
    assert [Path(path).name for path in run["removed"]] == ["map-1.yaml"]


def test_an_account_is_told_what_it_could_not_read(shop, exporter):
    shop.create(config_map(a="1"))
    kubeconfig = shop.grant("viewer", ["get", "list"], ("configmaps",))
    result = exporter(kubeconfig=kubeconfig)
    assert exporter.manifests().keys() == {"ConfigMap settings"}
    assert "forbidden" in next(entry["reason"] for entry in result["unreadable"] if entry["kind"] == "Deployment")
    assert "name them in namespaces" in exporter(kubeconfig=kubeconfig, namespaces=[], kinds=["cm"], fails=True)["msg"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"namespaces": ["nowhere"]}, "has no Namespace nowhere"),
        ({"namespaces": ["../a"]}, "is not a name of a Namespace"),
        ({"namespaces": [""]}, "namespaces holds an empty item"),
        ({"kinds": ["Deploymnet"]}, "Did you mean Deployment?"),
        ({"kinds": ["TokenReview"]}, "cannot be both listed and created"),
        ({"label_selectors": ["a b"]}, "is not a selector"),
        ({"label_selectors": ["a/b/c=d"]}, "label_selectors: "),
        ({"contexts": ["test", "other"]}, "context other: kubeconfig"),
        ({"dest": __file__}, "Not a directory"),
        ({"dest": ""}, "dest is empty"),
    ],
)
def test_bad_options_write_nothing(exporter, options, words):
    assert words in exporter(fails=True, **options)["msg"]
    assert not exporter.dest.exists()


def test_each_context_gets_a_folder_and_a_playbook(shop, exporter, tmp_path):
    names = ["staging", "arn:aws:eks/../{{ prod }}"]
    config = json.loads(shop.plane.kubeconfig().read_text())
    config["contexts"] = [{**config["contexts"][0], "name": name} for name in names]
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    shop.environ["KUBECONFIG"] = str(tmp_path / "kubeconfig")
    shop.create(config_map(a="1"))
    exporter(contexts=names)
    assert len(list(exporter.dest.glob("*/manifests/namespaces/*/configmaps/settings.yaml"))) == 2
    assert "ok=2    changed=0" in ansible_playbook(tmp_path, shop.environ, "export/site.yml", "--check")


def test_the_playbook_takes_no_objects_owner_away(shop, exporter, tmp_path):
    uid = shop.create(config_map("owner", a="1"))["metadata"]["uid"]
    owned = {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid}]}
    shop.run(definition=obj("v1", "ConfigMap", "declared", owned, data={"a": "1"}))
    shop.create(obj("v1", "ConfigMap", "by-hand", owned, data={"a": "1"}))
    exporter()
    exporter(kinds=["Service"])

    ansible_playbook(tmp_path, shop.environ, "export/site.yml", "-e", "kubeplan_adopt=true")

    for name in ("declared", "by-hand"):
        assert f"ConfigMap {name}" in exporter.manifests()
        assert shop.get(config_map(name))["metadata"]["ownerReferences"] == owned["ownerReferences"]


def test_the_guide(shop, tmp_path):
    web = deployment()
    web["metadata"]["labels"] = {"app": "web"}
    shop.create(web)

    def examples(language):
        return [text.replace("shop", shop.namespace) for text in doc_examples("export.md", language)]

    outputs = [
        ansible_playbook(tmp_path, shop.environ, *shlex.split(line)[1:]) for line in examples("sh")[0].splitlines()
    ]
    assert "changed=0" in outputs[-1]
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert written == set(examples("text")[0].split())
    # With async, the engine is shipped as a module, as it is to another host.
    (task,) = yaml.safe_load(examples("yaml")[0])
    run_tasks(tmp_path, shop.environ, [{**task, "async": 60, "poll": 1}])
    assert [path.name for path in (tmp_path / "web").rglob("*.yaml")] == ["web.yaml"]


def test_kube_prometheus_is_rebuilt_from_its_export(corpus, empty_plane, tmp_path):
    source = Workshop(empty_plane)
    bundle = [path.read_text() for path in sorted((corpus / "kube-prometheus").rglob("*.yaml"))]
    installed = source.run(definition=bundle, namespace=None)["plan"]["objects"]
    exporter = Exporter(source, tmp_path)
    result = exporter(namespaces=[], exclude_namespaces=[source.namespace], include_secrets=True)
    assert len(result["files"]) == len(installed) + 1
    assert "changed=0" in ansible_playbook(tmp_path, source.environ, "site.yml", "--check")

    def content(shop, entry):
        live = shop.get(obj(entry["api_version"], entry["kind"], entry["name"], {"namespace": entry["namespace"]}))
        if live["kind"] == "Service" and live["spec"]["clusterIP"] != "None":
            del live["spec"]["clusterIP"], live["spec"]["clusterIPs"]
        return {**live, "status": None, "metadata": live["metadata"].get("labels")}

    with ControlPlane(tmp_path / "second", controllers=False) as second:
        rebuilt = Workshop(second)
        ansible_playbook(tmp_path, rebuilt.environ, "site.yml")
        for entry in installed:
            assert content(rebuilt, entry) == content(source, entry)
