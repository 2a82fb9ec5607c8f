"""A failed hook, Job or rollout shows the end of its logs, and no secret."""

import pytest

from support import proxy
from support.charts import Release, annotated, hook
from support.nodes import Nodes
from support.samples import deployment, job, secret

PASSWORD = "amber-Thicket-41"
WAIT = {"wait": True, "wait_timeout": 60}
FROM_SECRET = {"envFrom": [{"secretRef": {"name": "login"}}]}


@pytest.fixture(autouse=True)
def _node(shop):
    with Nodes(shop.plane, shop.namespace):
        yield


def logging(workload, log):
    workload["spec"]["template"]["metadata"]["annotations"] = {"log": log}
    if workload["kind"] == "Job":
        workload["spec"]["backoffLimit"] = 0
    return workload


def numbered(count):
    return "".join(f"step {number}.\n" for number in range(count))


def test_a_failed_job_shows_the_end_of_its_log(shop):
    failing = logging(job(image="broken"), numbered(30) + "\x1b[31morders is locked\x1b[0m\x07\n")

    message = shop.run(definition=failing, fails=True, **WAIT)["msg"]

    assert "| step 11.\n" in message
    assert "step 10." not in message
    assert r"| orders is locked\u0007" in message


def test_a_rollout_shows_one_log_of_its_crashing_pods(shop):
    crashing = logging(deployment(spec={"replicas": 2}, image="broken"), "no such table\n")
    shop.run(definition=crashing)
    shop.info(kind="Pod", wait=True, wait_timeout=30, wait_sleep=1, wait_condition={"type": "PodScheduled"})

    message = shop.run(definition=crashing, wait=True, wait_timeout=1, fails=True)["msg"]

    assert message.count("| no such table") == 1


def test_no_secret_of_the_pod_or_of_the_task_is_shown(shop):
    # The task has never seen these two, and the log's last lines start in the middle of the key.
    key = "".join(f"key-{number}-x\n" for number in range(100, 130))
    shop.create(secret("login", password=PASSWORD))
    shop.create(secret("tls", key=key))
    lines = [f"login {PASSWORD} refused", "dial postgres://shop:hunter2@db failed", "token eyJhbGci.eyJzdWIi.c2lnbg"]
    failing = logging(job(image="broken", **FROM_SECRET), key + "\n".join([*lines, "." * 995 + "known-to-the-task"]))
    failing["spec"]["template"]["spec"]["volumes"] = [{"name": "tls", "secret": {"secretName": "tls"}}]
    shop.create(failing)

    own = secret("other", word="known-to-the-task")
    message = shop.run(definition=[own, {**failing, "spec": {"backoffLimit": 0}}], apply=False, fails=True, **WAIT)[
        "msg"
    ]

    assert "| login (sensitive) refused" in message
    assert "| dial (sensitive) failed" in message
    assert not [word for word in (PASSWORD, "key-1", "hunter2", "eyJ", "known") if word in message]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [("/secrets/login", 403, "the Secret login, which could not be read"), ("/log", 500, "exit code 1")],
)
def test_the_failure_is_still_explained_without_the_log(shop, gate, path, status, said):
    shop.create(secret("login", password=PASSWORD))
    gate.on(lambda request: request.path.partition("?")[0].endswith(path), proxy.answer(status), times=100)
    failing = logging(job(image="broken", **FROM_SECRET), f"login {PASSWORD} refused\n")

    message = shop.run(definition=failing, fails=True, **WAIT)["msg"]

    assert said in message
    assert "login (sensitive)" not in message
    assert PASSWORD not in message
    assert len([request for request in gate.requests if "/log" in request.path.replace("/login", "")]) == 1


def asking(policy, name, image):
    logged = logging(job(name, image=image), f"{name} starts\n{numbered(30)}")
    made = hook(logged, "post-install", weight=int(image == "broken"), delete="hook-succeeded,hook-failed")
    return annotated(made, {**made["metadata"]["annotations"], "helm.sh/hook-output-log-policy": policy})


def test_a_chart_can_ask_for_the_logs_of_its_hooks(shop, tmp_path):
    release = Release(shop, tmp_path)
    both = "hook-succeeded, hook-failed"
    release.chart(asking(both, "seed", "a"), asking("hook-failed", "quiet", "a"), asking(both, "migrate", "broken"))

    message = release.run(fails=True)["msg"]

    assert "| migrate starts" in message
    assert [line.rpartition("| ")[2] for line in shop.progress if "starts" in line] == ["seed starts"]
