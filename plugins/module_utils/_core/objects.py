"""What names a Kubernetes object, and the marks that this collection leaves on one."""

from __future__ import annotations

import re
from typing import NamedTuple

from .paths import printable
from .values import Json, dig, maps_at, without

MANAGED_BY = "kubeplan.core/managed-by"
# Which of an object's fields hold secrets.
SENSITIVE = "kubeplan.core/sensitive"
PART_OF = "applyset.kubernetes.io/part-of"
APPLYSET_ID = "applyset.kubernetes.io/id"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

SENSITIVE_PATH = ("metadata", "annotations", SENSITIVE)
MANAGED_BY_PATH = ("metadata", "annotations", MANAGED_BY)
PART_OF_PATH = ("metadata", "labels", PART_OF)
LAST_APPLIED_PATH = ("metadata", "annotations", LAST_APPLIED)
WAVE_PATH = ("metadata", "annotations", "kubeplan.core/wave")
# How often restart_on_change has seen the content of a ConfigMap or a Secret change.
REVISION_PATH = ("metadata", "annotations", "kubeplan.core/revision")

# Counters that the cluster keeps in annotations, as it keeps `generation`.
COUNTER_ANNOTATIONS = ("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")

SERVER_METADATA = (
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
)

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
NAMESPACE = ("", "Namespace")
SECRET = ("", "Secret")
SERVICE = ("", "Service")
JOB = ("batch", "Job")
CLAIM = ("", "PersistentVolumeClaim")
DATA_BEARING = frozenset({CRD, NAMESPACE, CLAIM, ("", "PersistentVolume")})

_WAVE = re.compile(r"\s*[+-]?[0-9]{1,9}\s*")
_BUILT_IN_K8S_IO = (
    "admissionregistration apiextensions apiregistration authentication authorization certificates coordination "
    "discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource "
    "scheduling storage storagemigration"
)
BUILT_IN_GROUPS = frozenset(
    ["", "apps", "autoscaling", "batch", "extensions", "policy"] + [f"{g}.k8s.io" for g in _BUILT_IN_K8S_IO.split()]
)


class Ref(NamedTuple):
    """An object's identity. It has no version, since all versions serve the same object."""

    group: str
    kind: str
    namespace: str
    name: str

    @property
    def group_kind(self) -> tuple[str, str]:
        return self.group, self.kind

    def __str__(self) -> str:
        return printable(f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}")


def split_api_version(api_version: str) -> tuple[str, str]:
    group, _slash, version = api_version.rpartition("/")
    return group, version


def ref_of(obj: Json) -> Ref:
    metadata = obj["metadata"]
    group = split_api_version(obj["apiVersion"])[0]
    return Ref(group, obj["kind"], metadata.get("namespace") or "", metadata.get("name") or "")


def namespace_ref(name: str) -> Ref:
    return Ref(*NAMESPACE, "", name)


def same_object(left: Json, right: Json) -> bool:
    """As opposed to a namesake."""
    return dig(left, "metadata", "uid") == dig(right, "metadata", "uid")


def wave_in(obj: Json) -> int | None:
    wave = _WAVE.fullmatch(str(dig(obj, *WAVE_PATH)))
    return int(wave[0]) if wave else None


def is_terminating(obj: Json) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def held_by(live: Json) -> str:
    finalizers = (dig(live, "metadata", "finalizers") or []) + (dig(live, "spec", "finalizers") or [])
    return printable(f", held by the finalizers {', '.join(map(str, finalizers))}") if finalizers else ""


def conditions_of(obj: Json) -> list[Json]:
    return maps_at(obj, "status", "conditions")


def find_condition(obj: Json, name: str, status: str | None = None) -> Json | None:
    matching = (c for c in conditions_of(obj) if c.get("type") == name and status in (None, str(c.get("status"))))
    return next(matching, None)


def content(obj: Json, has_status: bool) -> Json:
    """The part of an object that a manifest can set. It shares its values with the object."""
    trimmed = without(obj, "status") if has_status else dict(obj)
    trimmed["metadata"] = without(obj.get("metadata") or {}, *SERVER_METADATA)
    return trimmed


def with_metadata(obj: Json, **fields: object) -> Json:
    return {**obj, "metadata": {**obj["metadata"], **fields}}


def with_mark(obj: Json, path: tuple[str, str, str], value: str) -> Json:
    """A copy with one more label or annotation."""
    _metadata, section, key = path
    return with_metadata(obj, **{section: {**(obj["metadata"].get(section) or {}), key: value}})


def without_counters(obj: Json) -> Json:
    return without_marks(obj, *(("metadata", "annotations", name) for name in COUNTER_ANNOTATIONS))


def without_marks(obj: Json, *paths: tuple[str, str, str]) -> Json:
    """A copy without these labels or annotations, and without a section that held nothing else."""
    metadata = dict(obj["metadata"])
    for _metadata, section, key in paths:
        if isinstance(metadata.get(section), dict) and key in metadata[section]:
            metadata[section] = without(metadata[section], key)
            if not metadata[section]:
                del metadata[section]
    return {**obj, "metadata": metadata}
