"""Bad days, played through a proxy in front of the real server."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster import client
from support import proxy
from support.samples import config_map, deployment, obj, pod_template, service
from support.webhook import Webhook, allow, deny, patch
from support.workshop import Workshop, eventually, no_writes


def is_write(request):
    return request.is_write


def nth(number, among=lambda _request: True):
    counter = itertools.count()
    return lambda request: among(request) and next(counter) >= number


FAULTS = {
    "429": proxy.answer(429, "slow down", {"Retry-After": "0"}),
    "500": proxy.answer(500),
    "502": proxy.answer(502, "<html>bad gateway</html>"),
    "dropped": proxy.drop(),
    "answer lost": proxy.lose_answer(),
    "answer cut short": proxy.cut_short(),
    "silence": proxy.hang(2),
}
APPEND = [{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "more"}]


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("fault", FAULTS)
def test_each_kind_of_write_happens_once_and_is_reported(shop, gate, fault):
    tasks = [
        {"definition": deployment(args=["a"])},
        {"definition": deployment(args=["b"])},
        {"kind": "Deployment", "name": "web", "state": "patched", "json_patch": APPEND},
        {"kind": "ConfigMap", "generate_name": "x-", "bundle": "shop"},
        {"kind": "ConfigMap", "generate_name": "x-"},
        {"definition": service(), "apply": False},
        {"definition": service(clusterIP="None"), "on_immutable": "replace"},
        {"definition": service(), "state": "absent"},
    ]
    for task in tasks:
        gate.on(is_write, FAULTS[fault])
        assert shop.run(**task, request_timeout=0.5 if fault == "silence" else None)["changed"]

    assert shop.get(deployment())["spec"]["template"]["spec"]["containers"][0]["args"] == ["b", "more"]
    assert sum(c["metadata"]["name"].startswith("x-") for c in shop.info(kind="ConfigMap")["resources"]) == 2
    assert shop.get(service()) is None


def test_retries_are_bounded_and_the_failure_says_what_was_done(shop, gate):
    gate.on(lambda request: request.is_write and "services" in request.path, proxy.answer(503), times=None)
    wanted = [config_map(), service(), deployment()]

    result = shop.run(definition=wanted, fails=True)

    assert sum(request.is_write and "services" in request.path for request in gate.requests) == 6
    assert result["changed"]
    assert [entry["outcome"] for entry in result["plan"]["objects"]] == ["done", "failed", "pending"]
    assert f"Not done: Service {shop.namespace}/web, Deployment {shop.namespace}/web." in result["msg"]
    gate.reset()
    assert len(shop.converge(definition=wanted).actions) == 2


def test_bad_input_that_comes_as_a_500_is_not_retried(shop, gate):
    shop.preview(definition=deployment(nothing=1), fails=True)

    assert sum(request.is_dry_run for request in gate.requests) == 1


@pytest.mark.parametrize("number", range(3), ids=["dry run", "content", "ownership"])
def test_a_concurrent_writer_loses_nothing(shop, gate, number):
    shop.run(definition=config_map(a="1"))
    interfere = proxy.before(lambda: shop.edit(config_map(), {"data": {"theirs": "x"}}, "operator"))
    gate.on(nth(number, lambda request: request.method == "PATCH"), interfere)

    assert shop.run(definition=config_map(a="2")).changes == {("update", "data.a")}

    assert shop.get(config_map())["data"] == {"a": "2", "theirs": "x"}
    with no_writes(shop.plane):
        shop.run(definition=config_map(a="2"))


def test_an_object_that_appears_or_goes_meanwhile_is_planned_again(shop, gate):
    gate.on(is_write, proxy.before(lambda: shop.create(config_map(theirs="x"))))
    assert shop.run(definition=config_map(a="1")).actions == {"ConfigMap settings": "update"}
    assert shop.get(config_map())["data"] == {"a": "1", "theirs": "x"}

    gate.on(is_write, proxy.before(lambda: shop.delete(config_map())))
    assert shop.run(definition=config_map(a="2")).actions == {"ConfigMap settings": "create"}


def test_a_namesake_that_appears_meanwhile_is_not_deleted(shop, gate):
    shop.run(definition=config_map(a="1"))
    gate.on(is_write, proxy.before(lambda: (shop.delete(config_map()), shop.create(config_map(a="new")))))

    shop.run(definition=config_map(), state="absent")

    assert shop.get(config_map())["data"] == {"a": "new"}


def test_an_approved_plan_survives_a_controller_and_stops_at_a_hotfix(shop, gate):
    shop.run(definition=config_map(a="1"))
    approved = {
        "definition": config_map(a="2"),
        "expect_plan": [shop.preview(definition=config_map(a="2"))["plan"]["id"]],
    }

    shop.edit(config_map(), {"data": {"b": "hotfix"}})
    assert "- data.b: hotfix  (set by kubectl-edit)" in shop.refused(**approved)
    shop.edit(config_map(), {"data": {"b": None}})
    gate.on(is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"a": "late hotfix"}})))
    assert 'late hotfix -> "2"' in shop.run(**approved, fails=True)["msg"]
    assert shop.get(config_map())["data"] == {"a": "late hotfix"}

    shop.edit(config_map(), {"data": {"a": "1"}})
    gate.on(is_write, proxy.before(lambda: shop.edit(config_map(), {"data": {"seen": "yes"}}, "operator")))
    assert shop.run(**approved)["changed"]
    assert not shop.run(definition=config_map(a="2"), expect_plan=[])["changed"]


@pytest.mark.usefixtures("_brief_locks")
def test_a_run_that_dies_between_any_two_writes_loses_no_ownership_or_membership(shop, gate):
    for cut in itertools.count():

        def named(name, cut=cut, **data):
            return config_map(f"{name}-{cut}", **data)

        options = {"bundle": f"b{cut}", "prune": True, "adopt": True, "concurrency": 1}
        shop.create(named("adopted", a="1"))
        shop.run(definition=[named("changed", a="1"), named("pruned")], **options)
        upgrade = [named("changed", a="2", b="2"), named("adopted", a="1", b="2"), service(f"new-{cut}")]
        # A refusal that is never retried stands in for the kill: nothing after it reaches the server.
        gate.on(nth(cut, is_write), proxy.answer(418), times=None)
        finished = not shop.run(definition=upgrade, fails=None, **options).get("failed")
        gate.reset()

        shop.converge(definition=[named("changed", a="2"), named("adopted", a="1")], **options)

        assert [shop.get(named(name))["data"] for name in ("changed", "adopted")] == [{"a": "2"}, {"a": "1"}]
        assert (shop.get(named("pruned")), shop.get(service(f"new-{cut}"))) == (None, None)
        if finished:
            break
    assert cut >= 7


@pytest.mark.usefixtures("_either_way")
def test_a_run_outlasts_a_restart_of_the_api_server(empty_plane):
    shop = Workshop(empty_plane)
    wanted = [config_map(f"c{n}") for n in range(200)]
    first = f"/api/v1/namespaces/{shop.namespace}/configmaps/c0"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(shop.run, definition=wanted, concurrency=1)
        eventually(lambda: empty_plane.request("GET", first)[0] == 200)
        assert not running.done()
        empty_plane.restart_apiserver()

    assert len(running.result().actions) == 200
    assert not shop.run(definition=wanted)["changed"]


@pytest.mark.usefixtures("_either_way")
def test_a_token_that_expires_in_mid_run_is_renewed(shop, gate, tmp_path):
    token = tmp_path / "token"
    token.write_text("editor-token")
    shop.grant("editor", ["*"])
    config = json.loads(gate.kubeconfig().read_text())
    config["users"][0]["user"] = {"tokenFile": str(token)}
    gate.on(nth(0, is_write), proxy.before(lambda: token.write_text("admin-token")))
    gate.on(lambda request: request.is_write and "editor" in request.headers["Authorization"], proxy.answer(401), None)

    assert len(shop.run(definition=[config_map(), service()], kubeconfig=config).actions) == 2


def test_a_dead_aggregated_api_stops_nothing_else(empty_plane):
    shop = Workshop(empty_plane)
    shop.create(service(ports=[{"port": 443}]))
    spec = {"group": shop.group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    backend = {"service": {"namespace": shop.namespace, "name": "web"}}
    shop.create(obj("apiregistration.k8s.io/v1", "APIService", f"v1.{shop.group}", spec=spec | backend))
    gone = {"api_version": f"{shop.group}/v1", "kind": "Gauge", "name": "a", "state": "absent"}

    eventually(lambda: "unavailable" in shop.run(**gone, fails=None).get("msg", ""))
    assert shop.converge(definition=config_map(), bundle="shop", prune=True)["changed"]


@contextmanager
def registered(shop, decide, operations=("*",), **how):
    with Webhook(decide) as hook:
        configuration = hook.configuration(shop.namespace, namespace=shop.namespace, **how)
        configuration["webhooks"][0]["rules"][0]["operations"] = list(operations)
        shop.create(configuration)
        eventually(lambda: shop.run(definition=config_map("probe"), check=True, fails=None) and hook.reviews)
        yield configuration
        shop.delete(configuration)


def test_a_mutating_webhooks_additions_are_no_drift(shop):
    stamps = itertools.count()

    def stamp(request):
        if request["kind"]["kind"] != "Deployment":
            return allow()
        container = "/spec/template/spec/containers/0"
        image = request["object"]["spec"]["template"]["spec"]["containers"][0]["image"]
        changes = {
            "/metadata/labels": {"stamp": str(next(stamps))},
            f"{container}/image": f"mirror/{image.split('/')[-1]}",
        }
        return patch([{"op": "add", "path": path, "value": value} for path, value in changes.items()])

    with registered(shop, stamp, resources=["configmaps", "deployments"], mutating=True):
        shop.converge(definition=deployment())
        preview = shop.converge(definition=deployment(image="shop:2"))

    assert "mirror/shop:1 -> mirror/shop:2" in preview.text


def test_what_a_webhook_rewrites_only_in_new_objects_is_no_drift(shop):
    def rewrite(request):
        if request["kind"]["kind"] != "Pod":
            return allow()
        image = request["object"]["spec"]["containers"][0]["image"]
        changes = {"/spec/containers/0/image": f"mirror/{image}", "/spec/containers/0/args/-": "--traced"}
        return patch([{"op": "add", "path": path, "value": value} for path, value in changes.items()])

    account = obj("v1", "ServiceAccount", "runner")
    pod = obj("v1", "Pod", "once", spec=pod_template("x", {"serviceAccountName": "runner"}, args=["a"])["spec"])
    with registered(shop, rewrite, operations=["CREATE"], resources=["configmaps", "pods"], mutating=True):
        shop.converge(definition=[account, pod])
        pod["metadata"]["labels"] = {"a": "b"}

        assert shop.converge(definition=pod).changes == {("add", "metadata.labels.a")}
        pod["spec"]["containers"][0]["image"] = "shop:2"
        assert shop.preview(definition=pod).changes == {("update", "spec.containers[name=app].image")}


def test_an_object_that_changes_just_before_its_deletion_is_looked_at_again(shop, gate):
    shop.run(definition=[config_map("kept"), config_map("moving"), service()], bundle="shop")
    moved = {"metadata": {"labels": {"applyset.kubernetes.io/part-of": "another"}}}
    gate.on(is_write, proxy.before(lambda: shop.edit(config_map("moving"), moved, "other")))
    assert not shop.run(definition=[config_map("kept"), service()], bundle="shop", prune=True)["changed"]
    assert shop.get(config_map("moving"))

    headless = {"definition": service(clusterIP="None"), "on_immutable": "replace"}
    approved = shop.preview(**headless)["plan"]["id"]
    gate.on(is_write, proxy.before(lambda: shop.edit(service(), {"spec": {"selector": {"hot": "fix"}}})))
    assert "expect_plan no longer holds" in shop.run(**headless, expect_plan=approved, fails=True)["msg"]
    assert shop.get(service())["spec"]["selector"] == {"hot": "fix"}


def test_a_webhook_that_refuses_dry_runs_gives_a_local_plan(shop):
    with registered(shop, lambda request: deny("dry run is not supported", 400) if request["dryRun"] else allow()):
        plans = [shop.converge(definition=config_map(a=value)).only for value in "12"]

    assert [(entry["action"], entry["verified"]) for entry in plans] == [("create", "schema"), ("update", "schema")]


def test_a_webhook_that_is_down_is_named_before_any_write(shop):
    with registered(shop, lambda _request: allow()) as configuration:
        shop.edit(configuration, [{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": ""}])
        url = f"{shop.url(config_map()).rpartition('/')[0]}?dryRun=All"
        eventually(lambda: shop.plane.request("POST", url, config_map())[0] == 500)

        with no_writes(shop.plane):
            message = shop.run(definition=[service(), config_map()], fails=True)["msg"]

    assert f'failed calling webhook "{shop.namespace}.example.com"' in message


def test_the_servers_warnings_reach_the_user(shop):
    shop.edit(
        obj("v1", "Namespace", shop.namespace),
        {"metadata": {"labels": {"pod-security.kubernetes.io/warn": "baseline"}}},
    )
    wanted = deployment(spec={"template": pod_template("web", {"hostPID": True})})

    warned = eventually(lambda: shop.preview(definition=wanted).warned)

    assert f"Deployment {shop.namespace}/web: would violate PodSecurity" in warned


def test_a_paged_list_whose_snapshot_expires_starts_again(shop, gate, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    shop.run(definition=[config_map(f"c{n}") for n in range(6)], bundle="shop")
    gate.on(lambda request: "continue" in request.query, proxy.answer(410))

    assert len(shop.run(definition=config_map("c0"), bundle="shop", prune=True).actions) == 5
