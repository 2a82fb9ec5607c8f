"""Plans the units that stay, each on top of its needs.

What a unit declares is known only once it is planned, and can show that it needs another unit or hands an object to
one. So planning goes in rounds, and a round plans again only the units whose plans rest on something that has changed.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from .._cluster.answers import UnreachableError
from .._cluster.planned import PlannedCluster, Plans
from .._cluster.reading import read_objects
from .._cluster.resources import NAMESPACES
from .._core.errors import KubeplanError
from .._core.objects import CRD, namespace_ref, ref_of
from .._core.parallel import attempt_all
from .._core.sensitive import masked
from .._core.values import ABSENT, Json, canonical
from .._model.options import Options
from .._pipeline.job import Planned
from .._pipeline.session import Session
from .._plan.rollout.phases import phases_of
from . import graph
from .claims import AmongUnits, Claims, marks_on
from .members import Members
from .request import Loaded, StackRequest, UnitRequest, in_unit

# Planning is rendering and comparing, which more threads than cores only slow down.
_PLANS_AT_ONCE = (os.cpu_count() or 1) + 1


class Inputs:
    """Each unit's chart or manifests. They are read once, however often the unit is planned."""

    def __init__(self) -> None:
        self._read: dict[str, Loaded | KubeplanError] = {}

    def read(self, units: Iterable[UnitRequest], limit: int) -> dict[str, KubeplanError]:
        """Returns the faults."""
        units = list(units)
        new = [unit for unit in units if unit.name not in self._read]
        self._read.update(zip((unit.name for unit in new), attempt_all(lambda unit: unit.read(), new, limit)))
        return {u.name: fault for u in units if isinstance(fault := self._read[u.name], KubeplanError)}

    def __getitem__(self, unit: str) -> Loaded:
        if isinstance(found := self._read[unit], KubeplanError):
            raise found
        return found


class _Basis(NamedTuple):
    """What a unit is planned on. A number stands for each need's plan."""

    needs: tuple[int, ...]
    namespaces: tuple[str, ...]


def for_a_unit(options: Options, waits: bool) -> Options:
    """No unit is a task's only write, so each new object gets its dry run."""
    waiting = replace(options.waiting, enabled=options.waiting.enabled or waits)
    return replace(options, waiting=waiting, review=replace(options.review, reviewed=True))


def effects_without_removals(planned: Planned) -> Plans:
    """The cluster as a unit's dependents find it, since all pruning comes last."""
    removed = {step.ref for step in planned.plan.steps if step.removes}
    return {ref: effect for ref, effect in planned.effects.items() if ref not in removed}


def _waiting(planned: Planned) -> Planned:
    """For a unit that was planned before another was found to need it. Its steps stay the same."""
    if planned.context.options.waiting.enabled:
        return planned
    context = replace(planned.context, options=for_a_unit(planned.context.options, waits=True))
    return replace(
        planned, context=context, plan=replace(planned.plan, phases=phases_of(planned.plan.steps, wait=True))
    )


def _shows_a_secret(planned: Planned) -> bool:
    steps = (step for step in planned.plan.steps if step.changed and step.ref.group_kind != CRD)
    text = canonical(
        [
            masked(value)
            for step in steps
            for change in step.changes
            for value in (change.before, change.after)
            if value is not ABSENT
        ]
    )
    return planned.context.secrets.scrub(text) != text


class UnitPlanner:
    def __init__(self, session: Session, request: StackRequest, inputs: Inputs, members: Members) -> None:
        self._session = session
        self._request = request
        self._inputs = inputs
        self._members = members
        self._units = {name: unit for name, unit in request.units.items() if not unit.leaves}
        self._limit = min(request.parallel, _PLANS_AT_ONCE)
        self.needs = {name: [n for n in unit.needs if n in self._units] for name, unit in self._units.items()}
        self.plans: dict[str, Planned] = {}
        # By name, the Namespaces that create_namespace asks for. They are written ahead of all units.
        self.namespaces: dict[str, Planned] = {}
        self.claims = Claims({})
        self._errors: dict[str, KubeplanError] = {}
        self._jobs: dict[str, AmongUnits] = {}
        self._bases: dict[str, _Basis] = {}
        self._counter = count()
        self._waited_for: set[str] = set()
        self._replanned_for_secrets: set[str] = set()
        self._numbers: dict[str, int] = {}
        # For each unit that was refused, the units on top of which it has been tried in search of a need.
        self._tried_after: dict[str, set[str]] = {}

    def plan(self) -> list[KubeplanError]:
        """Returns every unit's fault. What `only` leaves out is planned too if it may declare an object that goes."""
        selected = [name for name in self._units if self._request.selects(name)]
        self._plan_namespaces(selected)
        self._settle(selected)
        removes = any(unit.leaves and self._request.selects(name) for name, unit in self._request.units.items())
        if len(selected) < len(self._units) and (removes or any(job.concerns_others for job in self._jobs.values())):
            self._settle(list(self._units))
        for name in self._those_waited_for().intersection(self.plans):
            self.plans[name] = _waiting(self.plans[name])
        return [*(in_unit(n, self._errors[n]) for n in self._units if n in self._errors), *self.claims.conflicts()]

    def gives_up(self, unit: str, live: Json) -> bool:
        """Whether the stack lets this unit take an object that is marked as another's."""
        ref = ref_of(live)
        is_only_planned = ref == namespace_ref(ref.name) and ref.name in self.namespaces
        return is_only_planned or any(self._members.belongs_to_another(unit, mark) for mark in marks_on(live))

    def cluster_after(self, units: Iterable[str], also: Iterable[Plans] = ()) -> PlannedCluster:
        layers = [planned.effects for planned in self.namespaces.values()]
        layers += [effects_without_removals(self.plans[unit]) for unit in units if self.plans[unit].plan.changed]
        return self._session.cluster.after({ref: effect for layer in (*layers, *also) for ref, effect in layer.items()})

    def _plan_namespaces(self, selected: list[str]) -> None:
        request, units = self._request, [self._units[name] for name in selected]
        asked = [request.namespace] * request.create_namespace
        asked += [unit.namespace for unit in units if unit.creates_namespace and unit.namespace]
        found = read_objects(self._session.cluster, [(NAMESPACES, namespace_ref(name)) for name in set(asked)])
        # An account that is confined to a namespace may not read it.
        missing = [name for name in dict.fromkeys(asked) if found[namespace_ref(name)] is None]

        def plan_creation(name: str) -> Planned:
            job, options, _warnings = request.creation_of(name)
            return self._session.plan(job, for_a_unit(options, waits=False))

        # A unit whose Namespace cannot be created says so itself.
        planned = zip(missing, attempt_all(plan_creation, missing, self._session.cluster.concurrency))
        self.namespaces = {name: each for name, each in planned if isinstance(each, Planned)}

    def _settle(self, names: list[str]) -> None:
        unread = self._inputs.read((self._units[name] for name in names), self._request.parallel)
        self._errors.update(unread)
        names = [name for name in names if name not in unread]
        while True:
            numbers = dict(self._numbers)
            self._waited_for = self._those_waited_for()
            order = {name: self._needs_in_run(name) for name in names}
            graph.work_through(order, self._plan_if_due, self._limit)
            has_news = self._learn(self.plans) or self._search_for_needs(names) or self._numbers != numbers
            if not (has_news or self._drop_plans_that_show_secrets()):
                return

    def _drop_plans_that_show_secrets(self) -> bool:
        """A plan hides what was known to be secret when it was made, and a later unit may have told of more."""
        doubted = [name for name in self.plans if name not in self._replanned_for_secrets and len(self.plans) > 1]
        showing = [name for name in doubted if _shows_a_secret(self.plans[name])]
        self._replanned_for_secrets.update(showing)
        for name in showing:
            del self._bases[name]
        return bool(showing)

    def _those_waited_for(self) -> set[str]:
        """A unit that has let go of a need for one that leaves is waited for too, ahead of that one's removal."""
        needed = {other for name in self._units if self._request.selects(name) for other in self.needs[name]}
        return {n for n in needed | self._members.needing_one_that_left() if not self._units[n].chose_wait}

    def _needs_in_run(self, name: str) -> list[str]:
        """A unit that `only` leaves out is planned just to learn what it declares. No unit that runs rests on it."""
        selects = self._request.selects
        return [other for other in graph.all_needs(self.needs, name) if selects(other) or not selects(name)]

    def _plan_if_due(self, name: str) -> bool:
        needs = self._needs_in_run(name)
        if any(other not in self.plans for other in needs):
            return False
        changing = tuple(self._numbers[other] for other in needs if self.plans[other].plan.changed)
        basis = _Basis(changing, tuple(self.namespaces))
        if self._bases.get(name) != basis or not self._jobs[name].holds_with(self.claims):
            self._bases[name] = basis
            self._numbers[name] = next(self._counter)
            self._jobs[name] = AmongUnits(name, self._inputs[name].job, self.claims, self.gives_up)
            self.plans.pop(name, None)
            self._errors.pop(name, None)
            if isinstance(outcome := self._attempt(name, self._jobs[name], needs), Planned):
                self.plans[name] = outcome
            else:
                self._errors[name] = outcome
        return name in self.plans

    def _attempt(self, name: str, job: AmongUnits, after: Iterable[str]) -> Planned | KubeplanError:
        options = for_a_unit(self._inputs[name].options, name in self._waited_for)
        try:
            return self._session.plan(job, options, self.cluster_after(after))
        except UnreachableError:
            raise
        except KubeplanError as error:
            return error

    def _learn(self, plans: Mapping[str, Planned]) -> bool:
        """Takes up what these plans declare, and returns whether that has added a need or made a Namespace moot."""
        record_namespace = [namespace_ref(self._request.namespace)] * bool(self._request.units)
        self.claims = Claims({name: plans[name] for name in self._units if name in plans}, record_namespace)
        declared = [name for name in self.namespaces if self._run_declares(name)]
        for name in declared:
            del self.namespaces[name]
        added = [self._add_need(name, other) for name in plans for other in self.claims.found_needs(name)]
        return bool(declared) or any(added)

    def _run_declares(self, namespace: str) -> bool:
        return any(map(self._request.selects, self.claims.declarers(namespace_ref(namespace))))

    def _add_need(self, name: str, other: str) -> bool:
        """One that would close a circle is left out: the two may well run in the order that is written."""
        if other in self.needs[name] or name in graph.all_needs(self.needs, other):
            return False
        self.needs[name].append(other)
        return True

    def _search_for_needs(self, names: Collection[str]) -> bool:
        """A unit that was refused may lack another's Namespace or CRD. On top of all others, its plan tells whose."""

        def search(name: str) -> Planned | KubeplanError | None:
            others = [
                other
                for other in graph.in_order(self.needs)
                if other in self.plans
                and self.plans[other].plan.changed
                and (self._request.selects(other) or not self._request.selects(name))
                and name not in graph.all_needs(self.needs, other)
            ]
            tried = self._tried_after.setdefault(name, set(self._needs_in_run(name)))
            if tried.issuperset(others):
                return None
            tried.update(others)
            return self._attempt(name, AmongUnits(name, self._inputs[name].job, self.claims, self.gives_up), others)

        refused = [name for name in names if name in self._errors]
        found = {}
        for name, outcome in zip(refused, attempt_all(search, refused, self._limit)):
            if isinstance(outcome, Planned):
                found[name] = outcome
                hint = "It can be planned after the other units, so name the one that it depends on in needs."
                self._errors[name] = KubeplanError(f"{self._errors[name]}\n{hint}", **self._errors[name].details)
            elif outcome:
                # This fault remains whichever units come first.
                self._errors[name] = outcome
        return bool(found) and self._learn({**self.plans, **found})
