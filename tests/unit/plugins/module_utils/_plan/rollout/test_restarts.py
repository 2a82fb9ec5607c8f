import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._core.values import dig
from ansible_collections.kubeplan.core.plugins.module_utils._model.manifest import Manifest
from ansible_collections.kubeplan.core.plugins.module_utils._plan.rollout import restarts
from support.samples import deployment, job, obj

PLAIN, HIDDEN = Ref("", "ConfigMap", "shop", "a.b"), Ref("", "Secret", "shop", "a.b")
NAMED = {"name": "a.b"}
BOTH = {"envFrom": [{"configMapRef": NAMED}, {"secretRef": NAMED}]}
RUNS_WITH, REVISION = "kubeplan.core/runs-with", "kubeplan.core/revision"


def manifest(body):
    resource = Resource(body["apiVersion"].rpartition("/")[0], "v1", body["kind"], "", namespaced=True)
    return Manifest(resource, Ref(*resource.group_kind, "shop", "web"), body)


def with_template_metadata(metadata, **container):
    workload = deployment(**container)
    workload["spec"]["template"]["metadata"] = metadata
    return workload


def running(listed):
    return with_template_metadata(listed and {"annotations": {RUNS_WITH: listed}}, **BOTH)


def counted(revision):
    return obj("v1", "ConfigMap", "a.b", revision and {"annotations": {REVISION: revision}})


@pytest.mark.parametrize(
    ("workload", "used"),
    [
        (deployment(env=[{"valueFrom": {"configMapKeyRef": NAMED}}, {"value": "a.b"}]), {PLAIN}),
        (deployment(env=[{"valueFrom": {"secretKeyRef": NAMED}}]), {HIDDEN}),
        (deployment(pod={"initContainers": [BOTH]}), {PLAIN, HIDDEN}),
        (deployment(pod={"volumes": [{"configMap": NAMED}, {"secret": {"secretName": "a.b"}}]}), {PLAIN, HIDDEN}),
        (deployment(pod={"volumes": [{"projected": {"sources": [{"secret": NAMED}]}}]}), {HIDDEN}),
        (deployment(**BOTH) | {"kind": "Rollout"}, {PLAIN, HIDDEN}),
        (deployment(pod={"imagePullSecrets": [NAMED]}), set()),
        (job(**BOTH), set()),
        (deployment(env="a", envFrom=[None, {"secretRef": "a"}, {"secretRef": {"name": 1}}]), set()),
        (deployment(spec={"template": "a"}), set()),
    ],
)
def test_what_a_workload_uses(workload, used):
    assert restarts.used_by(workload, "shop") == used


@pytest.mark.parametrize(
    ("listed", "revisions"),
    [
        ("ConfigMap/a.b=2,Secret/a.b=10", {PLAIN: 2, HIDDEN: 10}),
        ("nonsense,ConfigMap/a.b=x,Secret/a.b=1", {HIDDEN: 1}),
        ("Secret/a.b=" + "9" * 5000, {}),
        (None, {}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_reading_the_counts_of_a_template(listed, revisions):
    assert restarts.runs_with(running(listed), "shop") == revisions


@pytest.mark.parametrize(("text", "revision"), [("3", 3), (None, 0), ("-1", 0), ("x", 0), ("9" * 10, 0)])
def test_reading_a_count(text, revision):
    assert restarts.revision_of(counted(text)) == revision


@pytest.mark.parametrize(
    ("metadata", "listed"), [({}, "Secret/a.b=2"), (None, "Secret/a.b=2"), ("a", None), ({"annotations": ["a"]}, None)]
)
def test_a_template_lists_the_counts_of_what_it_uses(metadata, listed):
    workload = manifest(with_template_metadata(metadata, **BOTH))

    marked = restarts.with_revisions(workload, {PLAIN: 0, HIDDEN: 2, PLAIN._replace(name="unused"): 1})

    assert dig(marked.body, "spec", "template", "metadata", "annotations", RUNS_WITH) == listed


@pytest.mark.parametrize(
    ("declared", "live", "expected"),
    [
        (counted(None), counted("2"), counted("2")),
        (counted("3"), counted("2"), counted("3")),
        (counted("1"), counted("2"), counted("2")),
        (counted(None), counted(None), counted(None)),
        (running(None), running("Secret/a.b=1,Secret/unused=1"), running("Secret/a.b=1")),
        (running("Secret/a.b=2"), running("ConfigMap/a.b=1,Secret/a.b=1"), running("ConfigMap/a.b=1,Secret/a.b=2")),
    ],
)
def test_live_counts_stay_where_the_task_sets_none(declared, live, expected):
    assert restarts.with_live_revisions(manifest(declared), live).body == expected
