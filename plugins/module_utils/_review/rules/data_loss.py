"""A step that destroys stored data, or puts it out of reach."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.errors import listed
from ..._core.objects import CRD, DATA_BEARING, NAMESPACE
from ..._core.values import Json, maps_at
from ..._deletion.stateful_sets import deletes_claims
from ..._model.step import Action, Step
from ..findings import Finding, sides, text_at
from . import scale_down


def check(step: Step) -> Iterator[Finding]:
    before, after = sides(step)
    if step.action in (Action.DELETE, Action.REPLACE):
        verb = "is deleted" if step.action is Action.DELETE else "is replaced"
        held = {NAMESPACE: "all that is in it", CRD: "every object of its kind"}.get(step.ref.group_kind, "its data")
        claims = [str(ref) for ref in (step.deletion.takes if step.deletion else ()) if ref.group_kind in DATA_BEARING]
        if step.ref.group_kind in DATA_BEARING:
            yield Finding((), f"{verb}, with {held}")
        elif claims:
            yield Finding((), f"{verb}, with {listed(claims)}")
        elif step.deletion and step.deletion.may_take_data:
            yield Finding((), f"{verb}, and may take along data that this account cannot list")
    elif step.ref.group_kind == CRD:
        if step.drops:
            yield Finding(("spec", "versions"), "drops stored values", step.drops)
        if ended := [version for version in _served(before) if version not in _served(after)]:
            yield Finding(("spec", "versions"), "stops serving a version", listed(ended))
    elif deletes_claims(before, after):
        lowered = next(scale_down.check(step), Finding(("spec", "ordinals"), ""))
        yield lowered._replace(effect="deletes the claims of the replicas that go")


def _served(crd: Json) -> list[str]:
    return [text_at(version, "name") for version in maps_at(crd, "spec", "versions") if version.get("served")]
