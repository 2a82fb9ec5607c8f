"""The stages in which objects are written. Deletion goes through them backwards."""

from __future__ import annotations

import enum

from .._core.objects import SECRET
from .model import Manifest, Step


class Stage(enum.IntEnum):
    HOMES = 0
    CONFIGURATION = 1
    BINDINGS = 2
    WORKLOADS = 3
    CUSTOM_RESOURCES = 4
    # Last, since a webhook with no backend yet would block the stages before it.
    INTERCEPTORS = 5


_KINDS = {
    Stage.HOMES: "Namespace CustomResourceDefinition",
    Stage.CONFIGURATION: (
        "ServiceAccount Role ClusterRole ConfigMap Secret ResourceQuota LimitRange NetworkPolicy "
        "PriorityClass RuntimeClass StorageClass IngressClass CSIDriver PersistentVolume PriorityLevelConfiguration"
    ),
    Stage.BINDINGS: "RoleBinding ClusterRoleBinding PersistentVolumeClaim Service",
    Stage.INTERCEPTORS: (
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration APIService ValidatingAdmissionPolicy "
        "ValidatingAdmissionPolicyBinding MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"
    ),
}
_STAGES = {kind: stage for stage, kinds in _KINDS.items() for kind in kinds.split()}


def stage_of(manifest: Manifest) -> Stage:
    if not manifest.resource.built_in:
        return Stage.CUSTOM_RESOURCES
    # A controller deletes a token whose account does not exist yet.
    if manifest.ref.group_kind == SECRET and manifest.body.get("type") == "kubernetes.io/service-account-token":
        return Stage.BINDINGS
    return _STAGES.get(manifest.ref.kind, Stage.WORKLOADS)


def rank(step: Step) -> tuple[bool, int]:
    """Steps of one rank run in parallel."""
    stage = stage_of(step.manifest)
    return (True, -stage) if step.removes else (False, stage)
