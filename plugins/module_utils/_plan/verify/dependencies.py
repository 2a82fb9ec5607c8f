"""Tells whether a change to another object of the same run may lift a refusal."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..._cluster.answers import ApiError
from ..._core.objects import NAMESPACE, Ref
from ..._core.values import without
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
    # What comes before the reason names the refused object itself, and the webhook.
    reason = re.split("is forbidden: |denied (?:the )?request: ", error.message, maxsplit=1)[-1]
    names = set(re.findall(r"[\w.:-]*\w", reason))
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
