"""Refusals that only look like faults: exclusive fields, and objects that need another of the same input."""

import pytest

from support.samples import config_map, crd, deployment, fields, gadget, obj, service, volume_claim
from support.webhook import Webhook, allow, deny
from support.workshop import eventually


def budget(**spec):
    return obj("policy/v1", "PodDisruptionBudget", "web", spec=spec)


def ingress(**backend):
    return obj("networking.k8s.io/v1", "Ingress", "web", spec={"defaultBackend": backend})


def port(**named):
    return {"name": "web", "port": named}


EXCLUSIVE = {
    "spec.minAvailable": (budget(minAvailable=2, selector={}), budget(maxUnavailable=1)),
    "spec.defaultBackend.service.port.name": (ingress(service=port(name="http")), ingress(service=port(number=80))),
    "spec.defaultBackend.resource.kind": (
        ingress(resource={"kind": "A", "name": "a"}),
        ingress(service=port(number=80)),
    ),
    "spec.loadBalancerSourceRanges[0]": (
        service(type="LoadBalancer", loadBalancerSourceRanges=["127.0.0.0/8"], selector={"app": "web"}),
        service(type="NodePort"),
    ),
}


@pytest.mark.parametrize("field", EXCLUSIVE)
def test_the_server_tells_which_sibling_has_to_go(shop, field):
    first, second = EXCLUSIVE[field]
    uid = shop.create(first)["metadata"]["uid"]

    preview = shop.converge(definition=second, on_immutable="replace")

    live = shop.get(second)
    assert ("remove", field) in preview.changes
    assert (live["metadata"]["uid"], live["spec"].get("selector")) == (uid, first["spec"].get("selector"))


def ruled(rule, **properties):
    return fields(**properties) | {"x-kubernetes-validations": [{"rule": rule, "message": "no"}]}


def test_a_custom_kinds_exclusive_fields_go_as_conflicts_do(shop):
    rule = "!has(self.url) || !(has(self.host) || has(self.path))"
    schema = ruled(rule, url="string", host="string", path="string", note="string") | {"required": ["note"]}
    shop.run(definition=crd(shop.group, schema), wait=True)
    shop.create(gadget(shop.group, host="a", path="b", note="c"), "some-operator")
    wanted = gadget(shop.group, url="d")

    assert "owned by 'some-operator'" in shop.refused(definition=wanted, conflicts="fail")
    assert "spec: Invalid value" in shop.refused(definition=wanted, conflicts="yield")
    assert "spec: Invalid value" in shop.refused(definition=wanted, ignore_fields=["spec.host"])
    assert "from 'some-operator'" in shop.converge(definition=wanted).warned
    assert shop.get(wanted)["spec"] == {"url": "d", "note": "c"}


def test_a_limit_that_a_value_exceeds_is_not_removed_to_let_it_pass(shop):
    rule = "!has(self.low) || !has(self.high) || self.low < self.high"
    shop.run(definition=crd(shop.group, ruled(rule, low="integer", high="integer")), wait=True)
    shop.create(gadget(shop.group, high=5))
    shop.create(deployment(resources={"limits": {"cpu": "1"}}))
    greedy = deployment(resources={"requests": {"cpu": "2"}})

    for wanted, field in ((gadget(shop.group, low=9), "spec"), (greedy, "resources.requests")):
        assert f"{field}: Invalid value" in shop.refused(definition=wanted, on_immutable="replace")


def test_a_switch_that_forbids_a_new_field_is_not_removed_to_let_it_pass(shop):
    shop.create(deployment(securityContext={"allowPrivilegeEscalation": False}))

    assert "allowPrivilegeEscalation" in shop.refused(definition=deployment(securityContext={"privileged": True}))


def test_a_claim_grows_with_the_class_that_allows_it(shop):
    disks = obj("storage.k8s.io/v1", "StorageClass", shop.namespace, provisioner="disks.example.com")
    source = {"driver": "disks.example.com", "volumeHandle": "a"}
    offer = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": shop.namespace}
    shop.run(definition=[disks, obj("v1", "PersistentVolume", shop.namespace, spec=offer | {"csi": source})])
    shop.run(definition=volume_claim(storageClassName=shop.namespace))
    eventually(lambda: shop.get(volume_claim())["status"]["phase"] == "Bound")
    larger = volume_claim(storageClassName=shop.namespace, resources={"requests": {"storage": "2Gi"}})
    wider = disks | {"allowVolumeExpansion": True}

    assert "must support resize" in shop.refused(definition=[disks, larger, config_map(shop.namespace)])
    with shop.one_playbook(previewed=True):
        assert all(shop.preview(definition=wanted)["changed"] for wanted in (wider, larger))
    assert "until another object" in shop.converge(definition=[larger, wider]).warned
    assert shop.get(larger)["spec"]["resources"] == larger["spec"]["resources"]


def test_a_webhook_may_ask_for_an_object_that_the_same_input_makes(shop):
    def decide(request):
        if "envFrom" in str(request["object"]):
            return deny("a config map may not be used as an environment")
        return allow() if shop.get(config_map()) else deny('the config map "settings" is missing')

    with Webhook(decide) as hook:
        configuration = hook.configuration(shop.namespace, namespace=shop.namespace, resources=["deployments"])
        shop.create(configuration)
        eventually(lambda: shop.preview(definition=deployment(), fails=None) and hook.reviews)

        assert "is missing" in shop.refused(definition=[deployment(), config_map("other"), service("settings")])
        banned = deployment(envFrom=[{"configMapRef": {"name": "settings"}}])
        assert "may not be used" in shop.refused(definition=[banned, config_map()])
        assert len(shop.converge(definition=[deployment(), config_map()]).actions) == 2
        shop.delete(configuration)
