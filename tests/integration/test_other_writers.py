"""Living with other writers, other API versions and admission, on the real server."""

import pytest

from support.binaries import kubernetes_version
from support.samples import config_map, crd, deployment, fields, gadget, obj, pod_template, volume_claim
from support.workshop import eventually, no_writes

PART_OF = "applyset.kubernetes.io/part-of"
RELEASE = {"annotations": {"meta.helm.sh/release-name": "shop"}}


def apply_without_force(shop, manifest, manager):
    style = "application/apply-patch+yaml"
    return shop.plane.request("PATCH", shop.url(manifest), manifest, manager=manager, content_type=style)[0]


def test_an_operator_with_the_python_clients_name_keeps_what_it_adds_after_adoption(shop):
    shop.create(config_map(a="1", b="2", leftover="3"), "OpenAPI-Generator")
    shop.converge(definition=config_map(a="1", b="2"), adopt=True)
    shop.edit(config_map(), {"data": {"endpoint": "db"}}, "OpenAPI-Generator")

    preview = shop.converge(definition=config_map(a="1"), adopt=True)

    assert shop.get(config_map())["data"] == {"a": "1", "endpoint": "db"}
    assert preview.only["undeclared"] == [{"path": "data.endpoint", "set_by": "OpenAPI-Generator"}]


@pytest.mark.parametrize("applier", ["helm", "gitops", "kubectl"])
def test_another_applier_can_go_on_changing_what_we_did_not_change(shop, applier):
    def theirs(**container):
        return deployment(spec={"replicas": 0}, **container) | {"metadata": {"name": "web", **RELEASE}}

    assert apply_without_force(shop, theirs(), applier) == 201
    with no_writes(shop.plane):
        assert not shop.run(definition=deployment())["changed"]
    shop.converge(definition=deployment(args=["ours"]))

    assert apply_without_force(shop, theirs(image="shop:2"), applier) == 200


def test_server_side_apply_shares_a_field_as_the_server_would(shop):
    shop.server_side_apply(config_map(a="1"), "first")

    shop.converge(definition=config_map(a="1"), apply=True, server_side_apply={"field_manager": "second"})

    assert {entry["manager"] for entry in shop.get(config_map())["metadata"]["managedFields"]} == {"first", "second"}


def test_adopting_an_object_with_no_record_removes_nothing(shop):
    shop.create(volume_claim(volumeName="disk"))
    shop.edit(volume_claim(), {"metadata": {"managedFields": [{}]}})

    preview = shop.converge(definition=volume_claim(), adopt=True)

    assert shop.get(volume_claim())["spec"]["volumeName"] == "disk"
    assert {"path": "spec.volumeName", "set_by": "before-first-apply"} in preview.only["undeclared"]


@pytest.mark.parametrize(("options", "warns"), [({}, False), ({"adopt": True}, True), ({"bundle": "shop"}, True)])
def test_taking_an_object_from_a_kubectl_apply_set_is_warned_of(shop, options, warns):
    shop.create(obj("v1", "ConfigMap", "settings", {"labels": {PART_OF: "applyset-abc-v1"}}))

    assert ("ApplySet applyset-abc-v1" in shop.converge(definition=config_map(a="1"), **options).warned) == warns


def autoscaler(version, **spec):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    wanted = {"scaleTargetRef": target, "maxReplicas": 5, **spec}
    return obj(f"autoscaling/{version}", "HorizontalPodAutoscaler", "web", spec=wanted)


BEHAVIOR = {"behavior": {"scaleDown": {"selectPolicy": "Disabled"}}}


@pytest.mark.parametrize(("manager", "stays"), [("kubectl-edit", False), ("some-operator", True)])
def test_an_addition_in_another_api_version_has_its_author(shop, manager, stays):
    wanted = autoscaler("v1", targetCPUUtilizationPercentage=60)
    shop.run(definition=wanted)
    shop.edit(autoscaler("v2"), {"spec": BEHAVIOR}, manager)

    preview = shop.converge(definition=wanted)

    assert ("behavior" in shop.get(autoscaler("v2"))["spec"]) == stays
    assert ("(set by kubectl-edit)" in preview.text) != stays


def test_a_field_that_was_declared_in_another_api_version_can_be_dropped(shop):
    shop.run(definition=autoscaler("v2", **BEHAVIOR))

    shop.converge(definition=autoscaler("v1"))

    assert "behavior" not in shop.get(autoscaler("v2"))["spec"]


@pytest.mark.parametrize("together", [False, True])
def test_a_list_takes_the_keys_of_its_upgraded_crd(shop, together):
    def definition(*keys):
        item = fields(port="integer", protocol="string") | {"required": ["port", "protocol"]}
        marks = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": list(keys)}
        return crd(shop.group, fields(ports={"type": "array", "items": item, **marks}))

    tcp, udp, web = ({"port": port, "protocol": name} for port, name in ((53, "TCP"), (53, "UDP"), (80, "TCP")))
    wanted = gadget(shop.group, ports=[tcp, udp])
    shop.run(definition=[definition("port"), gadget(shop.group, ports=[tcp, web])])
    if not together:
        shop.run(definition=definition("port", "protocol"))
        eventually(
            lambda: not shop.preview(definition=gadget(shop.group, "x", **wanted["spec"]), fails=None).get("msg")
        )

    shop.converge(definition=[definition("port", "protocol"), wanted] if together else wanted)

    assert shop.get(wanted)["spec"] == wanted["spec"]


def test_what_admission_merges_into_a_new_pod_is_no_change(shop):
    scheduling = {"nodeSelector": {"sandbox": "yes"}, "tolerations": [{"key": "sandbox", "operator": "Exists"}]}
    runtime = obj("node.k8s.io/v1", "RuntimeClass", shop.namespace, handler="box", scheduling=scheduling)
    shop.run(definition=[runtime, obj("v1", "ServiceAccount", "default")])

    def pod(**container):
        spec = {"runtimeClassName": shop.namespace, "nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "mine"}]}
        return obj("v1", "Pod", "once", spec=pod_template("once", spec, **container)["spec"])

    shop.converge(definition=pod())

    image, args = ("update", "spec.containers[name=app].image"), ("add", "spec.containers[name=app].args[0]")
    assert shop.converge(definition=pod(image="shop:2")).changes == {image}
    assert shop.converge(definition=pod(args=["a"]), on_immutable="replace").changes == {image, args}


@pytest.mark.skipif(kubernetes_version().startswith("1.29."), reason="1.29 cannot track an item without its key")
@pytest.mark.parametrize("item", [{}, {"name": ""}, {"name": None}])
def test_a_list_item_without_its_key_settles(shop, item):
    shop.converge(definition=deployment(spec={"replicas": 0}, pod={"imagePullSecrets": [item]}))
    shop.converge(definition=deployment(spec={"replicas": 0}, pod={"imagePullSecrets": [{"name": "a"}, item]}))
    shop.converge(definition=deployment(spec={"replicas": 0}))

    assert "imagePullSecrets" not in shop.get(deployment())["spec"]["template"]["spec"]
