import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wait.readiness import judge, judge_finished

VERSIONS = {"Job": "batch/v1", "Pod": "v1", "PersistentVolumeClaim": "v1", "Gadget": "example.com/v1"}
SEEN = {"observedGeneration": 2}
ROLLED = SEEN | {"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2}
TWO = {"replicas": 2}


def has(name, status="True", **more):
    return {"conditions": [{"type": name, "status": status, **more}]}


def state(kind, spec, status, wanted=None, **metadata):
    metadata = {"name": "a", "generation": 2, **metadata}
    obj = {
        "apiVersion": VERSIONS.get(kind, "apps/v1"),
        "kind": kind,
        "metadata": metadata,
        "spec": spec,
        "status": status,
    }
    verdict = judge(obj, wanted)
    return "ready" if verdict.ready else "failed" if verdict.failed else "waiting"


@pytest.mark.parametrize(
    ("kind", "spec", "status", "expected"),
    [
        ("Deployment", TWO, ROLLED, "ready"),
        ("Deployment", {"replicas": 0}, {}, "waiting"),
        ("Deployment", TWO, ROLLED | {"observedGeneration": 1}, "waiting"),
        ("Deployment", TWO, ROLLED | {"replicas": 3}, "waiting"),
        ("Deployment", TWO, ROLLED | {"availableReplicas": 1}, "waiting"),
        ("Deployment", TWO, SEEN | has("Progressing", "False", reason="ProgressDeadlineExceeded"), "failed"),
        (
            "Deployment",
            TWO,
            {"observedGeneration": 1} | has("Progressing", reason="ProgressDeadlineExceeded"),
            "waiting",
        ),
        ("StatefulSet", TWO, ROLLED | {"updatedReplicas": 1}, "waiting"),
        (
            "StatefulSet",
            TWO | {"updateStrategy": {"rollingUpdate": {"partition": 1}}},
            ROLLED | {"updatedReplicas": 1},
            "ready",
        ),
        ("StatefulSet", TWO | {"updateStrategy": {"type": "OnDelete"}}, ROLLED | {"updatedReplicas": 0}, "ready"),
        ("DaemonSet", {}, SEEN | {"desiredNumberScheduled": 0}, "ready"),
        ("DaemonSet", {}, SEEN | {"desiredNumberScheduled": 2, "numberAvailable": 2}, "waiting"),
        ("Job", {}, {"active": 1}, "waiting"),
        ("Job", {}, has("Complete"), "ready"),
        ("Job", {}, has("FailureTarget"), "failed"),
        ("Pod", {}, {"phase": "Running"} | has("Ready", "False"), "waiting"),
        ("Pod", {}, {"phase": "Succeeded"} | has("Ready", "False"), "ready"),
        ("Pod", {}, {"phase": "Failed"}, "failed"),
        ("PersistentVolumeClaim", {}, {"phase": "Pending"}, "waiting"),
        ("Gadget", {}, None, "ready"),
        ("Gadget", {}, {"conditions": "odd"}, "ready"),
        ("Gadget", {}, has("Ready", "Unknown"), "waiting"),
        ("Gadget", {}, has("Ready", observedGeneration=1), "waiting"),
        ("Gadget", {}, has("Reconciling"), "waiting"),
        ("Gadget", {}, has("Stalled"), "failed"),
        ("Gadget", {}, has("Stalled", observedGeneration=1), "waiting"),
    ],
)
def test_readiness(kind, spec, status, expected):
    assert state(kind, spec, status) == expected


@pytest.mark.parametrize(
    ("kind", "status", "wanted", "expected"),
    [
        ("Gadget", {}, {"type": "Ready"}, "waiting"),
        ("Gadget", has("Synced", reason="A"), {"type": "Synced", "reason": "A"}, "ready"),
        ("Gadget", has("Synced", reason="B"), {"type": "Synced", "reason": "A"}, "waiting"),
        ("Job", has("Failed"), {"type": "Complete"}, "failed"),
        ("Job", has("Failed"), {"type": "Failed"}, "ready"),
        ("Job", has("FailureTarget"), {"type": "Failed"}, "waiting"),
    ],
)
def test_a_wanted_condition(kind, status, wanted, expected):
    assert state(kind, {}, status, {"status": "True", **wanted}) == expected


def test_an_object_that_is_being_deleted_is_not_ready():
    assert state("Deployment", TWO, ROLLED, deletionTimestamp="2030-01-01T00:00:00Z") == "failed"


@pytest.mark.parametrize(
    ("kind", "status", "expected"),
    [
        ("Job", {}, (False, False)),
        ("Job", has("Complete"), (True, False)),
        ("Job", has("Failed"), (False, True)),
        ("Pod", {"phase": "Running"} | has("Ready"), (False, False)),
        ("Pod", {"phase": "Succeeded"}, (True, False)),
        ("Pod", {"phase": "Failed"}, (False, True)),
        ("Gadget", has("Stalled"), (True, False)),
    ],
)
def test_only_a_job_or_a_pod_has_to_finish(kind, status, expected):
    obj = {"apiVersion": VERSIONS[kind], "kind": kind, "metadata": {}, "spec": {"suspend": True}, "status": status}

    verdict = judge_finished(obj)

    assert (verdict.ready, verdict.failed) == expected
