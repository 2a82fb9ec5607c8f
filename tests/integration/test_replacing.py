"""on_immutable: real immutability only, and only for a new object that is valid."""

import pytest

from support.samples import (
    RBAC,
    config_map,
    crd,
    deployment,
    fields,
    gadget,
    job,
    obj,
    pod_template,
    service,
    volume_claim,
)
from support.webhook import Webhook, allow, deny
from support.workshop import eventually


def stateful_set(service_name, image="shop:1"):
    spec = {"serviceName": service_name, "selector": {"matchLabels": {"app": "db"}}, "replicas": 0}
    return obj("apps/v1", "StatefulSet", "db", spec=spec | {"template": pod_template("db", image=image)})


def binding(role):
    return obj(RBAC, "RoleBinding", "readers", roleRef={"kind": "Role", "name": role})


def relabelled(**container):
    return deployment(spec={"selector": {"matchLabels": {"app": "x"}}, "template": pod_template("x", **container)})


def pod(**container):
    return obj("v1", "Pod", "once", spec=pod_template("once", **container)["spec"])


def with_sidecar(wanted):
    return wanted | {"spec": {"containers": [*wanted["spec"]["containers"], {"name": "logs", "image": "logs:1"}]}}


def indexed(completions):
    return job() | {"spec": job()["spec"] | {"completionMode": "Indexed", "completions": completions, "suspend": True}}


CASES = {
    "spec.containers is": (pod(), with_sidecar(pod())),
    "spec.completions": (indexed(3), indexed(5)),
    "spec.clusterIPs[0] is": (service(clusterIP="None"), service(type="LoadBalancer")),
    "spec.selector": (deployment(), relabelled()),
    "spec.template": (job(), job(image="shop:2")),
    "spec.serviceName": (stateful_set("a"), stateful_set("b", image="shop:2")),
    "roleRef": (binding("a"), binding("b")),
    "spec.clusterIPs[0]": (service(), service(clusterIP="None")),
    "spec.clusterIP": (service(clusterIP="None"), service()),
    "data.a": (config_map(a="1") | {"immutable": True}, config_map(a="2") | {"immutable": True}),
    "spec.containers": (pod(args=["a"]), pod(args=["b"])),
}


@pytest.mark.parametrize("field", CASES)
def test_an_immutable_change_is_refused_and_replaced_on_request(shop, field):
    first, second = CASES[field]
    uid = shop.run(definition=first)["result"]["metadata"]["uid"]

    message = shop.refused(definition=second)
    preview = shop.converge(definition=second, on_immutable="replace")

    assert field in message
    assert "on_immutable: replace" in message
    assert f"-/+ {first['kind']}" in preview.text
    assert preview.changes
    assert shop.get(second)["metadata"]["uid"] != uid


def test_a_replacement_names_just_what_the_new_object_will_differ_in(shop):
    def migration(version):
        wanted = job(image=f"shop:{version}")
        for metadata in (wanted["metadata"], wanted["spec"]["template"]["metadata"]):
            metadata["labels"] = {"app": "migrate", "version": version}
        return wanted

    shop.run(definition=migration("1"))
    shop.edit(job(), {"metadata": {"annotations": {"seen": "yes"}}}, "some-operator")

    preview = shop.converge(definition=migration("latest"), on_immutable="replace")

    assert preview.changes == {
        ("remove", "metadata.annotations.seen"),
        ("update", "metadata.labels.version"),
        ("update", "spec.template.metadata.labels.version"),
        ("update", "spec.template.spec.containers[name=app].image"),
        ("update", "spec.template.spec.containers[name=app].imagePullPolicy"),
    }


def test_a_replaced_pod_loses_a_volume_with_its_defaults_but_not_its_token(shop):
    mounting = pod() | {"spec": pod()["spec"] | {"volumes": [{"name": "v", "configMap": {"name": "c"}}]}}
    shop.run(definition=[obj("v1", "ServiceAccount", "default"), mounting])

    preview = shop.converge(definition=pod(), on_immutable="replace")

    assert preview.changes == {("remove", f"spec.volumes[name=v].configMap.{name}") for name in ("name", "defaultMode")}


def test_a_pod_is_replaced_along_with_the_new_account_that_it_needs(shop):
    shop.run(definition=[obj("v1", "ServiceAccount", "default"), pod()])
    moved = pod() | {"spec": pod()["spec"] | {"serviceAccountName": "runner"}}
    typo = moved | {"spec": moved["spec"] | {"restartPolicy": "Often"}}
    account = obj("v1", "ServiceAccount", "runner")

    assert "restartPolicy" in shop.refused(definition=[typo, account], on_immutable="replace")
    assert shop.converge(definition=[moved, account], on_immutable="replace").actions["Pod once"] == "replace"


def test_a_transition_rule_counts_whatever_its_message(shop):
    frozen = {"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "pick once"}]}
    small = {"type": "integer", "x-kubernetes-validations": [{"rule": "self < 9", "message": "size is immutable"}]}
    shop.run(definition=[crd(shop.group, fields(zone=frozen, size=small)), gadget(shop.group, zone="a")])

    assert "spec.size" in shop.refused(definition=gadget(shop.group, zone="a", size=9), on_immutable="replace")
    preview = shop.converge(definition=gadget(shop.group, zone="b"), on_immutable="replace")
    assert preview.only["note"] == "spec.zone is immutable"


@pytest.mark.parametrize(
    "typo", [relabelled(imagePullPolicy="immutable"), deployment(spec={"template": pod_template("x")})]
)
def test_a_typo_deletes_nothing(shop, typo):
    shop.run(definition=deployment())

    assert "spec.template" in shop.refused(definition=typo, on_immutable="replace")


def test_a_policys_veto_is_not_immutability(shop):
    shop.run(definition=config_map(a="1"))
    with Webhook(lambda r: deny("data: field is immutable", 422) if r["operation"] == "UPDATE" else allow()) as hook:
        configuration = hook.configuration(shop.namespace, namespace=shop.namespace)
        shop.create(configuration)
        eventually(lambda: shop.preview(definition=config_map("probe")) and hook.reviews)

        assert "admission webhook" in shop.refused(definition=config_map(a="2"), on_immutable="replace")
        shop.delete(configuration)


def test_data_needs_the_stronger_word(shop):
    shop.run(definition=volume_claim(storageClassName="slow"))
    wanted = volume_claim(storageClassName="fast")

    assert "spec.storageClassName is immutable" in shop.refused(definition=wanted, on_immutable="replace")
    assert "replace_with_data_loss" in shop.refused(definition=wanted)
    shop.converge(definition=wanted, on_immutable="replace_with_data_loss")


def test_a_replaced_crd_gets_its_resources_back(shop):
    shop.run(definition=[crd(shop.group), gadget(shop.group, size=1)])
    wanted = [crd(shop.group, scope="Cluster"), gadget(shop.group, size=1)]

    preview = shop.converge(definition=wanted, on_immutable="replace_with_data_loss")

    assert list(preview.actions.values()) == ["replace", "create"]


def test_a_replacement_keeps_the_scale_and_a_services_own_port(shop):
    shop.run(definition=deployment())
    shop.edit(deployment(), {"spec": {"replicas": 3}}, "autoscaler", "scale")
    port = shop.run(definition=service(type="NodePort"))["result"]["spec"]["ports"][0]["nodePort"]
    moved = service(type="NodePort", clusterIP="127.96.0.77", ports=[{"port": 80, "nodePort": port}])

    shop.converge(definition=[relabelled(), moved], on_immutable="replace")

    assert shop.get(deployment())["spec"]["replicas"] == 3
    assert shop.get(moved)["spec"]["clusterIP"] == "127.96.0.77"


def test_a_replacement_that_a_finalizer_holds_up_says_what_is_left_to_do(shop):
    shop.run(definition=deployment())
    shop.edit(deployment(), {"metadata": {"finalizers": ["example.com/hold"]}})

    stuck = shop.run(definition=relabelled(), on_immutable="replace", wait_timeout=1, fails=True)

    assert stuck["changed"]
    assert "example.com/hold" in stuck["msg"]
    assert "Deleted but not recreated" in stuck["msg"]
    assert "being deleted" in shop.refused(definition=relabelled())
    shop.converge(definition=obj("apps/v1", "Deployment", "web", {"finalizers": None}), state="patched")
    assert shop.converge(definition=relabelled()).actions == {"Deployment web": "create"}
