"""k8s_scale, k8s_json_patch, k8s_taint, k8s_rollback and k8s_service, and the merge of k8s."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._pods.taints import Tainting
from support.drop_in import Module
from support.nodes import Nodes
from support.playbooks import Playbooks
from support.samples import config_map, deployment, job, obj, secret, service
from support.workshop import eventually

GPU = {"key": "gpu", "value": "yes", "effect": "NoSchedule"}
TEAM = {"key": "team", "effect": "NoExecute"}


def labelled(manifest, **labels):
    return {**manifest, "metadata": {**manifest["metadata"], "labels": labels}}


def container_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


@pytest.fixture
def scale(shop):
    return Module(shop, "k8s_scale", kind="Deployment", namespace=shop.namespace, wait=False)


@pytest.fixture
def node(shop):
    with Nodes(shop.plane, shop.namespace) as nodes:
        yield obj("v1", "Node", nodes.names[0])


def test_scaling_is_planned_reviewed_and_left_alone_by_the_manifest(shop, scale):
    shop.run(definition=deployment())

    assert "scale-down" in scale.refused(name="web", replicas=0, deny=["scale-down"])
    run = scale.converge(name="web", replicas=3)

    assert run.changes == {("update", "spec.replicas")}
    assert (run["result"]["spec"]["replicas"], run["diff"]["before"]["spec"]) == (3, {"replicas": 1})
    assert not shop.run(definition=deployment())["changed"]


def test_scaling_waits_only_if_it_scales(shop, scale, node):
    shop.create(deployment())
    shop.create(deployment("crashing", image="broken"))

    assert scale.run(name="web", replicas=2, wait=True)["result"]["status"]["availableReplicas"] == 2
    assert scale.run(name="crashing", replicas=1, wait=True)["duration"] == 0


def test_scaling_by_labels_returns_each_object_and_obeys_current_replicas(shop, scale):
    for name, replicas, tier in (("a", 1, "worker"), ("b", 2, "worker"), ("c", 1, "web")):
        shop.create(labelled(deployment(name, {"replicas": replicas}), tier=tier))

    run = scale.run(label_selectors=["tier=worker"], current_replicas=1, replicas=5)

    assert [(one["changed"], one["result"]["spec"]["replicas"]) for one in run["results"]] == [(True, 5), (False, 2)]
    assert "current replicas 1 does not match with actual 2" in run.warned
    assert scale.run(label_selectors=["tier=none"], replicas=5)["changed"] is False


def test_a_manifest_only_names_the_job_whose_parallelism_is_set(shop, scale):
    shop.create(job())

    run = scale.converge(definition=job(image="other"), replicas=4, wait=True)

    assert run.changes == {("update", "spec.parallelism")}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"name": ""}, "name is empty"),
        ({"name": None}, "name is empty"),
        ({"label_selectors": []}, "label_selectors is empty"),
        ({"label_selectors": [""]}, "label_selectors is empty"),
        ({"label_selectors": ["app"], "namespace": ""}, "namespace is empty"),
        ({"definition": None}, "definition is empty"),
        ({"name": "wbe"}, "Deployment wbe was not found"),
        ({"kind": "ConfigMap", "name": "settings"}, "has no spec.replicas"),
    ],
)
def test_scaling_never_widens_to_every_object(shop, scale, options, said):
    shop.create(deployment())
    shop.create(config_map())

    assert said in scale.refused(replicas=0, **options)


def test_a_preview_scales_what_it_has_planned_and_defers_what_a_controller_would_make(shop, scale):
    with shop.one_playbook(previewed=True):
        shop.preview(definition=deployment())

        assert scale.preview(name="web", replicas=2).changes == {("update", "spec.replicas")}
        assert scale.preview(name="made-by-an-operator", replicas=2)["deferred"]


def test_json_patch_of_a_secret_is_masked(shop):
    shop.create(secret(password="old-password"))
    patch = Module(shop, "k8s_json_patch", kind="Secret", namespace=shop.namespace, name="login")
    encoded = "bmV3LXBhc3N3b3Jk"

    run = patch.converge(patch=[{"op": "replace", "path": "/data/password", "value": encoded}])

    assert shop.get(secret())["data"] == {"password": encoded}
    assert encoded not in str(run)
    assert "patch[0] at" in (message := patch.refused(patch=[{"op": "replace", "path": "/a/b", "value": 1}]))
    assert "json_patch" not in message
    assert "Secret other: Failed to retrieve" in patch.refused(name="other", patch=[])


def test_taints_come_and_go_beside_others(shop, node):
    shop.edit(node, {"spec": {"taints": [TEAM]}})
    taint = Module(shop, "k8s_taint", name=node["metadata"]["name"])

    assert taint.converge(taints=[GPU])["result"]["spec"]["taints"] == [TEAM, GPU]
    assert taint.converge(taints=[GPU], replace=True)["result"]["spec"]["taints"] == [GPU]
    assert "taints" not in taint.converge(taints=[{"key": "gpu"}], state="absent")["result"]["spec"]
    assert "needs a key and an effect" in taint.refused(taints=[{"key": "gpu"}])
    assert "has not been found" in taint.refused(taints=[GPU], name="nowhere")


def test_an_approved_taint_holds_though_a_cordon_makes_the_cluster_add_its_own(shop, node):
    name = node["metadata"]["name"]
    cordon, taint = Module(shop, "k8s_drain", name=name, state="cordon"), Module(shop, "k8s_taint", name=name)
    with shop.one_playbook(previewed=True):
        approved = [cordon.preview()["plan"]["id"], taint.preview(taints=[GPU])["plan"]["id"]]

    cordon.run(expect_plan=approved)
    eventually(lambda: shop.get(node)["spec"].get("taints"))

    assert taint.run(taints=[GPU], expect_plan=approved)["result"]["spec"]["taints"][0] == GPU


def test_a_taint_that_arrives_after_the_plan_is_kept(shop, node, monkeypatch):
    worked_out, rivals = Tainting.operations, [{"spec": {"taints": [TEAM]}}]

    def then_someone_taints(self, live):
        if rivals:
            shop.edit(node, rivals.pop())
        return worked_out(self, live)

    monkeypatch.setattr(Tainting, "operations", then_someone_taints)
    Module(shop, "k8s_taint").run(name=node["metadata"]["name"], taints=[GPU])

    assert shop.get(node)["spec"]["taints"] == [TEAM, GPU]


def settled(shop, workload):
    return eventually(
        lambda: (
            (live := shop.get(workload))["status"].get("observedGeneration") == live["metadata"]["generation"] and live
        )
    )


@pytest.mark.parametrize("kind", ["Deployment", "DaemonSet"])
def test_rollback_returns_to_the_previous_template(shop, kind):
    def version(number):
        return {**deployment(image=f"shop:{number}"), "kind": kind}

    roll_back = Module(shop, "k8s_rollback", kind=kind, namespace=shop.namespace, name="web")
    for number in (1, 2, 3):
        shop.run(definition=version(number))
        settled(shop, version(number))
        if number == 1:
            assert f"No rollout history found for resource {kind}/web" in roll_back.run().warned
    with shop.one_playbook(previewed=True):
        shop.preview(definition=version(4))
        assert container_of(roll_back.preview()["rollback_info"][0]["resources"])["image"] == "shop:3"

    preview = roll_back.preview()
    run = roll_back.run(expect_plan=[preview["plan"]["id"]])

    assert run.changes == {("update", "spec.template.spec.containers[name=app].image")}
    assert container_of(shop.get(version(2)))["image"] == "shop:2"
    assert run["rollback_info"][0]["method"] == "patch"


def test_service_options_win_over_its_manifest(shop):
    manage = Module(shop, "k8s_service", namespace=shop.namespace, name="web")
    written = service("other", selector={"app": "old", "tier": "front"}, sessionAffinity="ClientIP")

    spec = manage.converge(definition=written, selector={"app": "web", "a.io/b": "c"}, type="NodePort")["result"][
        "spec"
    ]

    assert spec["selector"] == {"app": "web", "tier": "front", "a.io/b": "c"}
    assert (spec["type"], spec["sessionAffinity"]) == ("NodePort", "ClientIP")
    assert [port["port"] for port in manage.converge(ports=[{"port": 81}])["result"]["spec"]["ports"]] == [81]
    assert manage.converge(state="absent").actions == {"Service web": "delete"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"ports": [{"name": "http", "containerPort": 80}]}, {"ports": [{"name": "http", "containerPort": 90}]}),
        (
            {"env": [{"name": "A", "value": "1"}]},
            {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}}]},
        ),
    ],
    ids=["renumbered port", "value moved to a ConfigMap"],
)
def test_lists_are_replaced_where_merging_them_would_be_invalid(shop, before, after):
    k8s = Module(shop, "k8s", namespace=shop.namespace)
    with shop.one_playbook(previewed=True):
        k8s.preview(definition=deployment(**before))
        on_top_of_a_plan = k8s.preview(definition=deployment(**after))
    k8s.run(definition=deployment(**before))

    assert "Nothing was written" in k8s.refused(definition=deployment(**after), merge_type=["strategic-merge"])
    run = k8s.converge(definition=deployment(**after))

    ((field, (item,)),) = after.items()
    (stored,) = container_of(run["result"])[field]
    assert {name: value for name, value in stored.items() if name != "protocol"} == item
    assert len(container_of(on_top_of_a_plan["result"])[field]) == 1
    assert on_top_of_a_plan.changes <= run.changes


def test_k8s_service_points_a_template_to_k8s(shop, tmp_path):
    task = {"name": "service", "kubeplan.core.k8s_service": {"template": "service.j2"}}
    played = Playbooks(shop.plane, tmp_path).play([task], fails=True)
    assert "is only a supported parameter for k8s" in played["service"]["msg"]
