"""Previews of what the server cannot dry-run yet, and errors that come before any write."""

import json
import re
from unittest.mock import Mock

import pytest

from support.marks import needs_real_releases
from support.samples import RBAC, config_map, crd, deployment, fields, gadget, obj, pod_template, secret, service
from support.workshop import Workshop, no_writes


def elsewhere(shop, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": f"{shop.namespace}-new"}}


def new_namespace(shop):
    return obj("v1", "Namespace", f"{shop.namespace}-new")


def test_a_plan_goes_in_dependency_order_and_results_in_the_inputs(shop):
    wanted = [elsewhere(shop, m) for m in (gadget(shop.group, size=1), deployment(), config_map())]
    wanted += [crd(shop.group), new_namespace(shop)]

    preview = shop.converge(definition=wanted)

    kinds = ["CustomResourceDefinition", "Namespace", "ConfigMap", "Deployment", "Gadget"]
    assert [entry["kind"] for entry in preview["plan"]["objects"]] == kinds
    assert [entry["verified"] for entry in preview["plan"]["objects"]] == ["server"] * 2 + ["schema"] * 3
    assert [slot["result"]["kind"] for slot in preview["result"]["results"]] == [m["kind"] for m in wanted]


def test_earlier_tasks_of_a_preview_count_and_give_the_runs_ids(shop):
    label = {"state": "patched", "definition": elsewhere(shop, obj("v1", "Secret", "login", {"labels": {"a": "b"}}))}
    tasks = [
        {"definition": new_namespace(shop)},
        {"definition": crd(shop.group)},
        {"definition": elsewhere(shop, gadget(shop.group, size=1))},
        {"definition": elsewhere(shop, secret(password="tangerine-9"))},
        {"definition": elsewhere(shop, secret(password="tangerine-9"))},
        label,
        {"definition": deployment()},
        {"definition": deployment(image="shop:2")},
        {"definition": deployment(), "state": "absent"},
        {"definition": deployment()},
    ]
    with shop.one_playbook(previewed=True):
        previews = [shop.preview(**task) for task in tasks]
    with shop.one_playbook():
        runs = [shop.run(**task) for task in tasks]

    assert [(p["plan"]["id"], p.changes) for p in previews] == [(r["plan"]["id"], r.changes) for r in runs]
    assert [preview["changed"] for preview in previews] == [True] * 4 + [False] + [True] * 5


def test_one_previewed_task_of_a_real_run_changes_nothing_for_the_next(shop):
    with shop.one_playbook():
        assert shop.preview(definition=config_map(a="1"))["changed"]
        assert shop.preview(definition=config_map(a="1"))["changed"]
        assert shop.run(definition=config_map(b="1")).actions == {"ConfigMap settings": "create"}


def test_a_planned_account_class_and_role_are_no_errors(shop):
    kubeconfig = shop.grant("editor", ["*"])
    account, priority = (
        obj("v1", "ServiceAccount", "runner"),
        obj("scheduling.k8s.io/v1", "PriorityClass", shop.namespace, value=1),
    )
    pod = obj("v1", "Pod", "once", spec=pod_template("x", {"serviceAccountName": "runner"})["spec"])
    urgent = obj("v1", "Pod", "urgent", spec=pod_template("x", {"priorityClassName": shop.namespace})["spec"])
    role = obj(RBAC, "Role", "reader", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}])
    binding = obj(RBAC, "RoleBinding", "reader", roleRef={"kind": "Role", "name": "reader"}, subjects=[])
    shop.edit(
        obj(RBAC, "Role", "editor"), [{"op": "add", "path": "/rules/0/verbs", "value": ["get", "create", "patch"]}]
    )

    assert "runner" in shop.refused(definition=pod)
    assert len(shop.converge(definition=[binding, role, pod, account], kubeconfig=kubeconfig).actions) == 4
    assert len(shop.converge(definition=[urgent, priority]).actions) == 2


def test_a_pod_may_need_a_namespace_label_that_the_same_task_sets(shop):
    def home(level):
        return obj("v1", "Namespace", shop.namespace, {"labels": {"pod-security.kubernetes.io/enforce": level}})

    shop.run(definition=[home("baseline"), obj("v1", "ServiceAccount", "default")])
    pod = obj("v1", "Pod", "once", spec=pod_template("x", {"hostPID": True})["spec"])

    assert "violates PodSecurity" in shop.refused(definition=[home("baseline"), pod])
    assert len(shop.converge(definition=[home("privileged"), pod]).actions) == 2


def test_a_resource_may_use_a_field_that_its_crd_gains_in_the_same_task(shop):
    shop.run(definition=[crd(shop.group, fields(size="integer")), gadget(shop.group, size=1)])
    wider = crd(shop.group, fields(size="integer", colour="string"))

    assert "did you mean colour?" in shop.refused(definition=[wider, gadget(shop.group, size=1, color="red")])
    shop.converge(definition=[wider, gadget(shop.group, size=1, colour="red"), gadget(shop.group, "two", colour="x")])
    assert shop.get(gadget(shop.group))["spec"] == {"size": 1, "colour": "red"}


def test_a_resource_may_move_to_a_version_that_its_crd_gains_in_the_same_task(shop):
    definition = crd(shop.group)
    shop.run(definition=[definition, gadget(shop.group, size=1)])
    definition["spec"]["versions"].append(definition["spec"]["versions"][0] | {"name": "v2", "storage": False})

    preview = shop.converge(definition=[definition, gadget(shop.group, size=2) | {"apiVersion": f"{shop.group}/v2"}])

    assert preview.actions["Gadget one"] == "update"


def test_the_rules_of_a_planned_crd_are_checked(shop):
    rule = {"x-kubernetes-validations": [{"rule": "self.low <= self.high", "message": "low is above high"}]}
    definition = crd(shop.group, fields(low="integer", high={"type": "integer", "default": 5}) | rule)

    message = shop.refused(definition=[definition, gadget(shop.group, low=9)])

    assert re.search(r"Gadget \S+/one: spec: .*low is above high", message)
    assert shop.converge(definition=[definition, gadget(shop.group, low=2)])["changed"]


def test_an_object_in_a_planned_namespace_gets_the_servers_validation(shop):
    message = shop.refused(definition=[new_namespace(shop), elsewhere(shop, service(ports=[{"port": 70000}]))])

    assert f"Service {shop.namespace}-new/web: spec.ports[0].port" in message


def test_a_preview_promises_no_assigned_value(shop):
    for wanted in (service(), service(type="NodePort"), service("other", type="NodePort")):
        preview = shop.converge(definition=wanted)

        assert "(known after apply)" in preview.text
        assert not re.search(r"nodePort\W+\d", str(preview))
    assert preview["result"]["spec"]["clusterIP"] == "(known after apply)"


@pytest.mark.parametrize("kind", ["ClusterIP", "NodePort"])
def test_a_preview_returns_the_address_that_a_service_already_has(shop, kind):
    address = shop.run(definition=service())["result"]["spec"]["clusterIP"]

    preview = shop.preview(definition=service(type=kind))

    assert preview["changed"] == (kind == "NodePort")
    assert preview["result"]["spec"]["clusterIP"] == address
    assert preview["result"]["spec"]["ports"][0].get("nodePort") == {"NodePort": "(known after apply)"}.get(kind)


def test_an_account_that_can_only_read_gets_a_local_preview(shop):
    kubeconfig = shop.grant("viewer", ["get"])
    source = [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
    binding = obj(
        RBAC, "RoleBinding", "b", roleRef={"kind": "Role", "name": "r"}, subjects=[{"kind": "User", "name": "u"}]
    )
    shop.run(definition=[deployment(env=source), binding, config_map()])
    assert not shop.run(definition=[deployment(env=source), binding], kubeconfig=kubeconfig)["changed"]

    preview = shop.preview(definition=[deployment(env=source, image="shop:2"), service()], kubeconfig=kubeconfig)

    assert [(o["action"], o["verified"]) for o in preview["plan"]["objects"]] == [
        ("create", "schema"),
        ("update", "schema"),
    ]
    assert "may change" in preview.text
    assert shop.preview(definition=config_map(), state="absent", kubeconfig=kubeconfig).only["verified"] == "none"
    assert (
        "imagePullPolicy"
        in shop.preview(definition=deployment(imagePulPolicy="x"), kubeconfig=kubeconfig, fails=True)["msg"]
    )
    assert 'User "viewer" cannot patch' in shop.run(definition=deployment(), kubeconfig=kubeconfig, fails=True)["msg"]


TEXT = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: fine}
---
apiVersion: apps/v1
kind: Deploymnt
metadata: {name: a}
---
apiVersion: v1
kind: Service
metadata: {name: b}
spec:
  prots: []
  ports:
    - port: eighty
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fine}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: c
data:
  port: 80
---
apiVersion: v1
kind: Service
metadata: {name: d, namespace: nowhere}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ..}
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: e}
"""


def test_all_errors_come_at_once_with_file_line_object_and_field(shop, tmp_path):
    (tmp_path / "all.yaml").write_text(TEXT)
    (tmp_path / "broken.yaml").write_text("a: [1\nb: 2\n")

    message = shop.refused(src=[tmp_path]).replace(f"{tmp_path}/", "").replace(f"{shop.namespace}/", "")

    for expected in (
        "broken.yaml:2: invalid YAML",
        "all.yaml:6: Deploymnt a: kind: unknown kind Deploymnt in apps/v1. Did you mean Deployment?",
        "all.yaml:13: Service b: spec.prots: ",
        "did you mean ports?",
        "all.yaml:15: Service b: spec.ports[0].port: ",
        "all.yaml:17: ConfigMap fine: listed twice; the first is at all.yaml:1",
        "all.yaml:26: ConfigMap c: data.port: must be text",
        'all.yaml:28: Service nowhere/d: namespaces "nowhere" not found. Add the Namespace',
        "all.yaml:35: ConfigMap ..: metadata.name: may not be",
        "It is served as networking.k8s.io/v1",
    ):
        assert expected in message


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        (deployment(imagePulPolicy="Never"), "did you mean imagePullPolicy?"),
        (deployment(spec={"replicas": "two"}), "spec.replicas"),
        (deployment(env=[{"name": "A", "value": 1}]), "env[0].value"),
        (deployment(env=[{"name": "A"}, {"name": "A"}]), "name=A"),
        (deployment(env={"A": "1"}), "containers[0].env"),
        (deployment(env=["A=1"]), "containers[0].env[0]"),
        (deployment(imagePullPolicy="Often"), "imagePullPolicy"),
        (deployment() | {"spec": []}, "spec"),
    ],
)
def test_a_bad_field_is_named_on_create_and_on_update(shop, broken, expected):
    on_create = shop.refused(definition=broken)
    shop.run(definition=deployment(env=[{"name": "B"}]))
    on_update = shop.refused(definition=broken)

    for message in (on_create, on_update):
        assert expected in message.replace('"', "")
        assert len(message) < 500


@pytest.mark.parametrize("continue_on_error", [False, True])
@pytest.mark.parametrize(
    "faulty",
    [
        deployment(nothing=1),
        deployment(spec={"replicas": -1}),
        obj("v1", "ConfigMap", "unplaced", {"namespace": "nowhere"}),
        {**crd("faulty.example.com"), "sepc": {}},
    ],
    ids=["unknown field", "invalid value", "no namespace", "CRD"],
)
def test_a_lone_new_object_is_refused_as_its_dry_run_would_refuse_it(shop, faulty, continue_on_error):
    task = {"definition": faulty, "continue_on_error": continue_on_error, "fails": not continue_on_error}

    with no_writes(shop.plane):
        assert shop.run(**task) == shop.run(**task, fast_path=False)


def test_a_lone_new_object_has_the_changes_of_its_preview(shop):
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]}
    parts = {"type": "array", "items": {**fields(id="string", size="integer"), "required": ["id"]}, **keyed}
    shop.run(definition=crd(shop.group, fields(parts=parts)), wait=True)
    wanted = gadget(shop.group, parts=[{"id": "a", "size": 1}])

    assert shop.preview(definition=wanted).changes == {("add", "spec.parts[id=a].size")}
    assert shop.run(definition=wanted).changes == {("add", "spec.parts[id=a].size")}


def test_a_crd_is_returned_without_a_large_schema(shop):
    large = crd(shop.group, fields(**{f"field{n}": "string" for n in range(500)}))
    assert "did you mean scope?" in shop.refused(definition=large, set={"spec.scpoe": "x"})

    assert "schema" not in shop.converge(definition=large)["result"]["spec"]["versions"][0]
    assert "schema" in shop.run(definition=large, return_objects="always")["result"]["spec"]["versions"][0]


@pytest.mark.parametrize("exists", [False, True])
def test_a_previewed_crd_is_not_parsed_again_for_each_of_its_objects(shop, monkeypatch, exists):
    wanted = [gadget(shop.group, f"g{n}", size=1) for n in range(10)]
    if exists:
        shop.run(definition=[crd(shop.group), *wanted])
    with shop.one_playbook(previewed=True):
        shop.run(definition=crd(shop.group, fields(size="integer")), check=True)
        parse = Mock(wraps=json.loads)
        monkeypatch.setattr(json, "loads", parse)

        shop.run(definition=[{**item, "status": {}} for item in wanted], check=True, concurrency=1)

    assert (
        len(
            [
                call
                for call in parse.call_args_list
                if "openAPIV3Schema" in str(call.args[0]) and call.args[0][:1] == b"["
            ]
        )
        == 1
    )


def test_kinds_may_be_short_and_an_ambiguous_one_is_an_error(shop):
    kind = f"K{shop.namespace}"
    shop.run(definition=crd(shop.group, kind=kind))
    assert shop.converge(kind="CM", name="a").actions == {"ConfigMap a": "create"}
    assert shop.converge(kind=f"{kind.lower()}s", name="a").actions == {f"{kind} a": "create"}
    shop.run(definition=crd(f"x{shop.group}", kind=kind), wait=True)

    assert f"x{shop.group}/v1" in shop.refused(kind=kind, name="a")


def test_set_overrides_each_object_that_has_the_place(shop):
    overrides = {"metadata.name": "canary", "spec.template.spec.containers[name=app].image": "shop:2"}
    shop.converge(definition=[deployment(), service()], set=overrides)

    assert shop.get(deployment("canary"))["spec"]["template"]["spec"]["containers"][0]["image"] == "shop:2"
    assert "template" not in shop.get(service("canary"))["spec"]
    assert "matches nothing" in shop.refused(
        definition=deployment(), set={"spec.template.spec.containers[name=x].image": "y"}
    )


def test_what_kubectl_get_wrote_plans_no_change(shop):
    shop.run(definition=[deployment(), service(), secret(a="b")], bundle="shop")
    text = shop.plane.kubectl("get", "-n", shop.namespace, "deploy/web", "svc/web", "secret/login", "-o", "yaml")

    assert not shop.converge(definition=text)["changed"]


def test_unusual_characters_and_names_survive(shop):
    for text in ("\U0001f680\u0085\u2028\x7f", "\x1b[31m\U00020bb7\ufeff"):
        role = obj(RBAC, "Role", "a:b?c#d e", {"annotations": {"note": text}})
        assert "\x1b" not in shop.converge(definition=role).text
        assert shop.get(role)["metadata"]["annotations"]["note"] == text


def test_removing_an_application_twice_is_fine_though_its_crd_is_gone(shop):
    wanted = [crd(shop.group), gadget(shop.group), config_map()]
    shop.run(definition=wanted)

    preview = shop.converge(definition=wanted, state="absent", wait=True)

    assert [entry["kind"] for entry in preview["plan"]["objects"]] == [
        "Gadget",
        "ConfigMap",
        "CustomResourceDefinition",
    ]
    assert "Did you mean" in shop.refused(kind="ConfigMapp", name="a", state="absent")


@needs_real_releases
def test_real_bundles_are_previewed_installed_and_upgraded(empty_plane, corpus):
    shop = Workshop(empty_plane)
    for folder in ("gateway-api", "kube-prometheus"):
        assert not shop.converge(src=[corpus / folder])["plan"]["summary"]["unchanged"]
    options = {"bundle": "cert-manager", "prune": True}
    shop.converge(src=[corpus / "cert-manager/cert-manager-v1.20.3.yaml"], **options)

    upgrade = shop.converge(src=[corpus / "cert-manager/cert-manager-v1.21.1.yaml"], **options)

    assert sorted(name for name, action in upgrade.actions.items() if action == "delete") == [
        "Role cert-manager-tokenrequest",
        "RoleBinding cert-manager-tokenrequest",
    ]
    start = len(empty_plane.audit())
    with no_writes(empty_plane):
        shop.run(src=[corpus / "gateway-api", corpus / "kube-prometheus"])
        shop.run(src=[corpus / "cert-manager/cert-manager-v1.21.1.yaml"], **options)
    assert [event["requestURI"] for event in empty_plane.audit()[start:] if "dryRun=All" in event["requestURI"]] == []
