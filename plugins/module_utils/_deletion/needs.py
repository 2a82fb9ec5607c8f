"""The objects without which a workload's Pods cannot start."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._core.objects import CLAIM, Ref, ref_of
from .._core.values import Json, dig

# Each field of a Pod that names another object, with that object's kind.
_REFERENCES = {
    **dict.fromkeys(("configMapKeyRef", "configMapRef", "configMap"), "ConfigMap"),
    **dict.fromkeys(("secretKeyRef", "secretRef", "secretName", "secret", "imagePullSecrets"), "Secret"),
    "claimName": CLAIM[1],
    "serviceAccountName": "ServiceAccount",
}


def needed_by(workload: Json) -> set[Ref]:
    """The fields count wherever they stand, so custom kinds that embed a Pod's are covered."""
    namespace = ref_of(workload).namespace
    return {Ref("", kind, namespace, name) for kind, name in _references(workload.get("spec"), "")}


def _references(value: Any, field: str) -> Iterator[tuple[str, str]]:
    name = dig(value, "name") or value
    if field in _REFERENCES and isinstance(name, str):
        yield _REFERENCES[field], name
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _references(inner, key)
    elif isinstance(value, list):
        for item in value:
            yield from _references(item, field)
