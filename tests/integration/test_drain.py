"""k8s_drain, with real disruption budgets and stand-in nodes."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._tasks import drain as drain_task
from support.drop_in import Module
from support.nodes import Nodes
from support.samples import RBAC, deployment, obj, pod_template
from support.workshop import eventually

SCRATCH = {"volumes": [{"name": "scratch", "emptyDir": {}}]}


@pytest.fixture
def nodes(shop):
    with Nodes(shop.plane, shop.namespace, count=2) as running:
        eventually(lambda: shop.get(obj("v1", "ServiceAccount", "default")))
        yield running


@pytest.fixture
def drain(shop, nodes):
    return Module(shop, "k8s_drain", name=nodes.names[0])


def loner(name="loner", metadata=None, **spec):
    return obj("v1", "Pod", name, metadata, spec=pod_template(name, spec)["spec"])


def budget(name="guard", app="web", **limit):
    return obj("policy/v1", "PodDisruptionBudget", name, spec={"selector": {"matchLabels": {"app": app}}, **limit})


def guarded(shop, replicas, **limit):
    shop.create(deployment(spec={"replicas": replicas}))
    shop.create(budget(**limit))
    eventually(lambda: shop.get(budget())["status"].get("currentHealthy") == replicas)


def is_cordoned(shop, nodes):
    return shop.get(obj("v1", "Node", nodes.names[0]))["spec"].get("unschedulable", False)


def test_a_drain_goes_at_the_pace_of_the_budget(shop, nodes, drain):
    guarded(shop, 3, minAvailable=2)
    nodes.start_seconds = 0.7

    run = drain.converge(delete_options={"wait_timeout": 60, "wait_sleep": 1})

    assert [risk["rule"] for risk in run["plan"]["risks"]] == ["evict"] * 3
    assert run["result"] == f"node {nodes.names[0]} marked unschedulable. 3 Pod(s) deleted from node."
    assert {pod["spec"]["nodeName"] for pod in nodes.running(3)} == {nodes.names[1]}
    assert any("waits: The disruption budget guard needs 2 healthy pods" in line for line in shop.progress)
    assert any("is evicted (3 of 3)" in line for line in shop.progress)
    assert drain.converge(state="uncordon").changes == {("remove", "spec.unschedulable")}


def test_every_obstacle_is_named_before_the_cordon(shop, nodes, drain):
    guarded(shop, 1, minAvailable="50%")
    shop.create(deployment("cache", pod=SCRATCH))
    shop.create(deployment("twice"))
    shop.create({**deployment("agent"), "kind": "DaemonSet"})
    shop.create(loner())
    shop.create(loner("kept", {"annotations": {"kubeplan.core/hold": "debugging"}}))
    for name in ("left", "right"):
        shop.create(budget(name, "twice", maxUnavailable=1))
    eventually(lambda: (shop.get({**deployment("agent"), "kind": "DaemonSet"})["status"]["numberReady"]) == 2)
    nodes.running(7)

    lines = drain.refused().splitlines()

    for culprit, remedy in {
        "/web-": "guard (minAvailable: 50%) allows no eviction",
        "/cache-": "delete_emptydir_data",
        "/twice-": "more than one budget",
        "/agent-": "ignore_daemonsets",
        "/loner": "delete_options.force",
        "/kept": "on hold",
    }.items():
        assert any(culprit in line and remedy in line for line in lines), lines


def test_what_the_options_allow_is_evicted_with_its_cost_named(shop, nodes, drain):
    guarded(shop, 1, maxUnavailable=0)
    shop.create(loner(**SCRATCH))
    shop.create(loner("spared", {"labels": {"stay": "yes"}}))
    nodes.running(3)
    allowed = {"force": True, "delete_emptydir_data": True, "disable_eviction": True, "wait_timeout": 0}

    assert "deny refuses 2 risks" in drain.refused(delete_options=allowed, pod_selectors=["!stay"], deny=["evict"])
    run = drain.converge(delete_options=allowed, pod_selectors=["!stay"])

    notes = {entry["name"]: entry.get("note") for entry in run["plan"]["objects"]}
    assert notes["loner"].endswith("nothing recreates it; its emptyDir data is lost")
    assert shop.get(loner()) is None
    assert "deletionTimestamp" not in shop.get(loner("spared"))["metadata"]


def test_a_drain_that_ran_out_of_time_is_finished_by_the_next(shop, nodes, drain):
    guarded(shop, 2, maxUnavailable=1)
    nodes.start_seconds = nodes.stop_seconds = 600

    first = drain.run(delete_options={"wait_timeout": 1}, fails=True)
    assert first["changed"]
    assert is_cordoned(shop, nodes)
    assert "budget guard needs 1 healthy" in first["msg"]
    assert "raise delete_options.wait_timeout" in first["msg"]

    nodes.start_seconds = 0
    eventually(lambda: shop.get(budget())["status"]["disruptionsAllowed"])
    second = drain.run(delete_options={"wait_timeout": 1})
    assert list(second.actions.values()) == ["evict"]
    assert second.warned.count(f"{shop.namespace}/web-") == 2

    nodes.stop_seconds = 0
    third = drain.run(delete_options={"wait_timeout": 60})
    assert (third["changed"], third.warned) == (False, "")


def test_a_preview_counts_the_replicas_that_an_earlier_task_adds(shop, drain):
    guarded(shop, 1, minAvailable=1)
    assert "allows no eviction" in drain.refused()

    with shop.one_playbook(previewed=True):
        Module(shop, "k8s_scale").preview(kind="Deployment", namespace=shop.namespace, name="web", replicas=2)
        assert "evict" in drain.preview().actions.values()
        assert not drain.preview()["changed"]


def test_a_pod_that_slips_in_before_the_cordon_fails_the_task(shop, nodes, drain, monkeypatch):
    planned = drain_task.plan_evictions

    def then_one_arrives(*arguments):
        shop.create(deployment())
        nodes.running(1)
        return planned(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(drain_task, "plan_evictions", then_one_arrives)
        assert "came to the node after the plan was made" in drain.run(fails=True)["msg"]
    assert list(drain.run().actions.values()) == ["evict"]


def test_a_pod_that_is_pinned_to_the_node_comes_back_with_a_warning(shop, nodes, drain):
    shop.create(deployment(pod={"nodeName": nodes.names[0]}))
    nodes.running(1)
    # The second eviction has to wait, which gives the first Pod's successor the time to come.
    shop.create(deployment("slow", {"replicas": 2}))
    shop.create(budget(app="slow", minAvailable=1))
    eventually(lambda: shop.get(budget())["status"].get("currentHealthy") == 2)

    assert "Despite the cordon" in drain.run(delete_options={"wait_sleep": 1}).warned


def test_an_account_that_may_not_evict_does_not_cordon(shop, nodes, drain):
    shop.create(deployment())
    nodes.running(1)
    rules = [{"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["get", "list", "patch"]}]
    user, role = f"{shop.namespace}-operator", {"kind": "ClusterRole", "name": shop.namespace}
    shop.create(obj(RBAC, "ClusterRole", shop.namespace, rules=rules))
    shop.create(
        obj(RBAC, "ClusterRoleBinding", shop.namespace, roleRef=role, subjects=[{"kind": "User", "name": user}])
    )
    review = {"spec": {"user": user, "resourceAttributes": {"verb": "list", "resource": "pods"}}}
    url = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    eventually(lambda: shop.plane.request("POST", url, review)[1]["status"]["allowed"])

    assert "may not list PodDisruptionBudgets" in drain.preview(impersonate_user=user).warned
    assert "create on pods/eviction" in drain.run(impersonate_user=user, fails=True)["msg"]
    assert not is_cordoned(shop, nodes)
    assert "Node nowhere not found" in drain.refused(name="nowhere")
