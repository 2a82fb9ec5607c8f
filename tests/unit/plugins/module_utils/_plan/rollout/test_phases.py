import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.resources import Resource
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.documents import Hook, Traits
from ansible_collections.kubeplan.core.plugins.module_utils._model.manifest import Manifest
from ansible_collections.kubeplan.core.plugins.module_utils._model.step import Action, Step
from ansible_collections.kubeplan.core.plugins.module_utils._plan.rollout.phases import misplaced, phases_of

GROUPS = {"Deployment": "apps", "Job": "batch", "Gadget": "example.com", "APIService": "apiregistration.k8s.io"}


def step(kind, wave=None, action=Action.CREATE, hook=None, prerequisite=False, name="a"):
    group = GROUPS.get(kind, "")
    resource = Resource(group, "v1", kind, f"{kind.lower()}s", kind != "Namespace")
    ref = Ref(group, kind, "a" * resource.namespaced, name)
    traits = Traits(hook=hook and Hook(hook), prerequisite=prerequisite)
    manifest = Manifest(resource, ref, {"metadata": {"name": name}}, traits=traits, wave=wave)
    return Step(manifest, action, removes=action is Action.DELETE)


def gone(kind, wave=None):
    return step(kind, wave, Action.DELETE)


def outline(steps, wait=False):
    """A phase a word: its kinds, and ! where the run waits."""
    return " ".join(",".join(s.ref.kind for s in p.steps) + "!" * p.waits for p in phases_of(steps, wait))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (
            [step(kind) for kind in ("APIService", "Gadget", "Deployment", "Service", "ConfigMap", "Namespace")],
            "Namespace,ConfigMap,Service,Deployment,Gadget,APIService",
        ),
        ([gone("Namespace"), gone("ConfigMap"), gone("Job"), step("Service")], "Service Job,ConfigMap,Namespace"),
        ([step("Deployment"), step("Job", -1), step("Namespace")], "Namespace Job! Deployment"),
        ([step("ConfigMap", 10), step("Job", 9), step("Secret", 9)], "Secret,Job! ConfigMap"),
        ([step("Namespace", 1), step("Job")], "Job! Namespace"),
        ([step("Job", -1), step("Deployment", action=Action.UNCHANGED)], "Job! Deployment"),
        ([step("Job", -1, Action.UNCHANGED), step("Deployment", action=Action.UNCHANGED)], "Job Deployment"),
        ([step("Job", -1, Action.UNCHANGED), step("Pod", 0, Action.UNCHANGED), gone("Secret")], "Job! Pod Secret"),
        ([step("Job", -1, Action.UNCHANGED), step("Deployment")], "Job! Deployment"),
        ([gone("Namespace"), gone("Job", -1), gone("ConfigMap", 1)], "ConfigMap,Job,Namespace"),
        (
            [
                step("Secret", hook="post-upgrade"),
                gone("Service"),
                step("Deployment"),
                step("Job", hook="pre-upgrade"),
                step("ConfigMap", hook="pre-upgrade"),
                step("Namespace", prerequisite=True),
            ],
            "Namespace Job,ConfigMap! Deployment Secret! Service",
        ),
        ([step("Job", hook="post-delete"), gone("Service"), step("Pod", hook="pre-delete")], "Pod! Service Job!"),
        ([], ""),
    ],
)
def test_order(steps, expected):
    assert outline(steps) == expected


def test_with_wait_every_wave_and_the_removal_are_waited_for():
    assert outline([step("Job", -1), step("Deployment"), gone("Service")], wait=True) == "Job! Deployment! Service!"


@pytest.mark.parametrize(("namespace", "inside", "faults"), [(None, -5, 0), (1, 1, 0), (1, None, 1), (0, -1, 1)])
def test_a_namespace_may_not_come_after_its_objects(namespace, inside, faults):
    manifests = [step("Namespace", namespace).manifest, step("Job", inside).manifest]

    assert len(list(misplaced({manifest.ref: manifest for manifest in manifests}))) == faults
