"""Which unit declares which object. That tells which unit needs which, and lets an object move between two."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from .._bundle.parent import applyset_id, parent_ref
from .._core.errors import KubeplanError
from .._core.objects import CRD, MANAGED_BY_PATH, PART_OF_PATH, Ref
from .._core.values import Json, dig
from .._helm.contents import release_of
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.outcome import Applied
from .._pipeline.job import Job, Planned
from .._plan.context import Context
from .._plan.other_units import OtherUnits
from .record import RELEASE, Identity


def mark_of(identity: Identity) -> object:
    """What the members of this release or bundle carry."""
    if identity.type == RELEASE:
        return identity.namespace, identity.name
    return applyset_id(parent_ref(identity.name, identity.namespace))


def marks_on(live: Json) -> list[object]:
    """A bundle can hold an object of which it has only set some fields. That one is not the bundle's to give."""
    return [release_of(live), dig(live, *MANAGED_BY_PATH) and dig(live, *PART_OF_PATH)]


class Claims:
    """What the units that have been planned so far declare and use."""

    def __init__(self, plans: Mapping[str, Planned], also_used: Iterable[Ref] = ()) -> None:
        self._declared: dict[Ref, dict[str, Manifest]] = {}
        self._users: dict[Ref, set[str]] = {ref: {""} for ref in also_used}
        self._plans = plans
        for unit, planned in plans.items():
            for ref in planned.context.facts.in_use:
                self._users.setdefault(ref, set()).add(unit)
            for manifest in _declared_by(planned):
                self._declared.setdefault(manifest.ref, {})[unit] = manifest

    def declarers(self, ref: Ref) -> list[str]:
        """First the unit that the object belongs to, then the charts that only bring it along in crds/."""
        found = self._declared.get(ref, {})
        return sorted(found, key=lambda unit: _comes_with_chart(found[unit]))

    def beyond(self, unit: str, ref: Ref) -> tuple[bool, bool]:
        """Whether another unit declares the object, and whether another uses it."""
        return bool({*self._declared.get(ref, ())} - {unit}), bool(self._users.get(ref, set()) - {unit})

    def found_needs(self, unit: str) -> list[str]:
        """The units with a Namespace or a CRD that this one uses, or with an object that it patches."""
        facts = self._plans[unit].context.facts
        shared = (
            ref
            for ref, manifest in facts.inputs.items()
            if _comes_with_chart(manifest) or self._plans[unit].context.options.state is DesiredState.PATCHED
        )
        first = (declarers[0] for ref in (*sorted(facts.in_use), *shared) if (declarers := self.declarers(ref)))
        return [other for other in dict.fromkeys(first) if other != unit]

    def conflicts(self) -> Iterator[KubeplanError]:
        for ref, found in self._declared.items():
            owners = [unit for unit, manifest in found.items() if not _comes_with_chart(manifest)]
            # A chart leaves a CRD of its crds/ to another release, but would undo what a bundle sets.
            if len(owners) > 1 or (owners and len(found) > 1 and not self._is_release(owners[0])):
                remedy = "Take it out of all but one" if len(owners) > 1 else "Set skip_crds: true for the chart"
                yield KubeplanError(f"{ref} is in the units {' and '.join(found)}. {remedy}.", object=str(ref))

    def _is_release(self, unit: str) -> bool:
        return self._plans[unit].context.options.ownership.helm_release


def _declared_by(planned: Planned) -> Iterator[Manifest]:
    if planned.context.options.state is DesiredState.PRESENT:
        inputs = planned.context.facts.inputs.values()
        yield from (m for m in inputs if m.ref.name and not m.traits.hook and m.origin.name != "create_namespace")


def _comes_with_chart(manifest: Manifest) -> bool:
    return manifest.traits.prerequisite and manifest.ref.group_kind == CRD


class AmongUnits(OtherUnits):
    """A unit's job, which it tells of the other units. It keeps its answers, since the plan rests on them."""

    def __init__(self, unit: str, job: Job, claims: Claims, gives_up: Callable[[str, Json], bool]) -> None:
        self._unit = unit
        self._job = job
        self._gives_up = gives_up
        self._answers: dict[Ref, tuple[bool, bool]] = {}
        self._claims = claims
        self._has_taken = False

    def plan(self, context: Context) -> Planned:
        return replace(self._job.plan(replace(context, other_units=self)), job=self)

    def result(self, context: Context, applied: Applied, duration: int | None) -> Json:
        return self._job.result(context, applied, duration)

    def declare(self, ref: Ref) -> bool:
        return self._answers.setdefault(ref, self._claims.beyond(self._unit, ref))[0]

    def use(self, ref: Ref) -> bool:
        return self._answers.setdefault(ref, self._claims.beyond(self._unit, ref))[1]

    def give_up(self, live: Json) -> bool:
        answer = self._gives_up(self._unit, live)
        self._has_taken |= answer
        return answer

    @property
    def concerns_others(self) -> bool:
        """Whether an object leaves this unit or comes to it, so that it matters what the others declare."""
        return bool(self._answers) or self._has_taken

    def holds_with(self, claims: Claims) -> bool:
        return all(claims.beyond(self._unit, ref) == answer for ref, answer in self._answers.items())
