"""A field is immutable if the server refuses it in an update and accepts it in a new object."""

from __future__ import annotations

from collections.abc import Callable

from ..._core.paths import Path, overlap, value_at
from ..._core.quantities import same_quantity
from ..._core.sensitive import exposed
from ..._core.values import ABSENT, Json, canonical, is_zero, same
from ..._merge.assigned import is_assigned
from ..._merge.exclusive import with_field
from ..._model.change import Change
from ..._model.manifest import Manifest
from ..context import Context
from .probes import as_new_object, refusal_as_new
from .refusals import Fault, cause_path, faults_in

_MOST_TRIED = 16


def faults_as_new(context: Context, manifest: Manifest, obj: Json, faults: set[Fault]) -> set[Fault] | None:
    """Those of an update's faults that a new object would have too. None if the server does not say."""
    error = refusal_as_new(context, manifest, obj, obj)
    if error is None:
        return set()
    return None if error.is_not_permitted or error.is_dry_run_refused else faults & faults_in(error)


def immutable_faults(
    context: Context, manifest: Manifest, target: Json, faults: set[Fault], static: set[Fault]
) -> set[Fault]:
    """`static` are those that the target has as a new object, perhaps only for a value that the server gave it."""
    planned = context.planned_schema(manifest.resource)
    if planned and "oldSelf" not in canonical(planned):
        return set()
    if not static:
        return faults
    lasting = faults_as_new(context, manifest, context.lean(manifest.resource, target), static)
    return faults - (static if lasting is None else lasting)


def fields_at_fault(
    faults: set[Fault], intended: list[Change], live: Json, target: Json, faults_of: Callable[[Json], set[Fault]]
) -> list[Path]:
    """Where the server blames a whole spec, each changed field in it is tried alone."""
    fields: list[Path] = []
    for fault in sorted(faults):
        path = cause_path({"field": fault[0]})
        inside = list(dict.fromkeys(c.path[:2] for c in intended if overlap(c.path, path) and c.path[0] != "metadata"))
        inside = [field for field in inside if isinstance(field[-1], str)]
        if len(path) < 2 and 1 < len(inside) <= _MOST_TRIED:
            inside = [f for f in inside if fault in faults_of(with_field(live, f, value_at(target, f)))] or inside
        fields += [path] if len(path) > 1 else inside or [path or ("spec",)]
    return list(dict.fromkeys(fields))


def silently_undone(
    context: Context, manifest: Manifest, live: Json, target: Json, lost: list[Change]
) -> tuple[list[Path], list[str]]:
    """Of the changes that a dry run's answer lacks, those that a new object would have, and warnings.

    The others are no changes at all: a default that comes back, or a value that the server or a webhook respells.
    """
    suspects = [change for change in lost if not _is_plainly_harmless(manifest, change)]
    if any(change.op == "remove" for change in suspects):
        lean = context.lean(manifest.resource, live)
        suspects = [change for change in suspects if change.op != "remove" or value_at(lean, change.path) is not ABSENT]
    fresh = as_new_object(context, manifest, target) if suspects else None
    if fresh is None:
        return [], []
    undone, warnings = [], []
    for change in suspects:
        now, anew = value_at(live, change.path), value_at(fresh, change.path)
        if not same(anew, now) and (change.op == "remove" or same(anew, exposed(change.after))):
            undone.append(change.path)
        elif change.op == "add" and anew is ABSENT and context.options.strict_fields:
            warnings.append(manifest.describe("the server does not store this field.", change.path))
    return undone, warnings


def _is_plainly_harmless(manifest: Manifest, change: Change) -> bool:
    before, after = exposed(change.before), exposed(change.after)
    if change.op == "remove":
        return is_assigned(manifest.ref, change.path, before) or is_zero(before)
    return manifest.resource.built_in and (is_zero(after) or same_quantity(change.path, after, before))
