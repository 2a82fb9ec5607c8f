"""Tells the writers in managedFields apart: us, a person, an earlier tool, or someone with a claim of their own."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from .._core.values import Json, dig

BEFORE_TRACKING = "before-first-apply"
# The Python client's default: kubernetes.core writes under it, and so do operators built on either.
_PYTHON_CLIENT = "OpenAPI-Generator"

# A client that names no manager is recorded by the first word of its User-Agent, which for a browser is Mozilla.
_BY_HAND = (
    "kubectl* oc k9s Mozilla GoogleCloudConsole dashboard dashboard-api headlamp headlamp-server "
    "curl Wget HTTPie PostmanRuntime"
)
_EARLIER_TOOLS = f"{_PYTHON_CLIENT} helm Terraform HashiCorp terraform-provider-*"
_KUBERNETES = (
    "kube-apiserver kube-controller-manager kube-scheduler kubelet kubeadm k3s "
    "clusterrole-aggregation-controller api-priority-and-fairness-*"
)
# An omission here only lists the manager's fields under `undeclared`. Kubebuilder names every program `manager`.
_CONTROLLERS = (
    "*controller* *operator* *injector* *autoscaler* manager kube-* cert-manager-* csi-* calico* cilium* "
    "crossplane* *.crossplane.io* external-secrets* gatekeeper karpenter keda* kyverno pilot-discovery Reloader"
)


class Role(enum.Enum):
    US = enum.auto()
    HAND = enum.auto()
    EARLIER_TOOL = enum.auto()
    # An earlier tool or a controller: the record does not tell. What it added stays, but it is in nobody's way.
    AMBIGUOUS = enum.auto()
    # Helm, while the object is still part of its release.
    RELEASE = enum.auto()
    CONTROLLER = enum.auto()
    # Respected like a controller. It may be a person's client, so what it added is listed.
    UNKNOWN = enum.auto()
    # An entry of a dry run's answer, which only shows how lists are keyed.
    NOBODY = enum.auto()


class Manager(NamedTuple):
    name: str
    role: Role
    applies: bool = False
    time: str = ""

    @property
    def protects(self) -> bool:
        return self.role in (Role.CONTROLLER, Role.RELEASE, Role.UNKNOWN)


NOBODY = Manager("", Role.NOBODY)


def is_our_entry(entry: Json, field_manager: str) -> bool:
    return entry.get("manager") == field_manager and not entry.get("subresource")


def in_helm_release(obj: Json) -> bool:
    return bool(
        dig(obj, "metadata", "annotations", "meta.helm.sh/release-name")
        or dig(obj, "metadata", "labels", "app.kubernetes.io/managed-by") == "Helm"
    )


def classify(
    entry: Json, field_manager: str, hand_managers: Sequence[str], shared_with_helm: bool, was_ours: bool = False
) -> Manager:
    name = entry.get("manager") or ""
    if is_our_entry(entry, field_manager):
        role = Role.US
    elif entry.get("subresource") not in (None, "", "scale"):
        role = Role.CONTROLLER
    else:
        role = _role_of(name, field_manager, tuple(hand_managers))
    if role is Role.EARLIER_TOOL and name in ("helm", "helm.exe") and shared_with_helm:
        role = Role.RELEASE
    elif role is Role.EARLIER_TOOL and name == _PYTHON_CLIENT and was_ours:
        role = Role.AMBIGUOUS
    return Manager(name, role, entry.get("operation") == "Apply", entry.get("time") or "")


@lru_cache(maxsize=256)
def _role_of(name: str, field_manager: str, hand_managers: tuple[str, ...]) -> Role:
    """The first match counts, so a wide glob in `hand_managers` cannot turn on Kubernetes itself."""
    if name in hand_managers:
        return Role.HAND
    if name in (field_manager, f"{field_manager}-patch"):
        return Role.CONTROLLER
    for role, globs in (
        (Role.CONTROLLER, _KUBERNETES.split()),
        (Role.AMBIGUOUS, [BEFORE_TRACKING]),
        (Role.HAND, [*hand_managers, *_BY_HAND.split()]),
        (Role.EARLIER_TOOL, _EARLIER_TOOLS.split()),
        (Role.CONTROLLER, _CONTROLLERS.split()),
    ):
        if any(fnmatchcase(spelling, glob) for glob in globs for spelling in (name, name.removesuffix(".exe"))):
            return role
    return Role.UNKNOWN
