import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._wait.readiness import judge
from ansible_collections.kubeplan.core.plugins.module_utils._wait.rules import parse_rules

PHASE = {"status.phase": "Serving"}
UP = "status.conditions[type=Up].status"


def conditions(**statuses):
    return {"conditions": [{"type": name, "status": str(status)} for name, status in statuses.items()]}


def verdict(status, rules=None, named="example.com/v1 Widget", **fields):
    api_version, kind = named.split()
    obj = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a", "generation": 2}, "status": status}
    return judge(obj | fields, rules=parse_rules(rules))


def state(*words, **fields):
    found = verdict(*words, **fields)
    return "ready" if found.ready else "failed" if found.failed else "waiting"


@pytest.mark.parametrize(
    ("ready", "status", "expected"),
    [
        (PHASE, {"phase": "Serving"}, "ready"),
        (PHASE, {"phase": "serving"}, "waiting"),
        (PHASE, None, "waiting"),
        (PHASE, "text", "waiting"),
        (PHASE, {"phase": "Serving", "observedGeneration": 1}, "waiting"),
        (PHASE, {"phase": "Serving", "observedGeneration": "1"}, "waiting"),
        (PHASE, {"phase": "Serving"} | conditions(Ready=False), "ready"),
        (PHASE | {"status.up": 3}, {"phase": "Serving", "up": 2}, "waiting"),
        ([PHASE, {"status.up": 2}], {"up": 2}, "ready"),
        ({"status.phase": ["Serving", "Idle"]}, {"phase": "Idle"}, "ready"),
        ({"status.up": "3"}, {"up": 3}, "ready"),
        ({"status.up": True}, {"up": 1}, "waiting"),
        ({"status.up": "True"}, {"up": True}, "ready"),
        ({UP: True}, conditions(Up=True), "ready"),
        ({UP: True}, conditions(Other=True, Up=False), "waiting"),
        ({UP: True}, {"conditions": [{"type": "Up", "status": "True", "observedGeneration": 1}]}, "waiting"),
        ({"status.error": None}, {}, "ready"),
        ({"status.error": None}, {"error": "x"}, "waiting"),
        ({"status.url": "*"}, {"url": "x"}, "ready"),
        ({"status.url": "*"}, {"url": ""}, "waiting"),
        ({"status.nodes[*].up": True}, {"nodes": [{"up": True}, {"up": True}]}, "ready"),
        ({"status.nodes[*].up": True}, {"nodes": [{"up": True}, {"up": False}]}, "waiting"),
        ({"status.nodes[*].up": True}, {"nodes": [{"up": True}, {}]}, "waiting"),
        ({"status.nodes[*].up": True}, {"nodes": []}, "waiting"),
    ],
)
def test_ready(ready, status, expected):
    assert state(status, [{"kind": "Widget", "ready": ready}]) == expected


@pytest.mark.parametrize(
    ("failed", "status", "expected"),
    [
        ({"status.error": "*"}, {"phase": "Serving", "error": "x"}, "failed"),
        ({"status.error": "*"}, {"error": "x", "observedGeneration": 1}, "waiting"),
        ({"status.error": "*", "status.retries": 0}, {"error": "x", "retries": 1}, "waiting"),
        ([{"status.error": "*"}, {"status.retries": 0}], {"retries": 0}, "failed"),
        ({"status.nodes[*].up": False}, {"nodes": [{"up": True}, {"up": False}]}, "failed"),
        ({UP: False}, {"conditions": [{"type": "Up", "status": "False", "observedGeneration": 1}]}, "waiting"),
        ({}, {}, "waiting"),
    ],
)
def test_failed(failed, status, expected):
    assert state(status, [{"kind": "Widget", "ready": PHASE, "failed": failed}]) == expected


@pytest.mark.parametrize(
    ("rule", "named", "covered"),
    [
        ({"kind": "widget"}, "example.com/v1 Widget", True),
        ({"kind": "Gadget"}, "example.com/v1 Widget", False),
        ({"kind": "Widget", "api_version": "example.com/v1"}, "example.com/v1 Widget", True),
        ({"kind": "Widget", "api_version": "example.com/v2"}, "example.com/v1 Widget", False),
        ({"kind": "Widget", "api_version": "example.com"}, "example.com/v1 Widget", True),
        ({"kind": "*", "api_version": "*.com"}, "example.com/v1 Widget", True),
        ({"kind": "Service", "api_version": "v1"}, "v1 Service", True),
        ({"kind": "Service", "api_version": "v1"}, "example.com/v1 Service", False),
    ],
)
def test_which_objects_a_rule_covers(rule, named, covered):
    assert state({}, [rule | {"ready": PHASE}], named) == ("waiting" if covered else "ready")


@pytest.mark.parametrize("named", ["batch/v1 Job", "argoproj.io/v1alpha1 Application"])
def test_the_first_rule_of_the_task_wins_over_all_others(named):
    rules = [{"kind": "*", "ready": PHASE}, {"kind": "*", "ready": {"status.phase": "Other"}}]

    assert state({"phase": "Serving"}, rules, named) == "ready"


def test_a_reason_shows_the_status_and_nothing_outside_it():
    rules = [{"kind": "Secret", "ready": PHASE | {"data.token": "a"}}]

    found = verdict({"phase": "Starting", "message": "no disk"}, rules, "v1 Secret", data={"token": "c2VjcmV0"})

    assert found.reason == "status.phase is Starting (no disk); data.token does not match the rule"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Widget", "wait_rules[0] must be a map"),
        ({"ready": PHASE}, "needs one kind"),
        ({"kind": "widgets.example.com", "ready": PHASE}, "needs one kind"),
        ({"kind": ["A", "B"], "ready": PHASE}, "needs one kind"),
        ({"kind": "W", "apiVersion": "v1", "ready": PHASE}, "Did you mean api_version?"),
        ({"kind": "W", "api_version": 1, "ready": PHASE}, "api_version must be text"),
        ({"kind": "W"}, "wait_rules[0].ready must map field paths to values"),
        ({"kind": "W", "ready": {}}, "ready must map"),
        ({"kind": "W", "ready": "status.phase=Up"}, "ready must map"),
        ({"kind": "W", "ready": PHASE, "failed": ""}, "failed must map"),
        ({"kind": "W", "ready": {"status": {"phase": "Up"}}}, "Name a nested field in the path"),
        ({"kind": "W", "ready": {"status.phase": []}}, "takes a value"),
        ({"kind": "W", "ready": {"status..phase": "Up"}}, "is not a field path"),
        ({"kind": "W", "ready": {"": "Up"}}, "is not a field path"),
        ({"kind": "W", "ready": {"status.": "Up"}}, "is not a field path"),
        ({"kind": "W", "ready": {"{.status.phase}": "Up"}}, "not JSONPath"),
        ({"kind": "W", "ready": {'status.conditions[?(@.type=="Up")].status': True}}, "is not a field path"),
    ],
)
def test_a_bad_rule_is_named(rule, expected):
    with pytest.raises(KubeplanError) as caught:
        parse_rules([rule])

    assert expected in str(caught.value)


def test_all_bad_rules_are_named_at_once():
    with pytest.raises(KubeplanError, match=r"(?s)wait_rules\[0\].*wait_rules\[2\]"):
        parse_rules([{}, {"kind": "W", "ready": PHASE}, {}])


GATEWAY_API = "gateway.networking.k8s.io/v1"
ACCEPTED = conditions(Accepted=True, ResolvedRefs=True)
SYNCED = {"sync": {"status": "Synced"}}
HEALTHY = {"health": {"status": "Healthy"}}


@pytest.mark.parametrize(
    ("named", "healthy", "broken"),
    [
        (f"{GATEWAY_API} GatewayClass", ACCEPTED, conditions(Accepted="Unknown")),
        (f"{GATEWAY_API} Gateway", conditions(Programmed=True), conditions(Accepted=True, Programmed=False)),
        (f"{GATEWAY_API} HTTPRoute", {"parents": [ACCEPTED]}, {"parents": [ACCEPTED, conditions(Accepted=False)]}),
        ("monitoring.coreos.com/v1 Prometheus", conditions(Available=True), conditions(Available="Degraded")),
        ("argoproj.io/v1alpha1 Application", SYNCED | HEALTHY, SYNCED | {"health": {"status": "Degraded"}}),
        ("argoproj.io/v1alpha1 Application", SYNCED | HEALTHY, HEALTHY | {"sync": {"status": "OutOfSync"}}),
        ("argoproj.io/v1alpha1 Rollout", {"phase": "Healthy"}, {"phase": "Healthy", "observedGeneration": "1"}),
        ("tekton.dev/v1 PipelineRun", conditions(Succeeded=True), conditions(Succeeded="Unknown")),
        ("helm.toolkit.fluxcd.io/v2 HelmRelease", conditions(Ready=True), conditions(Ready=True, Reconciling=True)),
        ("cert-manager.io/v1 Certificate", conditions(Ready=True), conditions(Ready=False)),
        ("kafka.strimzi.io/v1beta2 Kafka", conditions(Ready=True), conditions(NotReady=True)),
        ("config.openshift.io/v1 ClusterOperator", conditions(Available=True), conditions(Degraded=True)),
        ("pkg.crossplane.io/v1 Provider", conditions(Installed=True, Healthy=True), conditions(Installed=True)),
        ("s3.aws.upbound.io/v1beta1 Bucket", conditions(Ready=True), conditions(Ready=True, Synced=False)),
    ],
)
def test_a_well_known_kind_is_ready_only_when_healthy(named, healthy, broken):
    spec = {"parentRefs": [{"name": "a"}], "forProvider": {}}

    states = [state(status, named=named, spec=spec) for status in (None, broken, healthy)]

    assert states == ["waiting", "waiting", "ready"]


@pytest.mark.parametrize(
    ("named", "spec", "status", "expected"),
    [
        ("aws.upbound.io/v1beta1 ProviderConfig", {}, None, "ready"),
        (f"{GATEWAY_API} HTTPRoute", {}, None, "ready"),
        (f"{GATEWAY_API} ReferenceGrant", {}, None, "ready"),
        ("monitoring.coreos.com/v1 ServiceMonitor", {}, None, "ready"),
        ("monitoring.coreos.com/v1 Prometheus", {"replicas": 0}, conditions(Available=False), "ready"),
        ("helm.toolkit.fluxcd.io/v2 HelmRelease", {"suspend": True}, {"observedGeneration": 1}, "ready"),
        ("helm.toolkit.fluxcd.io/v2 HelmRelease", {}, conditions(Stalled=True), "failed"),
        ("argoproj.io/v1alpha1 Workflow", {}, {"phase": "Error"}, "failed"),
        ("example.com/v1 Application", {}, None, "ready"),
        ("example.com/v1 Widget", {}, conditions(Ready=True, Synced=False), "waiting"),
        ("example.com/v1 Widget", {}, conditions(Available=False), "waiting"),
        ("example.com/v1 Widget", {}, conditions(Available=True, Degraded=True), "waiting"),
        ("example.com/v1 Widget", {}, conditions(Ready=True, Degraded=True), "ready"),
    ],
)
def test_what_is_idle_failed_or_unknown(named, spec, status, expected):
    assert state(status, named=named, spec=spec) == expected
