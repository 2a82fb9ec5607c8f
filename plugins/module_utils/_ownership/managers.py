"""Tells the writers in managedFields apart: us, a person, an earlier tool, or someone with a claim of their own."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import NamedTuple

from .._core.values import Json, dig

BEFORE_TRACKING = "before-first-apply"

_EARLIER_TOOLS = (BEFORE_TRACKING, "OpenAPI-Generator", "helm", "Terraform", "HashiCorp")


class Role(enum.Enum):
    US = enum.auto()
    HAND = enum.auto()
    EARLIER_TOOL = enum.auto()
    # Helm, while the object is still part of its release: listed like an earlier tool, respected like a controller.
    RELEASE = enum.auto()
    # A controller or another applier.
    CONTROLLER = enum.auto()
    # An entry of a dry run's answer, which only shows how lists are keyed.
    NOBODY = enum.auto()


class Manager(NamedTuple):
    name: str
    role: Role
    applies: bool = False
    time: str = ""

    @property
    def protects(self) -> bool:
        return self.role in (Role.CONTROLLER, Role.RELEASE)


NOBODY = Manager("", Role.NOBODY)


def is_our_entry(entry: Json, field_manager: str) -> bool:
    return entry.get("manager") == field_manager and not entry.get("subresource")


def in_helm_release(obj: Json) -> bool:
    return bool(
        dig(obj, "metadata", "annotations", "meta.helm.sh/release-name")
        or dig(obj, "metadata", "labels", "app.kubernetes.io/managed-by") == "Helm"
    )


def classify(entry: Json, field_manager: str, hand_managers: Sequence[str], shared_with_helm: bool) -> Manager:
    name = entry.get("manager") or ""
    if is_our_entry(entry, field_manager):
        role = Role.US
    elif entry.get("subresource") not in (None, "", "scale"):
        role = Role.CONTROLLER
    elif name in ("kubectl", "curl") or name.startswith("kubectl-") or name in hand_managers:
        role = Role.HAND
    elif name == "helm" and shared_with_helm:
        role = Role.RELEASE
    elif name in _EARLIER_TOOLS or name.startswith("terraform-provider-"):
        role = Role.EARLIER_TOOL
    else:
        role = Role.CONTROLLER
    return Manager(name, role, entry.get("operation") == "Apply", entry.get("time") or "")
