"""A hold keeps an object as it is, and every plan says so."""

import pytest

from support import proxy
from support.charts import Release, annotated, hook
from support.samples import config_map, deployment, job, obj, secret, service
from support.stacks import Stack
from support.workshop import eventually

HOLD, UNTIL = "kubeplan.core/hold", "kubeplan.core/hold-until"
PRUNING = {"bundle": "shop", "prune": True}


def hold(shop, manifest, reason="incident 7", until=None):
    shop.edit(manifest, {"metadata": {"annotations": {HOLD: reason, UNTIL: until}}}, "kubectl-annotate")


def lift(shop, manifest):
    hold(shop, manifest, None)


def fix(shop, **more):
    shop.edit(config_map(), {"data": {"limit": "500"}})
    hold(shop, config_map(), **more)


def limit(shop):
    return shop.get(config_map())["data"]["limit"]


def risks(result):
    return {risk["rule"] for risk in result["plan"]["risks"]}


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


def test_a_fix_stays_while_the_rest_goes_on_and_is_undone_once_the_hold_is_lifted(shop):
    shop.run(definition=[config_map(limit="100"), secret(a="1")], **PRUNING)
    fix(shop)
    task = {"definition": [config_map(limit="100"), secret(a="2")], **PRUNING}

    assert shop.converge(**task).actions == {"ConfigMap settings": "held", "Secret login": "update"}

    quiet = shop.preview(**task)
    assert (quiet["changed"], risks(quiet), quiet.changes) == (False, {"held"}, {("update", "data.limit")})
    assert ("incident 7" in quiet.text, "incident 7" in quiet.warned, limit(shop)) == (True, True, "500")
    assert "held" in shop.refused(**task, deny=["held"])
    lift(shop, config_map())
    assert "expect_plan" in shop.refused(**task, expect_plan=[quiet["plan"]["id"]])
    shop.converge(**task)
    assert limit(shop) == "100"


@pytest.mark.parametrize(("until", "stays"), [("2020-01-01", False), ("2999-01-01T00:00Z", True), ("friday", True)])
def test_a_hold_ends_at_its_time(shop, until, stays):
    shop.run(definition=config_map(limit="100"))
    fix(shop, until=until)

    preview = shop.converge(definition=config_map(limit="100"))

    assert (limit(shop) == "500", HOLD in shop.get(config_map())["metadata"]["annotations"]) == (stays, stays)
    assert ("no date or time" in preview.text) == (until == "friday")


def test_a_change_that_would_be_refused_is_withheld_like_any_other(shop):
    shop.run(definition=config_map(limit="100") | {"immutable": True})
    hold(shop, config_map())

    preview = shop.converge(definition=config_map(limit="200") | {"immutable": True})

    assert (preview.only["action"], preview.changes) == ("held", {("update", "data.limit")})


def test_a_playbook_can_lift_a_hold_but_not_patch_past_it(shop):
    shop.run(definition=config_map(limit="100"))
    shop.converge(definition=annotated(config_map(limit="500"), {HOLD: "incident 7"}), state="patched")
    shop.converge(definition=annotated(config_map(limit="600"), {HOLD: "incident 7"}), state="patched")
    assert limit(shop) == "600"

    for task in ({"state": "patched"}, {"force": True}, {"state": "released"}, {"state": "absent"}):
        assert shop.converge(definition=config_map(limit="1"), **task).only["action"] == "held"
    shop.converge(definition=annotated(config_map(), {HOLD: None}), state="patched")
    assert shop.converge(definition=config_map(limit="100")).only["action"] == "update"


def test_a_declared_hold_ends_when_it_leaves_the_manifest(shop):
    shop.run(definition=annotated(config_map(limit="100"), {HOLD: "frozen"}))

    assert shop.converge(definition=annotated(config_map(limit="1"), {HOLD: "frozen"})).only["action"] == "held"
    assert shop.converge(definition=config_map(limit="1")).only["action"] == "update"


@pytest.mark.parametrize("task", [{"definition": config_map(), **PRUNING}, {"bundle": "shop", "state": "absent"}])
def test_a_held_member_stays_on_record_until_the_hold_is_lifted(shop, task):
    shop.run(definition=[config_map(), service()], **PRUNING)
    hold(shop, service())

    assert shop.converge(**task).actions["Service web"] == "held"
    lift(shop, service())
    assert shop.converge(**task).actions == {"Service web": "delete"}


def test_a_held_workload_keeps_what_it_uses_and_held_configuration_restarts_nothing(shop):
    def version(name, limit):
        users = [
            deployment(app, envFrom=[{"configMapRef": {"name": n}}]) for app, n in (("a", name), ("b", "settings"))
        ]
        return {"definition": [config_map(name), config_map(limit=limit), *users], "restart_on_change": True, **PRUNING}

    shop.run(**version("old", "1"))
    hold(shop, deployment("a"))
    hold(shop, config_map())

    preview = shop.converge(**version("new", "2"))

    assert preview.actions == {"ConfigMap new": "create", "ConfigMap settings": "held", "Deployment a": "held"}
    assert "ConfigMap" in preview.warned.partition("/old is not in the input")[0]
    lift(shop, deployment("a"))
    assert shop.converge(**version("new", "2")).actions["ConfigMap old"] == "delete"


def test_the_owner_of_a_held_pod_is_held(shop):
    shop.run(definition=[config_map(), deployment()], **PRUNING)
    (pod,) = eventually(lambda: shop.info(kind="Pod")["resources"])
    hold(shop, pod)

    preview = shop.converge(definition=config_map(), **PRUNING)

    assert (preview.actions, pod["metadata"]["name"] in preview.text) == ({"Deployment web": "held"}, True)
    lift(shop, pod)
    assert shop.converge(definition=config_map(), **PRUNING).actions == {"Deployment web": "delete"}


def test_the_copy_on_a_replica_set_does_not_outlast_the_hold(shop):
    holder = obj("v1", "Namespace", shop.namespace)
    shop.run(definition=deployment())
    hold(shop, deployment())
    eventually(lambda: HOLD in str(shop.info(kind="ReplicaSet")["resources"]))

    assert shop.preview(definition=holder, state="absent").only["action"] == "held"
    lift(shop, deployment())
    assert shop.preview(definition=holder, state="absent").only["action"] == "delete"


def test_a_hold_that_comes_in_mid_run_stops_the_write(shop, gate):
    shop.run(definition=config_map(limit="100"))
    gate.on(lambda request: request.is_write, proxy.before(lambda: fix(shop)))

    result = shop.run(definition=config_map(limit="200"))

    assert (result.only["action"], result["changed"], limit(shop)) == ("held", False, "500")


def test_a_rollback_leaves_what_has_been_put_on_hold(shop, gate):
    shop.run(definition=[config_map(limit="100"), secret(a="1")])
    refuse = proxy.answer(403)
    gate.on(lambda r: r.is_write and "services" in r.path, lambda call: (hold(shop, config_map()), refuse(call)))

    failed = shop.run(definition=[config_map(limit="200"), secret(a="2"), service()], on_failure="rollback", fails=True)

    assert ("incident 7" in failed["msg"], limit(shop)) == (True, "200")
    assert shop.get(secret())["data"] == {"a": "MQ=="}


def test_a_release_keeps_a_fix_through_an_upgrade_and_a_rollback(shop, release):
    release.chart(config_map(limit="n{{ .Values.n }}"), secret(a="n{{ .Values.n }}"))
    release.run(values={"n": 1})
    fix(shop)

    for task in ({"values": {"n": 2}}, {"revision": 1, "chart_ref": None}):
        assert release.converge(**task).actions == {"ConfigMap settings": "held", "Secret login": "update"}
    lift(shop, config_map())
    assert release.converge(values={"n": 1}).actions == {"ConfigMap settings": "update"}
    assert limit(shop) == "n1"


@pytest.mark.parametrize("task", [{}, {"state": "absent"}], ids=["upgrade", "uninstall"])
def test_what_a_release_leaves_on_hold_goes_once_the_hold_is_lifted(shop, release, task):
    release.chart(config_map(), service())
    release.run()
    hold(shop, service())
    release.chart(config_map())

    assert release.converge(**task).actions["Service web"] == "held"
    assert release.preview(**task).actions == {"Service web": "held"}
    lift(shop, service())
    assert release.converge(**task).actions == {"Service web": "delete"}


def test_a_held_hook_stays_unless_it_has_to_run(shop, release):
    release.chart(service(), hook(config_map(limit="n{{ .Values.n }}"), "pre-install,pre-upgrade"))
    release.run(values={"n": 1})
    fix(shop)
    assert release.converge(values={"n": 2}).actions == {"ConfigMap settings": "held"}
    assert limit(shop) == "500"

    step = annotated(job(), {"kubeplan.core/wave": "1"})
    shop.run(definition=step)
    hold(shop, step)
    assert shop.converge(definition=step).only["action"] == "held"
    assert "Lift the hold" in shop.refused(definition=annotated(job(image="shop:2"), {"kubeplan.core/wave": "1"}))


@pytest.mark.parametrize("kinds", [("manifests", "chart"), ("chart", "manifests")], ids=" to ".join)
def test_a_stack_finishes_a_move_and_a_removal_once_the_holds_are_lifted(shop, tmp_path, kinds):
    stack = Stack(shop, tmp_path)

    def unit(kind, name, *objects):
        return {name: stack.chart(name, *objects) if kind == "chart" else stack.manifests(*objects)}

    stack.run(unit(kinds[0], "old", config_map(limit="n1"), secret(a="1"), service()))
    before = shop.get(config_map())["metadata"]["uid"]
    fix(shop)
    hold(shop, secret())
    units = unit(kinds[1], "new", config_map(limit="n2"))

    actions = stack.converge(units, prune=True).actions
    assert actions == {"ConfigMap settings": "held", "Secret login": "held", "Service web": "delete"}
    lift(shop, secret())
    assert stack.converge(units, prune=True).actions == {"ConfigMap settings": "held", "Secret login": "delete"}
    lift(shop, config_map())
    assert stack.converge(units, prune=True).actions == {"ConfigMap settings": "update"}
    assert (limit(shop), shop.get(config_map())["metadata"]["uid"], stack.recorded()) == ("n2", before, ["new"])


def test_withheld_changes_show_no_secret(shop):
    shop.run(definition=secret(password="amber-Thicket-2290") | {"immutable": True})
    hold(shop, secret())

    preview = shop.preview(definition=secret(password="quiet-Meadow-4471") | {"immutable": True})

    assert preview.changes == {("update", "data.password")}
    assert not any(part in str(preview) for part in ("amber", "YW1iZXIt", "quiet-", "cXVpZXQt"))
