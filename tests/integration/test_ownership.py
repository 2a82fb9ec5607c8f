"""The ownership table, row by row, on the real server."""

import base64

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import parse_item_key
from support.samples import RBAC, config_map, crd, deployment, fields, gadget, obj, secret, service
from support.workshop import eventually, no_writes

APP = "spec.template.spec.containers[name=app]"
MARKER = 'metadata.annotations["kubeplan.core/managed-by"]'
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def pod_of(live):
    return live["spec"]["template"]["spec"]


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def test_drift_is_named_with_its_author_and_undone_by_one_content_write(shop):
    shop.run(definition=crd(shop.group))
    wanted = gadget(shop.group, region="eu", key={"name": "account"}, zones=[{"id": "a", "weight": 1}])
    shop.converge(definition=wanted)
    edited = shop.edit(wanted, {"spec": {"debug": True, "key": {"name": "old"}, "region": None}})

    preview = shop.converge(definition=wanted)

    assert preview.text.splitlines()[-4:] == [
        f"~ Gadget {shop.namespace}/one",
        "    ~ spec.key.name: old -> account  (set by kubectl-edit)",
        "    + spec.region: eu",
        "    - spec.debug: true  (set by kubectl-edit)",
    ]
    live = shop.get(wanted)
    assert live["spec"] == wanted["spec"]
    assert live["metadata"]["generation"] == edited["metadata"]["generation"] + 1
    assert [(e["manager"], e["operation"]) for e in live["metadata"]["managedFields"]] == [("kubeplan", "Apply")]


@pytest.mark.parametrize(
    ("manager", "on_ours", "on_shared"),
    [
        ("kubectl-edit", "removed", "listed"),
        ("curl", "removed", "listed"),
        ("OpenAPI-Generator", "listed", "listed"),
        ("acme-tool", "listed", "listed"),
        ("acme-console-v2", "removed", "listed"),
        ("Terraform", "removed", "listed"),
        ("helm", "removed", "listed"),
        ("k9s", "removed", "listed"),
        ("some-operator", "silent", "silent"),
        ("kubeplan-patch", "silent", "silent"),
    ],
)
def test_what_happens_to_an_added_field_depends_on_who_added_it(shop, manager, on_ours, on_shared):
    ours, shared = config_map("ours", a="1"), config_map("shared", a="1")
    shop.create(shared)
    shop.run(definition=ours)
    for wanted, expected in ((ours, on_ours), (shared, on_shared)):
        shop.edit(wanted, {"data": {"extra": "x"}}, manager)

        entry = shop.converge(definition=wanted, hand_managers=["acme-console-*"]).only

        assert ("extra" in shop.get(wanted)["data"]) == (expected != "removed")
        assert entry["undeclared"] == [{"path": "data.extra", "set_by": manager}] * (expected == "listed")


@pytest.mark.parametrize(("co_owner", "stays"), [("kubectl", False), ("gitops", True)])
def test_a_dropped_field_stays_only_for_another_applier(shop, co_owner, stays):
    shop.run(definition=config_map(a="1", b="2"))
    shop.server_side_apply(config_map(b="2"), co_owner)

    assert shop.converge(definition=config_map(a="1"))["changed"] != stays
    assert ("b" in shop.get(config_map())["data"]) == stays


def test_helm_is_respected_until_its_object_is_adopted(shop):
    release = {"annotations": {"meta.helm.sh/release-name": "shop"}}
    shop.create(obj("v1", "ConfigMap", "settings", release, data={"a": "1", "b": "2"}), "helm")
    shop.converge(definition=config_map(a="1", b="2"))

    assert not shop.converge(definition=config_map(a="1"))["changed"]
    assert "helm" in shop.refused(definition=config_map(a="9"), conflicts="fail")
    shop.converge(definition=config_map(a="1"), adopt=True)
    assert shop.get(config_map())["data"] == {"a": "1"}


def test_adopting_a_workload_keeps_its_defaults_and_replicas_and_rolls_nothing(shop):
    shop.plane.kubectl("apply", "-n", shop.namespace, "-f", "-", stdin=deployment(spec={"replicas": 3}))
    before = shop.get(deployment())
    assert shop.preview(definition=deployment()).only["undeclared"] == []

    preview = shop.converge(definition=deployment(), adopt=True)

    assert preview.changes == {("add", MARKER), ("remove", f'metadata.annotations["{LAST_APPLIED}"]')}
    assert shop.get(deployment())["spec"] == before["spec"]


def test_a_lone_last_applied_annotation_is_no_change(shop):
    shop.run(definition=config_map(a="1"))
    shop.plane.kubectl("apply", "-n", shop.namespace, "-f", "-", stdin=config_map(a="1"))

    assert not shop.converge(definition=config_map(a="1"))["changed"]


def test_a_copy_that_inherited_the_marker_is_not_ours(shop):
    marker = {"annotations": {"kubeplan.core/managed-by": "kubeplan"}}
    shop.create(obj("v1", "ConfigMap", "settings", marker, data={"a": "1"}), "replicator")
    shop.edit(config_map(), {"data": {"b": "2"}})
    assert not shop.converge(definition=config_map(a="1"))["changed"]
    shop.edit(config_map(), {"data": {"b": None}})

    assert shop.converge(definition=config_map(a="1"), adopt=True).changes == {("add", MARKER)}

    shop.edit(config_map(), {"data": {"b": "2"}})
    assert shop.converge(definition=config_map(a="1")).changes == {("remove", "data.b")}


def test_an_object_with_no_managed_fields_loses_only_what_we_declared(shop):
    shop.create(deployment(env=env(A="1")))
    shop.edit(deployment(), [{"op": "replace", "path": "/metadata/managedFields", "value": [{}]}])
    partial = obj("apps/v1", "Deployment", "web")
    with_env = partial | {"spec": {"template": {"spec": {"containers": [{"name": "app", "env": env(B="2")}]}}}}

    assert shop.converge(definition=with_env).changes == {("add", f"{APP}.env[name=B].value")}
    shop.converge(definition=deployment())
    assert pod_of(shop.get(partial))["containers"][0]["env"] == env(A="1")


def test_kubectl_replace_is_warned_of(shop):
    shop.run(definition=config_map(a="1"))
    shop.plane.kubectl("replace", "-n", shop.namespace, "-f", "-", stdin=config_map(a="1", b="2"))

    assert "adopt: true" in shop.converge(definition=config_map(a="1")).warned


def test_what_is_always_kept(shop):
    shop.run(definition=deployment(spec={"replicas": 2}))
    owner = shop.create(config_map())["metadata"]
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": owner["name"], "uid": owner["uid"]}
    shop.edit(deployment(), {"metadata": {"finalizers": ["example.com/hold"], "ownerReferences": [reference]}})
    shop.plane.kubectl("rollout", "restart", "-n", shop.namespace, "deployment/web")

    assert not shop.converge(definition=deployment())["changed"]
    assert shop.get(deployment())["spec"]["replicas"] == 2


def test_a_keyed_list_follows_the_declared_order_around_a_controllers_item(shop):
    shop.run(definition=deployment(env=env(A="1", B="2")))
    injected = [{"op": "add", "path": "/spec/template/spec/containers/0/env/1", "value": env(MESH="on")[0]}]
    shop.edit(deployment(), injected, "mesh")

    preview = shop.converge(definition=deployment(env=env(B="2", C="3", A="1")))

    assert preview.changes == {("update", f"{APP}.env"), ("add", f"{APP}.env[name=C].value")}
    assert pod_of(shop.get(deployment()))["containers"][0]["env"] == env(B="2", MESH="on", C="3", A="1")
    assert "restarts Pods" in preview.text


def test_a_dropped_item_goes_whole_when_what_a_controller_left_in_it_is_invalid(shop):
    two = deployment()
    pod_of(two)["containers"].append({"name": "side", "image": "side:1"})
    shop.run(definition=two)
    shop.edit(two, [{"op": "add", "path": "/spec/template/spec/containers/1/env", "value": env(X="1")}], "mesh")

    shop.converge(definition=deployment())

    assert [container["name"] for container in pod_of(shop.get(two))["containers"]] == ["app"]


def test_a_dropped_item_keeps_its_key_for_a_controllers_field(shop):
    item = fields(name="string", size="integer", token="string") | {"required": ["name"]}
    parts = {"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    shop.run(definition=[crd(shop.group, fields(parts=parts)), gadget(shop.group, parts=[{"name": "a", "size": 1}])])
    shop.edit(gadget(shop.group), [{"op": "add", "path": "/spec/parts/0/token", "value": "t"}], "operator")

    preview = shop.converge(definition=gadget(shop.group, parts=[{"name": "b"}]))

    assert preview.changes == {("remove", "spec.parts[name=a].size"), ("add", "spec.parts[name=b].name")}
    assert shop.get(gadget(shop.group))["spec"]["parts"] == [{"name": "a", "token": "t"}, {"name": "b"}]


def test_a_list_key_that_a_crd_defaults_is_matched(shop):
    item = fields(port="integer", scheme={"type": "string", "default": "http"}, note="string") | {"required": ["port"]}
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "scheme"]}
    shop.run(definition=crd(shop.group, fields(ports={"type": "array", "items": item, **keyed})))
    shop.converge(definition=gadget(shop.group, ports=[{"port": 1, "scheme": "grpc"}, {"port": 1}]))

    preview = shop.converge(
        definition=gadget(shop.group, ports=[{"port": 1, "scheme": "grpc"}, {"port": 1, "note": "x"}])
    )

    assert preview.changes == {("add", "spec.ports[port=1,scheme=http].note")}


PROBE = {"httpGet": {"port": 80}}
SIBLINGS = {
    "strategy": (deployment(), deployment(spec={"strategy": {"type": "Recreate"}})),
    "probe handler": (deployment(livenessProbe=PROBE), deployment(livenessProbe={"exec": {"command": ["true"]}})),
    "volume source": (
        deployment(pod={"volumes": [{"name": "v"}]}),
        deployment(pod={"volumes": [{"name": "v", "configMap": {"name": "c"}}]}),
    ),
    "env source": (
        deployment(env=env(A="1")),
        deployment(env=[{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]),
    ),
    "service type": (service(type="NodePort"), service(type="ClusterIP")),
    "account alias": (deployment(pod={"serviceAccountName": "a"}), deployment(pod={"serviceAccount": "b"})),
}


@pytest.mark.parametrize("case", SIBLINGS)
def test_a_sibling_that_the_new_value_rules_out_goes_whoever_owns_it(shop, case):
    first, second = SIBLINGS[case]
    shop.create(first, "some-operator")

    assert shop.converge(definition=second)["changed"]


@pytest.mark.parametrize("shared", [False, True])
def test_dropped_structures_take_their_defaults_along(shop, shared):
    full = deployment(pod={"serviceAccountName": "shop"}, livenessProbe=PROBE, ports=[{"containerPort": 80}])
    if shared:
        shop.create(full, "OpenAPI-Generator")
    shop.converge(definition=full)

    shop.converge(definition=deployment())

    pod = pod_of(shop.get(full))
    assert not {"serviceAccount", "serviceAccountName"} & set(pod)
    assert not {"livenessProbe", "ports"} & set(pod["containers"][0])


def test_an_atomic_map_is_replaced_whole(shop):
    shop.run(definition=service(selector={"app": "web"}))
    shop.edit(service(), {"spec": {"selector": {"track": "canary"}}})

    preview = shop.converge(definition=service(selector={"app": "web"}))

    assert [(c["path"], c["set_by"]) for c in preview.only["changes"]] == [("spec.selector.track", "kubectl-edit")]


def test_zero_values_and_respelled_quantities_settle(shop):
    resources = {"limits": {"cpu": "1000m", "memory": "0.5Gi"}, "requests": {"cpu": 0.1}}
    wanted = deployment(pod={"hostNetwork": False, "volumes": []}, resources=resources, args=[], env=env(A=""))
    wanted["metadata"]["labels"] = {}
    wanted["spec"]["template"]["metadata"].update(annotations={}, creationTimestamp=None)

    shop.converge(definition=wanted)

    assert not shop.preview(definition=wanted, kubeconfig=shop.grant("viewer", ["get"]))["changed"]


def test_one_is_not_true(shop):
    shop.run(definition=[crd(shop.group), gadget(shop.group, flags=[1], on=0)])

    preview = shop.converge(definition=gadget(shop.group, flags=[True], on=False))

    assert preview.changes == {("update", "spec.flags[0]"), ("update", "spec.on")}


def test_placeholders_yield_to_the_controller_that_fills_them(shop):
    bundle = base64.b64encode(shop.plane.ca.read_bytes()).decode()
    config = {"url": "https://127.0.0.1:1/", "caBundle": "Cg=="}
    hook = {"name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": config}
    hooks = obj("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", shop.namespace, webhooks=[hook])
    selectors = {"clusterRoleSelectors": [{"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}]}
    role = obj(RBAC, "ClusterRole", shop.namespace, aggregationRule=selectors, rules=[])
    wanted = [hooks, role, secret(certificate="")]
    shop.run(definition=wanted)
    shop.edit(hooks, [{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": bundle}], "injector")
    shop.edit(secret(), {"data": {"certificate": "eA=="}}, "rotator")
    eventually(lambda: shop.get(role)["rules"])

    with no_writes(shop.plane):
        assert not shop.run(definition=wanted)["changed"]


def test_conflicts_take_yield_or_fail(shop):
    shop.run(definition=deployment(spec={"replicas": 1}, args=["a"]))
    shop.edit(deployment(), {"spec": {"replicas": 4}}, "autoscaler", "scale")
    wanted = deployment(spec={"replicas": 1}, args=["b"])

    assert "spec.replicas: conflict: owned by 'autoscaler'" in shop.refused(definition=wanted, conflicts="fail")
    assert shop.converge(definition=wanted, conflicts="yield").changes == {("update", f"{APP}.args[0]")}
    assert "taking spec.replicas from 'autoscaler'" in shop.converge(definition=wanted).warned
    assert shop.get(wanted)["spec"]["replicas"] == 1


def test_ignored_fields_are_set_once_and_cost_no_write(shop):
    ignored = ["spec.template.spec.containers[*].image", f"{APP}.args[1]", "metadata.labels"]
    options = {"definition": deployment(args=["a", "b"]), "ignore_fields": ignored}
    shop.converge(**options)
    container = "/spec/template/spec/containers/0"
    edits = {f"{container}/image": "shop:2", f"{container}/args": ["a", "z"], "/metadata/labels": {"x": "y"}}
    shop.edit(deployment(), [{"op": "add", "path": path, "value": value} for path, value in edits.items()])
    assert not shop.converge(**options)["changed"]

    preview = shop.converge(**options | {"definition": deployment(args=["c", "b"], image="shop:3")})

    assert preview.changes == {("update", f"{APP}.args[0]")}
    assert pod_of(shop.get(deployment()))["containers"][0]["args"] == ["c", "z"]


@pytest.mark.parametrize("previewed", [False, True])
def test_two_tasks_may_not_undo_each_other(shop, previewed):
    with shop.one_playbook(previewed):
        shop.run(definition=config_map(a="1"), check=previewed)
        message = shop.run(definition=config_map(b="2"), check=previewed, fails=True)["msg"]
        assert all(way in message for way in ("data.a", "state: patched", "field_manager", "apply: true"))
        assert shop.run(definition=config_map(a="2", b="2"), check=previewed)["changed"]
        assert shop.run(definition=config_map(c="3"), field_manager="other", check=previewed).changes == {
            ("add", "data.c")
        }
        assert ("remove", "data.a") in shop.run(definition=config_map(b="2"), apply=True, check=previewed).changes


@pytest.mark.parametrize("old_is_served", [True, False])
def test_ownership_survives_a_move_to_another_crd_version(shop, old_is_served):
    definition = crd(shop.group, fields(size="integer", mode={"type": "string", "default": "safe"}, note="string"))
    (old,) = crd(shop.group, fields(size="integer", note="string"))["spec"]["versions"]
    definition["spec"]["versions"].append(old | {"name": "v1beta1", "storage": False})
    first = gadget(shop.group, size=1, note="x") | {"apiVersion": f"{shop.group}/v1beta1"}
    shop.run(definition=[definition, first])
    if not old_is_served:
        del definition["spec"]["versions"][1]
        shop.run(definition=definition)

    shop.converge(definition=gadget(shop.group, size=2))
    shop.edit(gadget(shop.group), {"spec": {"note": "by hand"}})

    assert shop.converge(definition=gadget(shop.group, size=2)).changes == {("remove", "spec.note")}


def test_the_claims_on_a_list_are_not_read_again_for_each_changed_item(shop):
    def lookups(size):
        def wanted(value):
            return deployment(f"web{size}", {"replicas": 0}, env=env(**{f"E{n}": value for n in range(size)}))

        shop.run(definition=wanted("old"))
        parse_item_key.cache_clear()
        assert len(shop.run(definition=wanted("new"), check=True).changes) == size
        return parse_item_key.cache_info().hits

    assert lookups(200) < 20 * lookups(20)
