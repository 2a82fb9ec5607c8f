import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._wait.freshness import EarlierStatus
from ansible_collections.kubeplan.core.plugins.module_utils._wait.readiness import judge
from ansible_collections.kubeplan.core.plugins.module_utils._wait.rules import parse_rules

VERSIONS = {"Deployment": "apps/v1", "Job": "batch/v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1"}
RULES = parse_rules([{"kind": "Phased", "ready": {"status.phase": "Up"}, "failed": {"status.phase": "Down"}}])
# By a clock that runs far ahead, and by one that lags.
AHEAD, BEHIND = "2999-01-01T00:00:00Z", "1999-01-01T00:00:00Z"


def has(name, status="True", at=AHEAD, **more):
    return {"conditions": [{"type": name, "status": status, "lastTransitionTime": at, **more}]}


def seen(generation):
    return {"observedGeneration": generation}


def stuck(at=AHEAD):
    return has("Progressing", "False", at, reason="ProgressDeadlineExceeded")


def states(kind, before, *later, generation=2):
    """What the last status says within the controller's grace, and after it. The first is our write's answer."""

    def obj(status, generation=generation):
        metadata = {"name": "a", "generation": generation}
        return {"apiVersion": VERSIONS.get(kind, "a.io/v1"), "kind": kind, "metadata": metadata, "status": status}

    def look(obj):
        return judge(obj, rules=RULES)

    earlier = EarlierStatus(obj(before, 1), obj(later[0]), look)
    for status in later:
        verdicts = [earlier.discount(look(obj(status)), obj(status), patient) for patient in (True, False)]
    return " then ".join(dict.fromkeys("ready" if v.ready else "failed" if v.failed else "waiting" for v in verdicts))


@pytest.mark.parametrize(
    ("kind", "statuses", "expected"),
    [
        ("Deployment", [stuck() | seen(1), stuck() | seen(2)], "waiting"),
        ("Deployment", [stuck() | seen(0), stuck() | seen(2)], "waiting"),
        ("Deployment", [seen(1), stuck() | seen(1), stuck() | seen(2)], "waiting"),
        ("Deployment", [stuck() | seen(1), stuck(BEHIND) | seen(2)], "failed"),
        ("Deployment", [seen(1), stuck() | seen(2)], "failed"),
        ("Job", [has("Failed"), has("Failed")], "failed"),
        ("CustomResourceDefinition", [has("NamesAccepted", "False")] * 2, "waiting"),
        ("CustomResourceDefinition", [has("Established")] * 2, "ready"),
        ("Gadget", [has("Stalled"), has("Stalled")], "waiting"),
        ("Gadget", [has("Stalled"), has("Stalled", at=BEHIND)], "failed"),
        ("Gadget", [has("Stalled") | seen(1), has("Stalled") | seen(2)], "waiting then failed"),
        ("Gadget", [has("Ready"), has("Ready")], "waiting then ready"),
        ("Gadget", [has("Ready"), has("Ready", at=BEHIND)], "ready"),
        ("Gadget", [has("Ready") | seen(1), has("Ready") | seen(1)], "waiting"),
        ("Gadget", [has("Ready") | seen(1), has("Ready") | seen(2)], "ready"),
        ("Phased", [{"phase": "Down"}, {"phase": "Down", "heartbeat": 2}], "waiting"),
        ("Phased", [{"phase": "Down"}, {"phase": "Starting"}, {"phase": "Down"}], "failed"),
    ],
)
def test_a_status_from_before_a_new_spec(kind, statuses, expected):
    assert states(kind, *statuses) == expected


@pytest.mark.parametrize(("status", "expected"), [(has("Ready"), "ready"), (has("Stalled"), "waiting then failed")])
def test_a_status_from_before_a_write_that_left_the_spec_alone(status, expected):
    assert states("Gadget", status, status, generation=1) == expected
