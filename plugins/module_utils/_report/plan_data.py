"""The `plan` return value, in full. The text and the reports are made from it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from .._core.objects import CRD, Ref
from .._core.paths import Path, format_path
from .._core.sensitive import masked
from .._core.values import ABSENT, Json, dig, maps_at
from .._merge.diff import diff
from .._model.approval import step_id
from .._model.change import Change
from .._model.order import wave_of
from .._model.outcome import State
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Step
from .._ownership.claims import UNCLAIMED
from .._ownership.shapes import Shape
from .._review.risks import Risk

# Objects of one kind have the same paths.
_path_text = lru_cache(maxsize=4096)(format_path)


def plan_data(plan: Plan, plan_id: str, risks: Sequence[Risk] = (), states: Sequence[State] = ()) -> Json:
    """`states` has one for each step of a plan that was applied."""
    objects = [{**step_data(step), **_unit(phase)} for phase in plan.phases for step in phase.steps]
    for entry, step, state in zip(objects, plan.steps, states):
        if step.changed:
            entry["outcome"] = state.value
    data: Json = {"id": plan_id, "server": plan.server, "summary": plan.summary()}
    data["risks"] = [
        {"rule": rule, **_identity(ref), "path": _path_text(path) or None, "message": message}
        for rule, ref, path, message in risks
    ]
    if plan.revision:
        data["revision"] = plan.revision.description
    if plan.revision and plan.revision.releases:
        data["releases"] = [release._asdict() for release in plan.revision.releases]
    if plan.units:
        data["units"] = [{"name": unit.name, "action": unit.action, "needs": list(unit.needs)} for unit in plan.units]
    if any(phase.title or phase.unit for phase in plan.phases):
        data["phases"] = [
            {
                "title": phase.title or _untitled(phase),
                "objects": len(phase.steps),
                "waits": phase.waits,
                **_unit(phase),
            }
            for phase in plan.phases
        ]
    return {**data, "objects": objects}


def _unit(phase: Phase) -> Json:
    return {"unit": phase.unit} if phase.unit else {}


def _untitled(phase: Phase) -> str:
    if phase.purpose is Purpose.REMOVAL:
        return "removals"
    return "Namespaces and CRDs" if phase.wave is None else "objects"


def step_data(step: Step) -> Json:
    entry = {
        "api_version": step.resource.api_version,
        **_identity(step.ref),
        "action": step.action.value,
        "verified": step.verified.value,
        "wave": wave_of(step.manifest),
        "changes": list(map(_change, step.changes)),
        "undeclared": [{"path": _path_text(field.path), "set_by": field.set_by} for field in step.undeclared],
    }
    if not (step.changed or step.note or step.hook):
        return entry
    deletion, is_crd = step.deletion, step.ref.group_kind == CRD
    optional = {
        "id": step.changed and step_id(step),
        "note": step.note,
        "hook": step.hook,
        "generated": step.manifest.has_generated_name and bool(step.ref.name),
        "cascade": deletion and deletion.options.get("propagationPolicy"),
        "takes": deletion and [{"group": ref.group, **_identity(ref)} for ref in deletion.takes],
        "defines": is_crd and step.action is Action.CREATE and _defines(dig(step.fingerprint, "spec")),
        "subtrees": is_crd and _subtrees(step.changes),
    }
    return {**entry, **{name: value for name, value in optional.items() if value}}


def with_new_schemas(data: Json, plan: Plan) -> Json:
    """With the fields of each new CRD, which `plan` does not list."""

    def unfolded(entry: Json, step: Step) -> Json:
        added = diff({}, {"spec": dig(step.fingerprint, "spec")}, UNCLAIMED, Shape(built_in=False))
        return {**entry, "changes": list(map(_change, added))}

    return {**data, "objects": [unfolded(e, s) if "defines" in e else e for e, s in zip(data["objects"], plan.steps)]}


def _identity(ref: Ref) -> Json:
    return {"kind": ref.kind, "namespace": ref.namespace or None, "name": ref.name}


def _change(change: Change) -> Json:
    before, after = change.before, change.after
    return {
        "op": change.op,
        "path": _path_text(change.path),
        "before": None if before is ABSENT else before if type(before) is str else masked(before),
        "after": None if after is ABSENT else after if type(after) is str else masked(after),
        "set_by": change.set_by,
    }


def _defines(spec: Json) -> str:
    versions = ", ".join(str(version.get("name")) for version in maps_at(spec, "versions"))
    return f"{dig(spec, 'names', 'kind')}, {dig(spec, 'scope')}, in {versions}"


def _subtrees(changes: Sequence[Change]) -> list[str]:
    """The fields of a CRD's schema that come or go whole. A new rule on an old field is none: it may refuse objects."""
    roots: dict[Path, None] = {}
    for change in changes:
        path, depth = change.path, len(change.within or ())
        if depth and path[3:5] == ("schema", "openAPIV3Schema"):
            if depth <= 5:
                roots[path[:5]] = None
            elif "properties" in (path[depth - 2], path[depth - 1]):
                roots[path[: depth + (path[depth - 2] != "properties")]] = None
    return list(map(_path_text, roots))
