"""Tells whether a change to another object of the same run may lift a refusal."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..._cluster.answers import ApiError
from ..._core.objects import NAMESPACE, Ref
from ..._core.paths import ANY, Path, find
from ..._core.sensitive import exposed
from ..._core.values import Json, same, without
from ..._model.manifest import Manifest
from ..._model.order import stage_of, wave_of
from ..context import Context


def may_consult_others(error: ApiError) -> bool:
    """Whether admission refused. Validation looks at one object alone."""
    return (error.status == 403 or error.is_from_admission) and not error.is_not_permitted


def awaits_a_change(context: Context, manifest: Manifest, error: ApiError) -> bool:
    """Whether the refusal names an object that the run changes before this one."""
    if not may_consult_others(error):
        return False
    reason = _reason(error)
    names = _words(reason)
    if not error.is_from_admission:
        # Kubernetes' own plugins may name only the kind. A policy that does so is usually banning its use.
        names.update(_texts(without(manifest.body, "metadata")))
    changing = [
        ref for ref in context.facts.changing if ref.name in names and _is_written_before(context, ref, manifest)
    ]
    changing += [
        ref for ref in context.cluster.planned_refs() if ref.name in names and context.cluster.planned_object(ref)
    ]
    return any(_is_about(reason, ref, manifest.ref) for ref in changing)


def handovers_to(context: Context, manifest: Manifest) -> list[tuple[Ref, Any]]:
    """Each value that the manifest declares, and that another object of its kind gives up in the same field."""
    siblings = (step for ref, step in context.facts.changing.items() if ref.group_kind == manifest.ref.group_kind)
    return [
        (step.ref, exposed(change.before))
        for step in siblings
        if step.ref != manifest.ref and (wave_of(step.manifest) or 0) <= (wave_of(manifest) or 0)
        for change in step.changes
        if change.op != "add" and _declares(manifest.body, change.path, exposed(change.before))
    ]


def awaits_a_handover(context: Context, manifest: Manifest, error: ApiError) -> bool:
    """Whether the refusal is about a value that only one object may have, and its holder gives it up in this input.

    Admission names the holder, as with a default class or a host. The server's allocators name the value.
    """
    if may_consult_others(error):
        return any(ref.name in _words(_reason(error)) for ref, _value in handovers_to(context, manifest))
    return is_taken(error) and any(
        str(value) in _words(error.message) for _ref, value in handovers_to(context, manifest)
    )


def is_taken(error: ApiError) -> bool:
    """Whether another object has the address or the port, which is no fault of this one's fields."""
    return "already allocated" in error.message


def _declares(body: Json, path: Path, value: Any) -> bool:
    anywhere = tuple(segment if isinstance(segment, str) else ANY for segment in path)
    return any(same(container[position], value) for container, position in find(body, anywhere))


def _reason(error: ApiError) -> str:
    """What comes before it names the refused object itself, and the webhook."""
    return re.split("is forbidden: |denied (?:the )?request: ", error.message, maxsplit=1)[-1]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w.:-]*\w", text))


def _is_about(reason: str, ref: Ref, refused: Ref) -> bool:
    # Almost any refusal mentions its namespace.
    if ref == refused or ref.group_kind == NAMESPACE or ref.namespace not in ("", refused.namespace):
        return False
    words = "[ -]?".join(re.findall(r"[A-Z]?[^A-Z]+|[A-Z]", ref.kind))
    return bool(re.search(rf"(?i)\b{words}(e?s)?\b", reason))


def _is_written_before(context: Context, ref: Ref, manifest: Manifest) -> bool:
    def turn(of: Manifest) -> tuple[bool, int, int]:
        wave = wave_of(of)
        return wave is not None, wave or 0, stage_of(of)

    return ref in context.facts.inputs and turn(context.facts.inputs[ref]) < turn(manifest)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
