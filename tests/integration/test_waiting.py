"""Waiting. No kubelet runs, so the tests write the statuses that one would cause."""

import threading
from contextlib import contextmanager

import pytest

from support import proxy
from support.charts import Release
from support.samples import config_map, crd, deployment, gadget, job, obj, service, volume_claim
from support.workshop import eventually

WAIT = {"wait": True, "wait_timeout": 30}


def condition(name, status="True", **more):
    return [{"type": name, "status": status, **more}]


@contextmanager
def once(trigger, act):
    """Acts from another thread as soon as `trigger` holds."""
    thread = threading.Thread(target=lambda: eventually(trigger) and act())
    thread.start()
    yield
    thread.join()


def watching(gate):
    return lambda: any(request.is_watch for request in gate.requests)


@pytest.fixture
def unready(shop, request):
    wanted = gadget(shop.group, size=1)
    shop.run(definition=[crd(shop.group), wanted])
    shop.set_status(wanted, conditions=condition("Ready", "False", message="warming up"))
    shop.progress.clear()  # A slow server makes the CRD report some.
    if "gate" in request.fixturenames:
        request.getfixturevalue("gate").reset()  # The CRD may have been watched.
    return wanted


def pods(shop):
    return shop.info(kind="Pod")["resources"]


def test_it_watches_and_reports_progress(shop, gate, unready):
    with once(lambda: shop.progress, lambda: shop.set_status(unready, conditions=condition("Ready"))):
        result = shop.run(definition=unready, **WAIT)

    assert result["result"]["status"]["conditions"] == condition("Ready")
    assert f"Gadget {shop.namespace}/one" in shop.progress[0]
    assert "warming up" in shop.progress[0]
    assert [request.is_watch for request in gate.requests if "gadgets" in request.path] == [False, False, True]


def test_a_status_of_an_older_generation_does_not_count(shop, unready):
    shop.set_status(unready, observedGeneration=1, conditions=condition("Ready"))

    result = shop.run(definition=gadget(shop.group, size=2), wait=True, wait_timeout=1, fails=True)

    assert result["changed"]
    assert "has not seen the latest change" in result["msg"]


def test_a_stalled_object_ends_the_wait_for_all(shop, gate, unready):
    stalled = condition("Stalled", reason="NoQuota")
    with once(watching(gate), lambda: shop.set_status(unready, conditions=stalled)):
        result = shop.run(definition=[unready, deployment()], fails=True, **WAIT)

    assert "Stopped waiting" in result["msg"]
    assert "NoQuota" in result["msg"]


def test_an_exceeded_progress_deadline_ends_the_wait(shop):
    result = shop.run(definition=deployment(spec={"progressDeadlineSeconds": 1}), fails=True, **WAIT)

    assert "ProgressDeadlineExceeded" in result["msg"]


def test_a_timeout_lists_each_object_with_its_pods_reasons_and_events(shop, unready):
    shop.run(definition=deployment())
    (pod,) = eventually(lambda: pods(shop))
    state = {"waiting": {"reason": "ImagePullBackOff", "message": "no such image"}}
    shop.set_status(
        pod,
        containerStatuses=[
            {"name": "app", "image": "x", "imageID": "", "ready": False, "restartCount": 0, "state": state}
        ],
    )
    eventually(lambda: shop.info(kind="Event", field_selectors=["involvedObject.kind=Deployment"])["resources"])

    message = shop.run(definition=[deployment(), unready, config_map()], wait=True, wait_timeout=1, fails=True)["msg"]

    for expected in (
        "Timed out",
        "0 of 1 Pods are available",
        "ImagePullBackOff: no such image",
        "ScalingReplicaSet",
        "warming up",
    ):
        assert expected in message
    assert "ConfigMap" not in message


def test_what_cannot_become_ready_by_itself_does_not_hang_it(shop):
    late = obj(
        "storage.k8s.io/v1",
        "StorageClass",
        shop.namespace,
        provisioner="example.com/x",
        volumeBindingMode="WaitForFirstConsumer",
    )
    suspended = job()
    suspended["spec"]["suspend"] = True
    idle = [
        deployment("paused", {"paused": True}),
        deployment("zero", {"replicas": 0}),
        suspended,
        service(type="LoadBalancer"),
    ]
    inert = [late, volume_claim(storageClassName=shop.namespace), crd(shop.group), gadget(shop.group), config_map()]

    assert len(shop.run(definition=idle + inert, **WAIT).actions) == 9


def test_a_condition_can_be_waited_for(shop):
    paused = {"type": "Progressing", "status": "Unknown", "reason": "DeploymentPaused"}

    result = shop.run(definition=deployment(spec={"paused": True}), wait_condition=paused, **WAIT)

    assert "DeploymentPaused" in str(result["result"]["status"])


@pytest.mark.parametrize(
    "fault",
    [
        proxy.answer(200, '{"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}\n'),
        proxy.drop(),
        proxy.answer(403),
    ],
    ids=["expired", "dropped", "forbidden"],
)
def test_a_watch_that_fails_is_made_up_for(shop, gate, unready, fault):
    gate.on(lambda request: request.is_watch, fault)
    with once(watching(gate), lambda: shop.set_status(unready, conditions=condition("Ready"))):
        result = shop.run(definition=unready, wait_sleep=0, **WAIT)

    assert result["result"]["status"]["conditions"] == condition("Ready")


def buffer(exchange):
    response = exchange.ask_server()
    exchange.reply(response.status, [("Content-Type", "application/json")], response.read())


def test_a_buffering_proxy_loses_no_event(shop, gate, unready):
    def ready_for_a_moment():
        shop.set_status(unready, conditions=condition("Ready"))
        shop.set_status(unready, conditions=condition("Ready", "False"))

    gate.on(lambda request: request.is_watch, buffer, times=None)
    with once(lambda: sum(request.is_watch for request in gate.requests) > 1, ready_for_a_moment):
        result = shop.run(definition=unready, wait_sleep=1, **WAIT)

    assert result["result"]["status"]["conditions"] == condition("Ready")


def test_a_silent_watch_is_made_up_for_before_the_timeout(shop, gate, unready):
    gate.on(lambda request: request.is_watch, proxy.hang(5))
    with once(watching(gate), lambda: shop.set_status(unready, conditions=condition("Ready"))):
        result = shop.run(definition=unready, wait=True, wait_timeout=2)

    assert result["result"]["status"]["conditions"] == condition("Ready")


def test_a_failure_from_before_the_write_does_not_end_the_wait(shop, gate, unready):
    shop.set_status(unready, conditions=condition("Stalled"))
    with once(watching(gate), lambda: shop.set_status(unready, conditions=condition("Ready"))):
        result = shop.run(definition=gadget(shop.group, size=2), **WAIT)

    assert result["result"]["status"]["conditions"] == condition("Ready")


def test_readiness_from_before_the_write_counts_only_if_the_controller_lets_it_stand(shop, gate, unready):
    shop.set_status(unready, conditions=condition("Ready"))
    shop.run(definition=gadget(shop.group, size=2), wait=True, wait_timeout=0)
    gate.reset()

    with once(watching(gate), lambda: shop.set_status(unready, conditions=condition("Stalled", reason="TooLarge"))):
        assert "TooLarge" in shop.run(definition=gadget(shop.group, size=3), fails=True, **WAIT)["msg"]


def test_rules_decide_and_a_bad_one_stops_the_task_before_any_write(shop, unready):
    rules = [{"kind": "Gadget", "ready": {"status.phase": "Serving"}, "failed": {"status.phase": "Crashed"}}]
    shop.set_status(unready, phase="Crashed")
    assert "Stopped waiting" in shop.run(definition=unready, wait_rules=rules, fails=True, **WAIT)["msg"]

    shop.set_status(unready, phase="Serving")
    shop.run(definition=unready, wait_rules=rules, **WAIT)
    assert shop.info(kind="Gadget", api_version=unready["apiVersion"], wait_rules=rules, **WAIT)["resources"]

    bad = [{"kind": "Gadget", "ready": {"status..phase": "Serving"}}]
    assert "wait_rules[0].ready" in shop.refused(definition=config_map(), wait_rules=bad)


def test_a_replaced_job_shows_none_of_its_predecessors_events(shop):
    def events():
        return shop.info(kind="Event", field_selectors=["involvedObject.kind=Job"])["resources"]

    shop.run(definition=job())
    (old,) = eventually(events)
    shop.run(definition=job(image="shop:2"), on_immutable="replace")
    new = eventually(lambda: [event for event in events() if event["message"] != old["message"]])

    message = shop.run(definition=job(image="shop:2"), wait=True, wait_timeout=0, fails=True)["msg"]

    assert new[0]["message"] in message
    assert old["message"] not in message


def test_an_object_that_is_being_deleted_is_never_fine(shop, gate):
    held = obj("v1", "ConfigMap", "held", {"finalizers": ["example.com/hold"]})
    uid = shop.run(definition=held)["result"]["metadata"]["uid"]

    assert "example.com/hold" in shop.run(definition=held, state="absent", wait=True, wait_timeout=1, fails=True)["msg"]
    assert "still being deleted" in shop.run(definition=held, state="absent").warned
    assert "being deleted" in shop.refused(definition=held)
    with once(watching(gate), lambda: shop.edit(held, {"metadata": {"finalizers": None}})):
        assert shop.run(definition=held, **WAIT)["result"]["metadata"]["uid"] != uid


def test_a_webhooks_resources_wait_for_its_backend(shop):
    rule = {"apiGroups": [shop.group], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]}
    client = {"service": {"namespace": shop.namespace, "name": "web", "port": 80}}
    hook = {
        "name": "a.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "failurePolicy": "Ignore",
    }
    hooks = obj(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        shop.namespace,
        webhooks=[hook | {"rules": [rule], "clientConfig": client}],
    )
    wanted = [hooks, crd(shop.group), gadget(shop.group), service(selector={"app": "web"}), deployment()]
    early = []

    def start_backend():
        early.append(shop.get(gadget(shop.group)))
        shop.set_status(eventually(lambda: pods(shop))[0], phase="Running", conditions=condition("Ready"))

    with once(lambda: shop.progress, start_backend):
        shop.run(definition=wanted, **WAIT)

    assert early == [None]
    assert shop.get(gadget(shop.group))


def test_a_release_waits_for_its_load_balancers_address(shop, tmp_path):
    release, balancer = Release(shop, tmp_path), service(type="LoadBalancer")
    release.chart(balancer)

    assert "status.loadBalancer.ingress is not set" in release.run(wait=True, wait_timeout="1s", fails=True)["msg"]

    shop.set_status(balancer, loadBalancer={"ingress": [{"hostname": "shop.example"}]})
    release.run(wait=True, wait_timeout="30s")
