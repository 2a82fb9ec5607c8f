"""How many requests a task makes, which decides its speed on a distant cluster and depends on no machine."""

import time

import pytest

from support import proxy
from support.samples import config_map, crd, deployment, gadget, obj, service


def requests_of(shop, gate, **options):
    gate.reset()
    shop.run(**options)
    return list(gate.requests)


def applications(count):
    idle = [deployment(f"a{n}", {"replicas": 0}) for n in range(count)]
    return idle + [item for n in range(count) for item in (service(f"a{n}"), config_map(f"a{n}", colour="blue"))]


def test_an_unchanged_object_takes_one_request_once_discovery_is_cached(shop, gate):
    assert [request.path for request in requests_of(shop, gate, definition=crd(shop.group))][:2] == ["/api", "/apis"]
    for wanted in (deployment(resources={"limits": {"cpu": "1000m"}}), gadget(shop.group, size=1)):
        shop.run(definition=wanted)

        assert len(requests_of(shop, gate, definition=wanted)) == 1


def test_a_lone_new_object_takes_a_read_and_a_write(shop, gate):
    shop.run(definition=config_map("first"))

    sent = requests_of(shop, gate, definition=config_map())

    assert [(request.method, request.is_write) for request in sent] == [("GET", False), ("PATCH", True)]


@pytest.mark.parametrize(
    "options",
    [{"definition": [config_map("a"), config_map("b")]}, {"definition": config_map(), "bundle": "shop"}],
    ids=["two objects", "an object and its bundle's record"],
)
def test_several_writes_all_have_their_dry_runs_first(shop, gate, options):
    sent = [request for request in requests_of(shop, gate, **options) if request.method != "GET"]

    assert [request.is_dry_run for request in sent[:4]] == [True, True, False, False]


def test_many_objects_take_one_list_a_kind_and_a_dry_run_a_change(shop, gate):
    shop.run(definition=applications(20))

    assert len(requests_of(shop, gate, definition=applications(20))) == 3
    # A ConfigMap changes, since a controller's write to a Deployment could make its dry run repeat.
    changed = [*applications(20)[:-1], config_map("a19", colour="green")]
    # The dry run, and one look at the mutating webhooks.
    assert len(requests_of(shop, gate, definition=changed, check=True)) == 3 + 2


def test_objects_in_many_namespaces_are_not_read_one_by_one(shop, gate):
    homes = [obj("v1", "Namespace", f"{shop.namespace}-{n}") for n in range(10)]
    shop.run(definition=[*homes, crd(shop.group)])
    wanted = [obj(f"{shop.group}/v1", "Gadget", "one", {"namespace": home["metadata"]["name"]}) for home in homes]
    shop.run(definition=wanted)

    assert len(requests_of(shop, gate, definition=wanted)) == 1


def test_objects_of_a_planned_crd_are_not_read_one_by_one(shop, gate):
    wanted = [crd(shop.group), *(gadget(shop.group, f"g{n}") for n in range(20))]

    sent = requests_of(shop, gate, definition=wanted, check=True)

    assert len([request for request in sent if request.path.startswith(f"/apis/{shop.group}/")]) == 2


def test_a_gateway_that_routes_no_lists_hides_no_object(shop, gate):
    wanted = [config_map(f"c{n}") for n in range(5)]
    shop.run(definition=wanted)
    gate.on(lambda request: request.path.endswith("/configmaps"), proxy.answer(404, "no route"), None)

    assert not shop.run(definition=wanted)["changed"]


def test_a_few_objects_do_not_pay_for_their_many_neighbours(shop, gate):
    shop.run(definition=[config_map(f"a{n}") for n in range(200)])
    wanted = [config_map(f"z{n}") for n in range(5)]
    shop.run(definition=wanted)
    sizes = []
    gate.reset()
    gate.on(lambda _request: True, proxy.rewrite(lambda answer: sizes.append(len(answer.get("items", "x")))), None)

    assert not shop.run(definition=wanted)["changed"]
    assert sum(sizes) < 20


def test_an_account_that_may_not_list_still_works(shop, gate):
    shop.grant("editor", ["get", "create", "patch"])

    assert len(shop.converge(definition=applications(5), kubeconfig=gate.kubeconfig("editor")).actions) == 15


def test_concurrency_is_bounded(shop, gate):
    gate.latency = 0.02
    shop.run(definition=applications(5), concurrency=3)

    assert 1 < gate.peak_in_flight <= 3


def test_a_429_holds_back_every_thread(shop, gate):
    wanted = [config_map(f"c{n}") for n in range(40)]
    arrivals = []
    gate.latency = 0.02
    noted = proxy.before(lambda: arrivals.append(time.monotonic()))
    # Some writes come first, so that the pause lies between two arrivals however late the threads start.
    gate.on(lambda request: request.is_write, noted, times=4)
    gate.on(lambda request: request.is_write, proxy.answer(429, "slow down", {"Retry-After": "1"}))
    gate.on(lambda request: request.is_write, noted, None)

    shop.run(definition=wanted, concurrency=4)

    # Only the pause is asserted: a slow machine can lengthen it, but not shorten it.
    assert max(later - earlier for earlier, later in zip(arrivals, arrivals[1:])) > 0.5
