"""Values that the server assigns. A dry run invents them, so a plan must not promise them."""

from __future__ import annotations

from .._core.objects import SERVICE, Ref
from .._core.paths import ANY, Path, find, remove_all
from .._core.values import ABSENT, Json, clone, dig
from .model import KNOWN_AFTER_APPLY, Change
from .shapes import Shape

_SERVICE_FIELDS: tuple[Path, ...] = (
    ("spec", "clusterIP"),
    ("spec", "clusterIPs"),
    ("spec", "healthCheckNodePort"),
    ("spec", "ports", ANY, "nodePort"),
)


def is_assigned(ref: Ref, path: Path, value: object) -> bool:
    general = tuple(segment if isinstance(segment, str) else ANY for segment in path)
    return ref.group_kind == SERVICE and value != "None" and any(general[: len(p)] == p for p in _SERVICE_FIELDS)


def to_be_assigned(ref: Ref, declared: Json) -> list[Change]:
    """The fields of a new object that people look for in a plan, though only the run will tell their values."""
    spec = declared.get("spec")
    if ref.group_kind != SERVICE or not isinstance(spec, dict) or spec.get("type") == "ExternalName":
        return []
    paths: list[Path] = [] if spec.get("clusterIP") else [("spec", "clusterIP")]
    if spec.get("type") in ("NodePort", "LoadBalancer") and spec.get("allocateLoadBalancerNodePorts") is not False:
        unset = [port for port in spec.get("ports") or [] if not dig(port, "nodePort")]
        paths += [("spec", "ports", Shape(True).key_of(port, ("port", "protocol"), ()), "nodePort") for port in unset]
    return [Change("add", path, ABSENT, KNOWN_AFTER_APPLY) for path in paths]


def without_assigned(ref: Ref, obj: Json) -> Json:
    if ref.group_kind != SERVICE:
        return obj
    copy: Json = clone(obj)
    for pattern in _SERVICE_FIELDS:
        if not (pattern[1] in ("clusterIP", "clusterIPs") and dig(obj, "spec", "clusterIP") == "None"):
            remove_all(copy, pattern)
    return copy


def with_invented_as(ref: Ref, answer: Json, known: list[Json], stand_in: object) -> Json:
    """A dry run's answer in which each assigned value that no `known` object has is `stand_in`, or gone if ABSENT."""
    if ref.group_kind != SERVICE:
        return answer
    copy: Json = clone(answer)
    real = [holder[name] for obj in known for pattern in _SERVICE_FIELDS for holder, name in find(obj, pattern)]
    real += [[value] for value in real]
    for holder, name in [place for pattern in _SERVICE_FIELDS for place in find(copy, pattern)]:
        if holder[name] not in real:
            holder[name] = [stand_in] if isinstance(holder[name], list) else stand_in
            if stand_in is ABSENT:
                del holder[name]
    return copy
