"""The stages in which the objects of one phase are written. Deletion goes through them backwards."""

from __future__ import annotations

import enum

from .._core.objects import SECRET
from .manifest import Manifest


class Stage(enum.IntEnum):
    NAMESPACES_AND_CRDS = 0
    CONFIGURATION = 1
    BINDINGS = 2
    WORKLOADS = 3
    CUSTOM_RESOURCES = 4
    # Last, since a webhook with no backend yet would block the stages before it.
    ADMISSION = 5


_KINDS = {
    Stage.NAMESPACES_AND_CRDS: "Namespace CustomResourceDefinition",
    Stage.CONFIGURATION: (
        "ServiceAccount Role ClusterRole ConfigMap Secret ResourceQuota LimitRange NetworkPolicy "
        "PriorityClass RuntimeClass StorageClass IngressClass CSIDriver PersistentVolume PriorityLevelConfiguration"
    ),
    Stage.BINDINGS: "RoleBinding ClusterRoleBinding PersistentVolumeClaim Service",
    Stage.ADMISSION: (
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


def wave_of(manifest: Manifest) -> int | None:
    """None for what comes before every wave."""
    if manifest.wave is not None:
        return manifest.wave
    return None if manifest.traits.prerequisite or stage_of(manifest) is Stage.NAMESPACES_AND_CRDS else 0
