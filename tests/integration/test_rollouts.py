"""Waves, rollback, restarts and letting go."""

import itertools
import json

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._core.values import without
from support import proxy
from support.kubelet import kubelet
from support.playbooks import doc_examples
from support.samples import config_map, crd, deployment, gadget, job, obj, secret, service, volume_claim
from support.workshop import no_writes

PRUNING = {"bundle": "shop", "prune": True}
ROLLING_BACK = {"on_failure": "rollback", **PRUNING}
RESTARTING = {"restart_on_change": True}


def in_wave(wave, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"annotations": {"kubeplan.core/wave": str(wave)}}}


def migration(image):
    step = in_wave(-1, job(image=image))
    step["spec"]["backoffLimit"] = 0
    return step


def template(shop, name="web"):
    return shop.get(deployment(name))["spec"]["template"]


def image(shop):
    return template(shop)["spec"]["containers"][0]["image"]


def fail_at(gate, fragment, meanwhile=lambda: None):
    """The first write to such a path is refused."""
    refuse = proxy.answer(403)
    gate.on(lambda r: r.is_write and fragment in r.path, lambda exchange: (meanwhile(), refuse(exchange)))


def test_a_failed_migration_holds_back_the_later_waves_and_runs_again(shop):
    broken = [deployment(image="shop:2"), migration("broken:2")]
    with kubelet(shop):
        preview = shop.converge(definition=[deployment(), migration("migrate:1")])
        assert [(entry["kind"], entry["wave"]) for entry in preview["plan"]["objects"]] == [
            ("Job", -1),
            ("Deployment", 0),
        ]

        failed = shop.run(definition=broken, continue_on_error=True, fails=True)

        assert failed["msg"].startswith("Wave -1: ")
        assert image(shop) == "shop:1"
        assert "its last run failed" in shop.preview(definition=broken).text
        shop.converge(definition=[deployment(image="shop:2"), migration("migrate:2")])
    assert image(shop) == "shop:2"


def test_progress_names_the_wave_and_what_it_waits_for(shop):
    shop.run(definition=[migration("migrate:1"), config_map()], wait_timeout=2, fails=True)

    assert shop.progress[0].startswith(f"Wave -1: Waiting for Job {shop.namespace}/migrate")
    assert shop.get(config_map()) is None


def test_bad_waves_are_refused_before_any_write(shop):
    late = in_wave(1, obj("v1", "Namespace", f"{shop.namespace}-late"))
    inside = obj("v1", "ConfigMap", "a", {"namespace": late["metadata"]["name"]})

    for wave in ("first", "1.5", ""):
        assert "must be an integer" in shop.refused(definition=[service(), in_wave(wave, config_map())])
    assert "which is in wave 1" in shop.refused(definition=[late, inside])
    assert "which is in wave 1" in shop.refused(definition=[in_wave(1, crd(shop.group)), gadget(shop.group)])


def test_a_rollout_that_does_not_come_up_is_rolled_back(shop):
    good = [deployment(), config_map(a="1"), secret(password="first-value"), config_map("old"), service()]
    changed = [
        deployment(image="broken:2"),
        config_map(b="2"),
        secret(password="second-value"),
        service(clusterIP="None"),
    ]
    options = {"wait": True, "on_immutable": "replace", **ROLLING_BACK}
    with kubelet(shop):
        shop.run(definition=good, **options)
        bad = [*changed, config_map("new"), volume_claim()]
        failed = shop.run(definition=bad, **options, wait_timeout=3, fails=True)

        assert failed["rolled_back"], failed["msg"]
        assert "broken:2 -> shop:1" in failed["msg"]
        assert f"PersistentVolumeClaim {shop.namespace}/data is kept" in failed["msg"]
        assert "-value" not in json.dumps(failed)
        assert {entry["outcome"] for entry in failed["rollback"]["objects"]} == {"done"}
        assert shop.get(config_map("new")) is None
        with no_writes(shop.plane):
            shop.run(definition=good, **options)


def test_a_rollback_spares_what_others_changed_and_gives_back_what_they_held(shop, gate):
    shop.run(definition=config_map(a="1", b="1"), **PRUNING)
    shop.edit(config_map(), {"data": {"drift": "x"}})

    def hotfix():
        shop.edit(config_map(), {"data": {"a": "hotfix"}})
        shop.edit(config_map("new"), {"data": {"a": "hotfix"}})

    fail_at(gate, "services", hotfix)
    failed = shop.run(definition=[config_map(a="2", b="2"), config_map("new"), service()], **ROLLING_BACK, fails=True)

    assert shop.get(config_map())["data"] == {"a": "hotfix", "b": "1", "drift": "x"}
    assert shop.get(config_map("new"))
    assert "someone else has changed data.a since" in failed["msg"]
    assert "- data.drift: x  (set by kubectl-edit)" in shop.preview(definition=config_map(a="1", b="1")).text


def test_a_rollback_that_fails_says_what_stands(shop, gate):
    shop.run(definition=[config_map(a="1"), secret(a="1")], **PRUNING)
    fail_at(gate, "services", lambda: fail_at(gate, "secrets"))

    failed = shop.run(definition=[config_map(a="2"), secret(a="2"), service()], **ROLLING_BACK, fails=True)

    assert failed["rolled_back"] is False
    assert f"Put back: ConfigMap {shop.namespace}/settings." in failed["msg"]
    assert f"Not put back: Secret {shop.namespace}/login." in failed["msg"]


def test_a_rollback_runs_no_migration_again(shop, gate):
    with kubelet(shop):
        shop.run(definition=migration("migrate:1"), **PRUNING)
        failed = shop.run(definition=[migration("broken:2"), service()], **ROLLING_BACK, fails=True)

    assert "runs no Job again" in failed["msg"]
    assert "broken:2" in json.dumps(shop.get(job())["spec"])


def test_a_failure_at_any_write_is_rolled_back_to_where_the_task_began(shop, gate):
    before = [config_map("changed", a="1"), config_map("pruned", a="1"), secret(a="1"), service()]
    after = [config_map("changed", b="2"), config_map("new"), service(clusterIP="None")]
    options = {"on_immutable": "replace", "concurrency": 1, **ROLLING_BACK}
    shop.run(definition=before, **options)
    for cut in itertools.count():
        writes = itertools.count()
        gate.reset()
        gate.on(
            lambda r, n=writes, cut=cut: r.is_write and "kubeplan-" not in r.path and next(n) == cut, proxy.answer(418)
        )
        result = shop.run(definition=after, **options, fails=None)
        gate.reset()
        if result.get("failed"):
            assert result["rolled_back"], result["msg"]
            assert not shop.preview(definition=before, **options)["changed"], result["msg"]
        elif "could not be recorded" not in result.warned:
            break
        shop.run(definition=before, **options)
    assert cut >= 7


USES = {
    "env": {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}}]},
    "env-from": {"envFrom": [{"secretRef": {"name": "settings"}}]},
    "volume": {"pod": {"volumes": [{"name": "v", "secret": {"secretName": "settings"}}]}},
    "projected": {"pod": {"volumes": [{"name": "v", "projected": {"sources": [{"configMap": {"name": "settings"}}]}}]}},
    "other": {},
}


def application(plain, hidden):
    workloads = [deployment(name, {"replicas": 0}, **use) for name, use in USES.items()]
    return [*workloads, config_map(a=plain), secret("settings", a=hidden)]


def test_new_configuration_restarts_just_its_users(shop):
    shop.run(definition=application("1", "1"))
    with no_writes(shop.plane):
        shop.run(definition=application("1", "1"), **RESTARTING)

    plain = shop.converge(definition=application("2", "1"), **RESTARTING)
    hidden = shop.converge(definition=application("2", "2"), **RESTARTING)

    assert set(plain.actions) == {"ConfigMap settings", "Deployment env", "Deployment projected"}
    assert set(hidden.actions) == {"Secret settings", "Deployment env-from", "Deployment volume"}
    assert "restarts Pods for the new content of ConfigMap settings" in plain.text
    assert template(shop, "volume")["metadata"]["annotations"] == {"kubeplan.core/runs-with": "Secret/settings=1"}
    with no_writes(shop.plane):
        shop.run(definition=application("2", "2"))
    shop.delete(config_map())
    assert shop.converge(definition=application("2", "2"), **RESTARTING).actions.keys() == plain.actions.keys()


def test_a_restart_that_a_run_did_not_get_to_is_made_by_the_next(shop, gate):
    shop.run(definition=application("1", "1"), **RESTARTING)
    gate.on(lambda request: request.is_write and "deployments" in request.path, proxy.answer(418), times=None)
    shop.run(definition=application("2", "1"), **RESTARTING, fails=True)
    gate.reset()

    assert set(shop.converge(definition=application("2", "1"), **RESTARTING).actions) == {
        "Deployment env",
        "Deployment projected",
    }


@pytest.mark.parametrize(
    "which", [{"definition": in_wave(1, service())}, {"kind": "svc", "name": "web"}, {"bundle": "shop"}]
)
def test_a_released_object_stays_as_it_runs_and_bears_no_trace_of_us(shop, which):
    shop.run(definition=[in_wave(1, service()), config_map()], **PRUNING)
    before = shop.get(service())

    assert shop.converge(**which, state="released").actions["Service web"] == "update"
    shop.run(definition=config_map(), **PRUNING)

    after = shop.get(service())
    assert (after["spec"], after["metadata"]["uid"]) == (before["spec"], before["metadata"]["uid"])
    assert "kubeplan" not in json.dumps(after)
    assert "applyset" not in json.dumps(after)


def test_the_manuals_walkthrough(shop):
    step, (task,) = map(yaml.safe_load, doc_examples("production.md", "yaml"))
    options = without(task["kubeplan.core.k8s_managed"], "src", "namespace")

    def release(version, colour):
        web = deployment(image=f"shop:{version}", envFrom=[{"configMapRef": {"name": "settings"}}])
        return [json.loads(json.dumps(step).replace("shop:2", f"shop:{version}")), config_map(colour=colour), web]

    with kubelet(shop):
        shop.run(definition=[*release(1, "green"), config_map("legacy")], **options)
    preview = shop.preview(definition=release(2, "blue"), **options)

    assert doc_examples("production.md", "text")[0] in preview.text.replace(f"{shop.namespace}/", "shop/")


def test_a_failure_in_the_last_wave_is_not_tolerated_either(shop, gate):
    fail_at(gate, "services")

    shop.run(definition=[config_map(), in_wave(1, service())], continue_on_error=True, fails=True)


def test_a_rollback_that_cannot_be_planned_is_no_rollback(shop, gate):
    shop.run(definition=config_map(a="1"))
    fail_at(gate, "services", lambda: gate.on(lambda _request: True, proxy.answer(418), times=None))

    failed = shop.run(definition=[config_map(a="2"), service()], on_failure="rollback", fails=True)

    assert failed["rolled_back"] is False
    assert f"Not put back: ConfigMap {shop.namespace}/settings." in failed["msg"]


def test_a_write_that_was_refused_is_not_taken_back_from_whoever_made_the_same(shop, gate):
    shop.run(definition=config_map(a="1"))
    fail_at(gate, "configmaps", lambda: shop.edit(config_map(), {"data": {"a": "2"}}))

    failed = shop.run(definition=config_map(a="2"), on_failure="rollback", fails=True)

    assert (shop.get(config_map())["data"], "had changed nothing" in failed["msg"]) == ({"a": "2"}, True)


def lose_answer_and_refuse(gate, requests):
    def lose(exchange):
        gate.on(lambda _request: True, proxy.answer(418), times=requests)
        proxy.lose_answer()(exchange)

    gate.on(lambda request: request.is_write, lose)


@pytest.mark.parametrize("change", [{"definition": config_map(a="2")}, {"definition": config_map(), "state": "absent"}])
def test_a_write_that_fails_after_a_lost_answer_is_read_back_or_else_is_in_doubt(shop, gate, change):
    def attempt(refusals, **options):
        shop.run(definition=config_map(a="1"))
        lose_answer_and_refuse(gate, refusals)
        return shop.run(**change, **options)

    assert attempt(1)["changed"]
    in_doubt = attempt(2, fails=True)
    assert (in_doubt["changed"], f"Perhaps done: ConfigMap {shop.namespace}/settings." in in_doubt["msg"]) == (
        True,
        True,
    )
    assert attempt(2, on_failure="rollback", fails=True)["rolled_back"]
    assert shop.get(config_map())["data"] == {"a": "1"}


@pytest.mark.parametrize(
    ("manager", "patch", "stays"),
    [
        ("kubectl-edit", {"data": {"a": None}}, True),
        ("some-script", {"data": {"a": "theirs"}}, True),
        ("kubeplan", {"metadata": {"labels": {"another": "run"}}}, True),
        ("some-script", {"metadata": {"annotations": {"seen": "yes"}}}, False),
        ("some-controller", {"data": {"a": "rotated"}}, False),
    ],
)
def test_a_rollback_deletes_no_new_object_that_someone_has_taken_up(shop, gate, manager, patch, stays):
    fail_at(gate, "services", lambda: shop.edit(config_map(), patch, manager))

    failed = shop.run(definition=[config_map(a="1", b="1"), service()], on_failure="rollback", fails=True)

    assert (bool(shop.get(config_map())), "someone else has changed" in failed["msg"]) == (stays, stays)


def test_a_rollback_leaves_the_namesake_of_what_was_deleted(shop, gate):
    shop.create(service())
    shop.create(config_map())
    theirs = []
    swap = proxy.before(lambda: (shop.delete(service()), theirs.append(shop.create(service(), "another-tool"))))
    gate.on(lambda request: request.is_write, swap)
    fail_at(gate, "configmaps")

    shop.run(definition=[service(), config_map()], state="absent", on_failure="rollback", fails=True)

    assert shop.get(service()) == theirs[0]


def test_a_rollback_names_what_it_finds_changed_at_the_last_moment(shop, gate):
    shop.run(definition=config_map(a="1"))
    hotfix = proxy.before(lambda: shop.edit(config_map(), {"data": {"a": "hotfix"}}))
    fail_at(gate, "services", lambda: gate.on(lambda request: request.is_write, hotfix))

    failed = shop.run(definition=[config_map(a="2"), service()], on_failure="rollback", fails=True)

    assert "someone else has changed data.a since" in failed["msg"]


def test_a_rollback_deletes_no_replacement_unless_the_old_object_can_be_made_again(shop, gate):
    def frozen(value):
        return config_map(a=value) | {"immutable": True}

    shop.run(definition=frozen("1"))
    creates = lambda request: request.method in ("POST", "PATCH")  # noqa: E731
    fail_at(gate, "services", lambda: gate.on(creates, proxy.answer(403), times=None))

    failed = shop.run(definition=[frozen("2"), service()], on_immutable="replace", on_failure="rollback", fails=True)

    assert (shop.get(config_map())["data"], failed["rolled_back"]) == ({"a": "2"}, False)


def test_a_rollback_names_the_claims_that_went_with_what_it_puts_back(shop, gate):
    owner = shop.create(service())
    reference = {"apiVersion": "v1", "kind": "Service", "name": "web", "uid": owner["metadata"]["uid"]}
    shop.create(volume_claim() | {"metadata": {"name": "data", "ownerReferences": [reference]}})
    shop.create(config_map())
    fail_at(gate, "configmaps")

    failed = shop.run(definition=[service(), config_map()], state="absent", on_failure="rollback", fails=True)

    assert f"PersistentVolumeClaim {shop.namespace}/data went with it" in failed["msg"]


@pytest.mark.parametrize("obstacle", ["a hotfix", "a refusal"])
def test_a_workload_that_is_not_put_back_keeps_its_new_configuration(shop, gate, obstacle):
    def release(name, prefix=""):
        return [
            config_map(name),
            deployment(spec={"replicas": 0}, envFrom=[{"configMapRef": {"name": name}, "prefix": prefix}]),
        ]

    def obstruct():
        if obstacle == "a hotfix":
            shop.edit(deployment(), {"spec": release("v2", "FIX")[1]["spec"]})
        else:
            fail_at(gate, "deployments")

    shop.run(definition=release("v1"))
    fail_at(gate, "services", obstruct)

    failed = shop.run(definition=[*release("v2"), in_wave(1, service())], on_failure="rollback", fails=True)

    assert shop.get(config_map("v2"))
    assert f"ConfigMap {shop.namespace}/v2" in failed["msg"]


@pytest.mark.parametrize("successor", [[], [service(clusterIP="None")]], ids=["pruned", "replaced"])
def test_a_service_that_is_put_back_has_its_address_and_node_port(shop, gate, successor):
    shop.run(definition=[service(type="NodePort"), config_map("old")], **PRUNING)
    before = shop.get(service())["spec"]
    fail_at(gate, "configmaps/old")

    shop.run(definition=[config_map(), *successor], on_immutable="replace", **ROLLING_BACK, fails=True)

    assert shop.get(service())["spec"] == before


def test_a_workload_is_not_restarted_ahead_of_its_new_configuration(shop):
    def backwards(value):
        return [deployment("env", {"replicas": 0}, **USES["env"]), in_wave(1, config_map(a=value))]

    shop.run(definition=backwards("1"), **RESTARTING)

    assert "is in wave 1" in shop.refused(definition=backwards("2"), **RESTARTING)


def test_a_release_whose_answer_is_lost_is_a_change(shop, gate):
    shop.run(definition=service())
    gate.on(lambda request: request.is_write, proxy.lose_answer())

    assert shop.run(definition=service(), state="released")["changed"]


def test_releasing_by_selector_picks_only_the_bundles_members(shop):
    shop.run(definition=config_map("alone"))
    shop.run(definition=config_map("member"), bundle="shop")

    preview = shop.converge(kind="ConfigMap", delete_all=True, bundle="shop", state="released")

    assert preview.actions == {"ConfigMap member": "update"}
