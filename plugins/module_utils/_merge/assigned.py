"""Values that the server assigns. A dry run invents them, so a plan must not promise them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.objects import SERVICE, Ref
from .._core.paths import ANY, Path, find
from .._core.values import ABSENT, Json, clone, dig
from .._model.change import KNOWN_AFTER_APPLY, Change
from .._ownership.shapes import Shape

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


def without_held(ref: Ref, obj: Json, holder: Json) -> Json:
    """The object without the address and ports that `holder` has, so that a dry run does not collide with it."""
    return _replaced(ref, obj, [holder], lambda value, held: value in held and value not in ("None", ["None"]), ABSENT)


def with_invented_as(ref: Ref, answer: Json, known: list[Json], stand_in: object) -> Json:
    """A dry run's answer in which each assigned value that no `known` object has is `stand_in`, or gone if ABSENT."""
    if any(answer is obj for obj in known):
        return answer
    return _replaced(ref, answer, known, lambda value, real: value not in real, stand_in)


def without_unknown_values(ref: Ref, obj: Json) -> Json:
    """A planned object as the server can be asked about it."""
    return _replaced(ref, obj, [], lambda value, _none: value in (KNOWN_AFTER_APPLY, [KNOWN_AFTER_APPLY]), ABSENT)


def _places(obj: Json) -> list[tuple[Any, Any]]:
    return [place for pattern in _SERVICE_FIELDS for place in find(obj, pattern)]


def _values(objects: list[Json]) -> list[Any]:
    values = [parent[name] for obj in objects for parent, name in _places(obj)]
    return values + [[value] for value in values]


def _replaced(
    ref: Ref, obj: Json, others: list[Json], chosen: Callable[[Any, list[Any]], bool], stand_in: object
) -> Json:
    """`chosen` is given each assigned value of the object, and all those of the `others`."""
    if ref.group_kind != SERVICE:
        return obj
    theirs = _values(others)
    copy: Json = clone(obj)
    for parent, name in _places(copy):
        if chosen(parent[name], theirs) and stand_in is ABSENT:
            del parent[name]
        elif chosen(parent[name], theirs):
            parent[name] = [stand_in] if isinstance(parent[name], list) else stand_in
    return copy
