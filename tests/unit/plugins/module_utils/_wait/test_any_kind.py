"""A kind that has no rule, judged by the words of its status."""

from random import Random

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wait.freshness import EarlierStatus
from ansible_collections.kubeplan.core.plugins.module_utils._wait.known_kinds import RELEASE_RULES
from ansible_collections.kubeplan.core.plugins.module_utils._wait.readiness import judge
from ansible_collections.kubeplan.core.plugins.module_utils._wait.rules import parse_rules
from ansible_collections.kubeplan.core.plugins.module_utils._wait.vocabulary import Meaning, meaning_of

GATEWAY_API = "gateway.networking.k8s.io/v1"


def having(generation=None, **statuses):
    """Each status may be followed by a reason."""
    dated = {"observedGeneration": generation} if generation else {}
    said = ({"type": name, **dict(zip(("status", "reason"), str(text).split()))} for name, text in statuses.items())
    return {"conditions": [condition | dated for condition in said]}


def verdict(status, spec=None, named="example.com/v1 Widget", rules=None, **metadata):
    api_version, kind = named.split()
    metadata = {"name": "a", "namespace": "shop", "generation": 2, **metadata}
    obj = {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec or {}, "status": status}
    return judge(obj, rules=parse_rules(rules))


@pytest.mark.parametrize(
    ("meaning", "texts"),
    [
        (Meaning.TROUBLE, "Failed, ConfigError, HEALTH_ERR, NotReady, not-yet-ready, Unhealthy, OutOfSync, TimedOut"),
        (Meaning.BUSY, "Creating, IN_PROGRESS, ScalingUp, UpgradePending, Waiting for the Pods to be ready"),
        (Meaning.DONE, "Ready, NoErrors, UpToDate, UpgradingCompleted, Cluster in healthy state, TLSConfigured"),
        (Meaning.NEUTRAL, "Running, Serving, Paused, Active, FailoverEnabled, Redis, Unbounded, , 42"),
    ],
)
def test_what_words_mean(meaning, texts):
    assert {text: meaning_of(text) for text in texts.split(", ")} == dict.fromkeys(texts.split(", "), meaning)


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        ({"phase": "Failed", "message": "no disk"}, "status.phase is Failed (no disk)"),
        ({"state": "Creating"}, "status.state is Creating"),
        ({"overallStatus": "IN_PROGRESS"}, "status.overallStatus is IN_PROGRESS"),
        ({"health": {"status": "Degraded"}}, "status.health.status is Degraded"),
        ({"engine": {"state": "Crashed"}}, "status.engine.state is Crashed"),
        ({"readyToUse": False}, "status.readyToUse is false"),
        ({"phase": "Failed"} | having(Ready=True), "status.phase is Failed"),
        (having(ReconcileError=True), "ReconcileError=True"),
        (having(Ready=True, ReconcileError=True), "ReconcileError=True"),
        (having(Ready=True, Upgrading=True), "Upgrading=True"),
        (having(Progressing="True RollingOut"), "Progressing=True (RollingOut)"),
        (having(Accepted=True, DatabaseReady="Unknown"), "DatabaseReady=Unknown"),
        (having(Quorum="False ElectionFailed"), "Quorum=False (ElectionFailed)"),
        ({"ancestors": [having(Accepted=True), having(Accepted=False)]}, "Accepted=False"),
        (having(1, Deployed=True), "its controller has not seen the latest change"),
        ({"observedGeneration": -1}, "its controller has not seen the latest change"),
        ({"replicas": 3, "readyReplicas": 2}, "2 of 3 replicas are ready"),
    ],
)
def test_a_status_that_plainly_says_otherwise(status, reason):
    found = verdict(status)

    assert (found.ready, found.failed, found.reason) == (False, False, reason)


@pytest.mark.parametrize(
    ("status", "spec"),
    [
        ({"phase": "Running"}, {}),
        ({"phase": "Zoned", "message": "failed once"}, {}),
        ({"lastBackupStatus": "Failed", "desiredState": "Upgrading"}, {}),
        ({"phase": "Ready", "backup": {"state": "Failed"}}, {}),
        ({"history": [having(Succeeded=False)]}, {}),
        (having(Error=False, Upgrading=False, Paused=False, Active=False), {}),
        (having(Ready=True, BackupReady=False), {}),
        (having(MetricsReady="False Disabled"), {}),
        (having(Available=True, Progressing="True NewReplicaSetAvailable"), {}),
        (having(LastBackupFailed=True), {}),
        ({"conditions": having(1, Failed=True)["conditions"] + having(2, Deployed=True)["conditions"]}, {}),
        (having(Progressing=True, Available=False), {"replicas": 0}),
        ({"phase": "Pending"}, {"suspend": True}),
        (having(Paused=True, Healthy="Unknown"), {}),
        ({"replicas": 2, "readyReplicas": 2}, {"replicas": 5}),
    ],
)
def test_what_is_no_objection(status, spec):
    assert verdict(status, spec).ready


def test_what_is_idle_can_still_be_in_trouble():
    assert not verdict({"phase": "Error"}, {"replicas": 0}).ready


def test_the_conditions_of_a_built_in_kind_are_not_guessed_at():
    no_metrics = having(ScalingActive="False FailedGetResourceMetric", ScalingLimited=True)

    assert verdict(no_metrics, named="autoscaling/v2 HorizontalPodAutoscaler").ready


def test_a_status_of_any_shape_gets_a_verdict():
    random = Random(7)
    names = ["phase", "ready", "conditions", "type", "status", "reason", "parents", "parentRef", "parentRefs", ""]
    names += ["replicas", "readyReplicas", "observedGeneration", "message", "name"]

    def anything(depth):
        if depth and (shape := random.random()) < 0.7:
            members = {random.choice(names): anything(depth - 1) for _ in range(4)}
            return members if shape < 0.5 else list(members.values())
        return random.choice([None, True, False, 0, 3, -1, 1.5, "", "-", "²", "True", "Ready", "Failed", [], {}])

    assert {verdict(anything(4), anything(3)).ready for _ in range(2000)} == {True, False}


def answer(generation, accepted=True, **parent):
    return {"parentRef": parent, **having(generation, Accepted=accepted)}


@pytest.mark.parametrize(
    ("answers", "ready"),
    [
        ([answer(1, name="old"), answer(2, name="new")], True),
        ([answer(None, False, name="old"), answer(2, name="new", namespace="shop")], True),
        ([answer(1, name="new", sectionName="plain"), answer(2, name="new", sectionName="tls")], True),
        ([answer(1, name="old")], False),
        ([answer(2, name="new", namespace="other")], False),
        ([answer(1, name="new", sectionName="tls")], False),
        ([answer(2, False, name="new")], False),
    ],
)
def test_only_the_parents_that_a_route_names_count(answers, ready):
    spec = {"parentRefs": [{"name": "new", "sectionName": "tls"}]}

    assert verdict({"parents": answers}, spec, f"{GATEWAY_API} HTTPRoute").ready == ready


@pytest.mark.parametrize("resolved", [True, False])
def test_a_gateway_needs_its_listeners(resolved):
    status = having(Programmed=True) | {"listeners": [having(Programmed=True), having(ResolvedRefs=resolved)]}

    assert verdict(status, named=f"{GATEWAY_API} Gateway").ready == resolved


@pytest.mark.parametrize(("seen", "ready"), [("1", False), ("2", True)])
def test_a_rollout_must_have_seen_its_workload(seen, ready):
    status = {"phase": "Healthy", "workloadObservedGeneration": seen}
    annotations = {"rollout.argoproj.io/workload-generation": "2"}

    assert verdict(status, named="argoproj.io/v1alpha1 Rollout", annotations=annotations).ready == ready


def test_a_status_that_was_behind_stays_so_until_it_changes():
    annotated = {"generation": 1, "annotations": {"rollout.argoproj.io/workload-generation": "2"}}
    stale, fresh = ({"phase": "Healthy", "workloadObservedGeneration": seen} for seen in "12")
    before = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": annotated, "status": stale}
    written = before | {"metadata": {"generation": 1}}
    earlier = EarlierStatus(before, written, judge)

    later = [written, written | {"status": fresh}]

    assert [earlier.discount(judge(obj), obj, patient=False).ready for obj in later] == [False, True]


@pytest.mark.parametrize(
    ("spec", "status", "ready"),
    [
        ({"type": "LoadBalancer"}, {"loadBalancer": {}}, False),
        ({"type": "LoadBalancer"}, {"loadBalancer": {"ingress": [{"hostname": "a.example"}]}}, True),
        ({"type": "LoadBalancer", "externalIPs": ["192.0.2.1"]}, {}, True),
        ({"type": "NodePort"}, {}, True),
    ],
)
def test_only_a_release_awaits_a_load_balancers_address(spec, status, ready):
    assert verdict(status, spec, "v1 Service", RELEASE_RULES).ready == ready
    assert verdict(status, spec, "v1 Service").ready
