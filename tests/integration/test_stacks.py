"""A stack: one plan for many units, their order, objects that move, and what a failure leaves."""

import json
import threading

import pytest
import yaml

from support import proxy
from support.charts import hook
from support.kubelet import kubelet
from support.samples import config_map, crd, deployment, gadget, obj, secret, service, volume_claim
from support.stacks import Stack, outcomes, unit_actions, unit_needs
from support.workshop import no_writes


@pytest.fixture
def stack(shop, tmp_path):
    return Stack(shop, tmp_path)


def namespace(name):
    return obj("v1", "Namespace", name)


def in_namespace(manifest, name):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": name}}


def stuck(stack, **options):
    return stack.manifests(deployment("stuck", image="broken"), **{"wait": True, "wait_timeout": 1, **options})


def test_units_share_a_plan_and_stay_a_release_and_a_bundle(shop, stack):
    units = {"shop": stack.chart("shop", service()), "extras": stack.manifests(config_map(a="1"), needs=["shop"])}

    plan = stack.converge(units)["plan"]

    assert [(o["unit"], o["name"], o["action"]) for o in plan["objects"]] == [
        ("shop", "web", "create"),
        ("extras", "settings", "create"),
    ]
    assert plan["units"] == [
        {"name": "shop", "action": "create", "needs": []},
        {"name": "extras", "action": "create", "needs": ["shop"]},
    ]
    assert [line.split(" after")[0] for line in shop.progress] == [
        "shop: started",
        "shop: ready",
        "extras: started",
        "extras: applied",
    ]
    annotations = stack.record()["metadata"]["annotations"]
    assert (annotations["kubeplan.core/plan-id"], "kubeplan.core/lock" in annotations) == (plan["id"], False)
    assert not shop.run(definition=config_map(a="1"), bundle="extras", prune=True)["changed"]
    assert not stack.release.run(chart_ref=units["shop"]["chart_ref"])["changed"]


def test_every_fault_is_named_before_any_write(stack):
    units = {
        "fine": stack.manifests(config_map()),
        "typo": stack.manifests(service(prots=[])),
        "null": None,
        "option": stack.manifests(config_map("a"), nedes=["fine"]),
        "elsewhere": stack.manifests(config_map("b"), context="other"),
        "lost": stack.manifests(config_map("c"), needs=["fien"]),
        "twin": stack.manifests(config_map()),
        "chartless": {"chart_ref": None, "namespace": "default"},
    }
    stack.lock_text = "<<<<<<< HEAD\ncharts: {\n"

    message = stack.refused(units, lock_file="platform.lock")

    for words in (
        "prots",
        "Unit null: it is empty",
        "nedes",
        "Unit elsewhere: context belongs on the task",
        "needs fien, which is no unit. Did you mean fine?",
        "is in the units fine and twin",
        "Unit chartless: Give chart_ref",
        "The lock file cannot be read",
    ):
        assert words in message
    assert message.count("Nothing was written.") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"units": None}, "units is empty"),
        ({"units": {}}, "units is empty"),
        ({"units": ["first"]}, "units takes a map"),
        ({"only": ["frist"]}, "only: frist is no unit. Did you mean first?"),
        ({"only": []}, "only is empty"),
        ({"only": None}, "only is empty"),
        ({"lock_file": ""}, "lock_file is empty"),
        ({"lock_file": "none.lock"}, "Write it with stack_lock"),
        ({"name": ""}, "name takes"),
        ({"namespace": "nowhere"}, "create_namespace: true"),
        ({"units": {"a": {"kind": "Namespace", "name": "a", "needs": ["a"]}}}, "a needs a"),
        ({"units": {n: {"kind": "Namespace", "name": n, "bundle": "same"} for n in "ab"}}, "both the bundle"),
    ],
)
def test_a_careless_task_removes_nothing(stack, options, words):
    first = stack.manifests(config_map("first"))
    stack.run({"first": first, "second": stack.manifests(config_map("second"))})

    assert words in stack.refused(**{"units": {"first": first}, "prune": True, **options})


def test_deny_is_each_units_default(stack):
    risky = stack.manifests(deployment(securityContext={"privileged": True}))
    units = {"first": stack.manifests(config_map()), "risky": risky}

    assert "Unit risky: deny refuses" in stack.refused(units, deny=["privilege"])
    assert "Unit risky: deny refuses" in stack.refused(units | {"risky": risky | {"deny": ["privilege"]}})
    assert stack.run(units | {"risky": risky | {"allow": [{"name": "web"}]}}, deny=["privilege"])["changed"]


def test_one_units_secret_is_masked_in_anothers_plan(stack):
    units = {
        "a": stack.manifests(config_map(url="db://hunter2hunter2")),
        "b": stack.manifests(secret(password="hunter2hunter2")),
    }

    assert "hunter2" not in json.dumps(stack.preview(units, parallel=1))


def test_needs_for_namespaces_and_crds_are_found(shop, stack):
    home, apps = f"{shop.namespace}-home", f"{shop.namespace}-apps"
    brings_crd = {"files": {"crds/gadgets.yaml": crd(shop.group)}, "namespace": home, "create_namespace": True}
    units = {
        "gadget": stack.manifests(gadget(shop.group), namespace=apps),
        "operator": stack.chart("operator", config_map("operator"), **brings_crd),
        "twin": stack.chart("twin", config_map("twin"), **brings_crd),
        "beside": stack.manifests(config_map("beside"), namespace=home),
        "spaces": stack.manifests(namespace(apps), namespace="default", bundle=apps),
    }

    preview = stack.converge(units, namespace=apps)

    expected = {"gadget": {"operator", "spaces"}, "twin": {"operator"}}
    for result in (preview, stack.preview(units, namespace=apps)):
        assert {unit: set(needs) for unit, needs in unit_needs(result).items() if needs} == expected
    created = [(o["unit"], o["name"]) for o in preview["plan"]["objects"] if o["kind"] == "Namespace"]
    assert created == [("operator", home), ("spaces", apps)]
    assert shop.get(in_namespace(gadget(shop.group), apps))


def test_a_need_that_was_found_is_waited_for(shop, stack):
    operator = stack.manifests(crd(shop.group), deployment(image="broken"), wait_timeout=1)

    result = stack.run({"gadget": stack.manifests(gadget(shop.group)), "operator": operator}, fails=True)

    assert outcomes(result) == {"operator": "failed", "gadget": "not_started"}


def test_a_unit_waits_for_its_own_needs_only(shop, stack):
    units = {
        "stuck": stack.manifests(deployment("stuck", image="broken"), wait_timeout=3),
        "after-stuck": stack.manifests(config_map("after-stuck"), needs=["stuck"]),
        "fine": stack.manifests(deployment("fine")),
        "after-fine": stack.manifests(config_map("after-fine"), needs=["fine"]),
    }
    with kubelet(shop):
        first = stack.run(units, fails=True)
        second = stack.run(units | {"stuck": units["stuck"] | {"wait_timeout": 0}}, fails=True)

    assert outcomes(first) == {
        "stuck": "failed",
        "after-stuck": "not_started",
        "fine": "changed",
        "after-fine": "changed",
    }
    assert outcomes(second) == outcomes(first) | {"fine": "unchanged", "after-fine": "unchanged"}
    assert "Unit stuck: " in first["msg"]
    assert "Units not started: after-stuck." in first["msg"]
    assert not shop.get(config_map("after-stuck"))


def test_independent_units_run_at_the_same_time(stack, gate):
    met = threading.Event()
    together = threading.Barrier(4, met.set, timeout=15)
    gate.on(lambda r: r.is_write and "/services" in r.path, proxy.before(together.wait), times=4)

    stack.run({name: stack.manifests(service(name)) for name in "abcd"})

    assert met.is_set()


def test_a_unit_is_planned_again_after_its_need_and_held_to_the_approval(shop, stack, gate):
    def units(version):
        copied = config_map("copy", seen='{{ (lookup "v1" "ConfigMap" .Release.Namespace "status").data.state }}')
        return {
            "first": stack.manifests(service(f"v{version}")),
            "second": stack.chart("second", copied, needs=["first"], values={"version": version}),
        }

    def controller_acts(state):
        edit = proxy.before(lambda: shop.edit(config_map("status"), {"data": {"state": state}}))
        gate.on(lambda r: r.is_write and "/services" in r.path, edit)

    shop.create(config_map("status", state="starting"))
    controller_acts("up")
    stack.run(units(1))
    assert shop.get(config_map("copy"))["data"] == {"seen": "up"}

    approved = stack.preview(units(2))["plan"]["id"]
    controller_acts("down")
    held = stack.run(units(2), expect_plan=[approved], fails=True)
    assert outcomes(held) == {"first": "changed", "second": "failed"}
    assert "not approved" in held["msg"]
    assert (shop.get(config_map("copy"))["data"], bool(shop.get(service("v1")))) == ({"seen": "up"}, True)


def test_objects_move_in_any_direction_and_are_pruned_at_their_new_place(shop, stack):
    def units(holder):
        def objects(name):
            return [config_map(name), *([service(), volume_claim()] if name == holder else [])]

        return {
            "chart": stack.chart("chart", *objects("chart"), wait=False),
            "other": stack.chart("other", *objects("other"), needs=["chart"]),
            "plain": stack.manifests(*objects("plain"), wait=False),
            "more": stack.manifests(*objects("more"), needs=["plain"]),
        }

    stack.release.helm("install", "chart", units("chart")["chart"]["chart_ref"])
    stack.run(units("chart"))
    uids = stack.uid(service()), stack.uid(volume_claim())
    for holder in ("plain", "more", "plain", "other", "chart", "more"):
        preview = stack.converge(units(holder))
        assert preview.actions == {"Service web": "update", "PersistentVolumeClaim data": "update"}
        assert "kept" not in preview.warned
        assert (stack.uid(service()), stack.uid(volume_claim())) == uids
    assert stack.converge(units(None)).actions == {"Service web": "delete"}


@pytest.mark.parametrize(("before", "after"), [("chart", "chart"), ("chart", "plain"), ("plain", "chart")])
def test_a_renamed_unit_keeps_its_objects(shop, stack, before, after):
    def unit(kind, name, *objects):
        return {name: stack.chart(name, *objects) if kind == "chart" else stack.manifests(*objects)}

    stack.run(unit(before, "old", service(), config_map()))
    uid = stack.uid(service())

    preview = stack.converge(unit(after, "new", service()), prune=True)

    assert preview.actions == {"Service web": "update", "ConfigMap settings": "delete"}
    assert (stack.uid(service()), stack.recorded(), "old" in stack.releases()) == (uid, ["new"], False)
    assert not shop.get(config_map("kubeplan-old"))


def test_a_chart_takes_nothing_from_outside_the_stack(shop, stack):
    shop.run(definition=service(), bundle="outside")

    assert "take_ownership" in stack.refused({"shop": stack.chart("shop", service())})


def test_a_unit_that_left_is_named_and_removed_through_the_gate(shop, stack):
    kept = {"shop": stack.manifests(service())}
    gone = {
        "store": stack.chart(
            "store", config_map("store"), volume_claim(), hook(config_map("bye"), "pre-delete"), wait=False
        ),
        "client": stack.manifests(config_map("client"), needs=["store"]),
    }
    stack.run(kept | gone)

    named = stack.converge(kept)
    assert (named["changed"], unit_actions(named)) == (False, {"shop": "unchanged", "client": "kept", "store": "kept"})
    assert "Unit store has left units" in named.warned
    assert "deny refuses" in stack.refused(kept, prune=True, deny=["delete"])

    shop.progress.clear()
    assert "prune_data" in stack.converge(kept, prune=True).warned
    assert [line for line in shop.progress if "removed" in line] == ["client: removed", "store: removed"]
    assert shop.get(volume_claim())
    assert shop.get(config_map("bye"))
    assert not shop.get(config_map("store"))

    assert stack.converge(kept, prune=True, prune_data=True).actions == {"PersistentVolumeClaim data": "delete"}
    assert stack.recorded() == ["shop"]


def test_a_unit_stays_on_record_if_an_object_of_it_is_put_on_hold_in_mid_run(shop, stack, gate):
    hold = {"metadata": {"annotations": {"kubeplan.core/hold": "incident"}}}
    stack.run({"old": stack.manifests(config_map())})
    gate.on(lambda r: r.is_write and "/services" in r.path, proxy.before(lambda: shop.edit(config_map(), hold)))

    stack.run({"new": stack.manifests(service())}, prune=True)

    assert (stack.recorded(), bool(shop.get(config_map()))) == (["new", "old"], True)


def test_a_namespace_stays_while_another_unit_uses_it(shop, stack):
    name = f"{shop.namespace}-apps"
    user = stack.manifests(config_map(), namespace=name)
    stack.run({"spaces": stack.manifests(namespace(name), service())})

    preview = stack.converge({"spaces": stack.manifests(service()), "user": user}, prune_data=True)

    assert preview.actions == {"ConfigMap settings": "create"}
    assert "still has objects in it" in preview.warned


def test_absent_removes_a_unit_or_the_whole_stack(shop, stack):
    units = {"shop": stack.chart("shop", service()), "extras": stack.manifests(config_map(), needs=["shop"])}
    stack.run(units)

    assert stack.converge(units | {"shop": units["shop"] | {"state": "absent"}}).actions == {"Service web": "delete"}
    assert stack.recorded() == ["extras"]
    assert stack.converge(None, state="absent").actions == {"ConfigMap settings": "delete"}
    assert not stack.record()


def test_a_failure_removes_nothing_and_the_next_run_does(shop, stack):
    def units(*extra):
        return {"chart": stack.chart("chart", service(), *extra[:1]), "plain": stack.manifests(secret(), *extra[1:])}

    old = [config_map("a"), config_map("b"), config_map("c")]
    stack.run(units(*old[:2]) | {"left": stack.manifests(old[2])})

    failed = stack.run(units() | {"stuck": stuck(stack)}, prune=True, fails=True)

    assert (outcomes(failed)["left"], all(map(shop.get, old))) == ("not_started", True)
    assert stack.releases() == {"chart": ["superseded", "deployed"]}
    stack.converge(units(), prune=True)
    assert [item["metadata"]["name"] for item in (*old, deployment("stuck")) if shop.get(item)] == []


def test_rollback_on_the_task_puts_back_every_unit_and_on_a_unit_that_one(shop, stack):
    def units(colour, **last):
        return {
            "chart": stack.chart("chart", config_map("chart", colour=colour)),
            "plain": stack.manifests(config_map("plain", colour=colour), needs=["chart"]),
            "same": stack.manifests(service()),
            **last,
        }

    def colours():
        return {shop.get(config_map(name))["data"]["colour"] for name in ("chart", "plain")}

    stack.run(units("green"))

    whole = stack.run(units("red", last=stuck(stack, needs=["plain"])), on_failure="rollback", fails=True)
    assert outcomes(whole) == {"chart": "rolled_back", "plain": "rolled_back", "same": "unchanged", "last": "failed"}
    assert (whole["rolled_back"], colours(), shop.get(deployment("stuck"))) == (True, {"green"}, None)
    assert stack.releases() == {"chart": ["superseded", "failed", "deployed"]}

    one = stack.run(units("red", last=stuck(stack, needs=["plain"], on_failure="rollback")), fails=True)
    assert outcomes(one) == {"chart": "changed", "plain": "changed", "same": "unchanged", "last": "failed"}
    assert (colours(), shop.get(deployment("stuck"))) == ({"red"}, None)


def test_only_runs_its_units_and_deletes_nothing_that_another_declares(shop, stack):
    def units(a, b):
        return {"a": stack.manifests(config_map("a"), *a), "b": stack.manifests(config_map("b"), *b, needs=["a"])}

    stack.run(units([service(), secret()], []) | {"left": stack.manifests(config_map("left"))})

    partial = stack.converge(units([], [service()]), only=["a"], prune=True)

    assert partial.actions == {"Secret login": "delete"}
    assert unit_actions(partial) == {"a": "update", "b": "skipped", "left": "kept"}
    assert "is in the units a and b" in stack.refused(units([service()], [service()]), only=["b"])
    assert not stack.run(units([service()], []) | {"broken": None}, only=["a"])["changed"]


def test_a_unit_that_two_stacks_have_goes_with_the_last(shop, stack, tmp_path):
    other, shared = Stack(shop, tmp_path, "other"), {"shared": stack.manifests(service())}
    own, others = ({name: stack.manifests(config_map(name))} for name in ("own", "others"))
    stack.run(own | shared)

    assert f"in the stack {shop.namespace}/platform too" in other.converge(others | shared).warned
    assert not stack.converge(own, prune=True).actions
    assert other.converge(others, prune=True).actions == {"Service web": "delete"}


def test_two_tasks_of_a_run_do_not_remove_each_others_units(shop, stack):
    a, b, c = ({name: stack.manifests(config_map(name))} for name in "abc")
    with shop.one_playbook():
        stack.run(a)
        assert unit_actions(stack.run(b, prune=True)) == {"b": "create", "a": "kept"}
        assert "An earlier task" in stack.refused(c)


def test_each_context_keeps_its_own_bundle_of_a_unit_with_no_namespace(shop, stack):
    def context_in(name):
        config = yaml.safe_load(shop.plane.kubeconfig().read_text())
        config["contexts"][0]["context"]["namespace"] = name
        return config

    names = [shop.namespace, f"{shop.namespace}-b"]
    shop.create(namespace(names[1]))
    for name in names:
        stack.converge({"app": {"definition": config_map()}}, kubeconfig=context_in(name), prune=True)

    with no_writes(shop.plane):
        stack.run({"app": {"definition": config_map()}}, kubeconfig=context_in(names[0]), prune=True)
    assert all(shop.get(in_namespace(config_map(), name)) for name in names)
