"""One writer at a time: races, killed holders and lost locks."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import proxy
from support.samples import config_map, deployment, secret, service
from support.workshop import eventually, no_writes

PRUNING = {"bundle": "shop", "prune": True}
PARENT = config_map("kubeplan-shop")
LOCK = "kubeplan.core/lock"


def holder(shop):
    return shop.get(PARENT)["metadata"]["annotations"].get(LOCK)


def hold(shop, name="alice@laptop"):
    shop.edit(PARENT, {"metadata": {"annotations": {LOCK: name}}}, "kubeplan")


def is_member_write(request):
    return request.is_write and "kubeplan-" not in request.path


@pytest.fixture
def _quick_polls(monkeypatch):
    monkeypatch.setattr("ansible_collections.kubeplan.core.plugins.module_utils._apply.lock._POLL", 0.001)


@pytest.mark.usefixtures("_quick_polls")
def test_racing_writers_leave_one_of_their_inputs_whole(shop):
    def write(number):
        wanted = [config_map(f"c{n}", by=str(number)) for n in range(12)][:: (-1) ** number]
        return shop.run(definition=[*wanted, config_map(f"only{number}", by=str(number))], concurrency=2, **PRUNING)

    for first in (0, 4, 8):
        with ThreadPoolExecutor() as pool:
            list(pool.map(write, range(first, first + 4)))

        found = [c["data"]["by"] for c in shop.info(kind="ConfigMap")["resources"] if "by" in c.get("data", {})]
        assert (len(found), len(set(found)), holder(shop)) == (13, 1, None)


def test_a_run_that_came_between_the_plan_and_the_lock_is_noticed(shop, gate):
    shop.run(definition=[config_map("a", v="1"), config_map("b", v="1")], **PRUNING)
    direct = {"kubeconfig": shop.plane.kubeconfig(), **PRUNING}
    wanted = {"definition": [config_map("a", v="2"), config_map("b", v="1")], **PRUNING}

    def come_between(value):
        theirs = [config_map("a", v="1"), config_map("b", v=value)]
        gate.on(lambda request: request.is_write, proxy.before(lambda: shop.run(definition=theirs, **direct)))

    approved = [shop.preview(**wanted)["plan"]["id"]]
    come_between("3")
    assert "expect_plan does not list" in shop.run(**wanted, expect_plan=approved, fails=True)["msg"]
    assert (shop.get(config_map("a"))["data"], holder(shop)) == ({"v": "1"}, None)
    come_between("4")
    assert shop.run(**wanted).actions == {"ConfigMap a": "update", "ConfigMap b": "update"}


def test_a_waiting_run_names_the_holder_and_a_preview_does_not_wait(shop):
    shop.run(definition=config_map(a="1"), **PRUNING)
    hold(shop)

    assert shop.preview(definition=config_map(a="2"), **PRUNING)["changed"]
    with no_writes(shop.plane):
        message = shop.run(definition=config_map(a="2"), lock_timeout=1, fails=True, **PRUNING)["msg"]

    assert "alice@laptop" in message
    assert "lock_timeout" in message
    assert "alice@laptop" in shop.progress[0]


def test_a_living_holder_keeps_its_lock_beyond_the_lapse(shop, gate, monkeypatch):
    monkeypatch.setattr("ansible_collections.kubeplan.core.plugins.module_utils._apply.lock.LAPSE_SECONDS", 1.5)
    go_on = threading.Event()
    shop.run(definition=config_map(a="1"), **PRUNING)
    gate.on(is_member_write, proxy.before(lambda: go_on.wait(30)))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(shop.run, definition=config_map(a="2"), **PRUNING)
        eventually(lambda: holder(shop))
        try:
            assert "Gave up" in shop.run(definition=config_map(a="3"), lock_timeout=2, fails=True, **PRUNING)["msg"]
        finally:
            go_on.set()

    assert slow.result()["changed"]


@pytest.mark.usefixtures("_brief_locks")
def test_a_run_that_loses_its_lock_stops_writing(shop, gate):
    def take_over():
        hold(shop)
        eventually(lambda: any(r.method == "GET" and "kubeplan-shop" in r.path for r in gate.requests[seen:]))
        threading.Event().wait(0.3)

    shop.run(definition=config_map(a="1"), **PRUNING)
    seen = len(gate.requests) + 2
    gate.on(is_member_write, proxy.before(take_over))

    lost = shop.run(definition=[config_map(a="2"), service()], on_failure="rollback", fails=True, **PRUNING)

    assert "lost its lock on the bundle shop to alice@laptop" in lost["msg"]
    assert lost["rolled_back"] is False
    assert (shop.get(service()), shop.get(config_map())["data"], holder(shop)) == (None, {"a": "2"}, "alice@laptop")


@pytest.mark.usefixtures("_brief_locks")
@pytest.mark.parametrize("lands", [False, True], ids=["before the write", "after the write"])
def test_after_a_kill_at_any_write_the_next_run_converges_and_leaves_no_lock(shop, gate, lands):
    def release(version):
        late = service(f"only{version}") | {
            "metadata": {"name": f"only{version}", "annotations": {"kubeplan.core/wave": "1"}}
        }
        web = deployment(spec={"replicas": 0}, envFrom=[{"secretRef": {"name": "login"}}])
        return {
            "definition": [secret(a=str(version)), web, late],
            "restart_on_change": True,
            "concurrency": 1,
            **PRUNING,
        }

    def kill(exchange):
        if lands:
            exchange.ask_server().read()
        # A refusal that is never retried stands in for the kill: nothing after it reaches the server.
        gate.on(lambda _request: True, proxy.answer(418), times=None)
        proxy.answer(418)(exchange)

    shop.create(config_map("bystander"))
    shop.run(**release(0))
    for cut in itertools.count():
        writes = itertools.count()
        gate.on(lambda r, n=writes, cut=cut: is_member_write(r) and next(n) == cut, kill)
        shop.run(**release(cut + 1), on_failure="rollback", fails=None)
        finished = next(writes) <= cut
        gate.reset()

        shop.run(**release(cut + 1))

        with no_writes(shop.plane):
            shop.run(**release(cut + 1))
        annotations = shop.get(deployment())["spec"]["template"]["metadata"]["annotations"]
        assert annotations == {"kubeplan.core/runs-with": f"Secret/login={cut + 1}"}
        assert [item["metadata"]["name"] for item in shop.info(kind="Service")["resources"]] == [f"only{cut + 1}"]
        assert (holder(shop), bool(shop.get(config_map("bystander")))) == (None, True)
        if finished:
            break
    assert cut >= 6


def test_a_dead_lock_lapses_for_a_run_that_may_not_wait(shop):
    shop.run(definition=config_map(a="1"), **PRUNING)
    hold(shop)
    entries = [entry | {"time": "2020-01-01T00:00:00Z"} for entry in shop.get(PARENT)["metadata"]["managedFields"]]
    # The server ignores a write that changes only these times.
    shop.edit(PARENT, {"metadata": {"managedFields": entries, "labels": {"aged": "yes"}}})

    assert shop.run(definition=config_map(a="2"), lock_timeout=0, **PRUNING)["changed"]
    assert holder(shop) is None


def test_an_account_that_may_not_delete_the_record_still_gives_the_lock_back(shop):
    shop.run(definition=service(), **PRUNING)
    kubeconfig = shop.grant("editor", ["get", "list", "create", "patch"], ("configmaps", "services"))

    assert shop.run(bundle="shop", state="released", kubeconfig=kubeconfig)["changed"]
    assert holder(shop) is None
