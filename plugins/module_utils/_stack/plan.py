"""The plan of a whole stack: its units' plans, those of the units that leave, and what becomes of its record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from .._cluster.answers import UnreachableError
from .._core.errors import KubeplanError, combine
from .._model.plan import Plan, Revision, Unit
from .._pipeline.job import Planned
from .._pipeline.session import Session
from .._plan.planner import NOTHING_WRITTEN
from . import graph
from .claims import AmongUnits
from .members import Members
from .other_tasks import reason_to_keep
from .planning import Inputs, UnitPlanner, for_a_unit
from .record import Entry, Identity, StackRecord
from .request import StackRequest, UnitRequest, in_unit


@dataclass(frozen=True)
class StackPlan:
    record: StackRecord
    # By name, the Namespaces that are created ahead of all units.
    namespaces: Mapping[str, Planned]
    # The units that stay, each after its needs, and those that leave, each after its dependents.
    staying: Mapping[str, Planned]
    leaving: Mapping[str, Planned]
    needs: graph.Needs
    # For the removals of both: the units whose removals come first.
    removal_order: graph.Needs
    # The entries of the units that stay, and the whole record once the run has ended well.
    coming: Mapping[Identity, Entry]
    final: Mapping[Identity, Entry]
    # The entries that go because their units are removed.
    dropped: Mapping[str, Entry]
    units: tuple[Unit, ...]
    # For each of `namespaces`, the first unit that asks for it.
    asked_by: Mapping[str, str]
    warnings: tuple[str, ...]

    @property
    def parts(self) -> list[tuple[str, Planned]]:
        """Each plan with its unit's name."""
        ahead = [(self.asked_by.get(name, ""), planned) for name, planned in self.namespaces.items()]
        return [*ahead, *self.staying.items(), *self.leaving.items()]

    def joined(self, server: str, parts: Iterable[tuple[str, Plan]]) -> Plan:
        """These plans of its parts as one."""
        whole = join(server, parts, self.record.revision(self.final))
        return replace(whole, units=self.units, warnings=(*whole.warnings, *self.warnings))


def join(server: str, parts: Iterable[tuple[str, Plan]], own: Revision | None = None) -> Plan:
    parts = list(parts)
    revisions = [revision for revision in (own, *(plan.revision for _unit, plan in parts)) if revision]
    whole = Revision(
        "\n".join(revision.description for revision in revisions),
        # The order in which units are listed is no part of what is approved.
        [revision.fingerprint for revision in sorted(revisions, key=lambda each: each.description.partition(": ")[0])],
        tuple(release for revision in revisions for release in revision.releases),
    )
    return Plan(
        server,
        tuple(replace(phase, unit=unit) for unit, plan in parts for phase in plan.phases),
        tuple(entry for _unit, plan in parts for entry in plan.skipped),
        tuple(f"Unit {unit}: {text}" if unit else text for unit, plan in parts for text in plan.warnings),
        whole if revisions else None,
    )


class StackPlanner:
    """Good for one plan."""

    def __init__(self, session: Session, request: StackRequest, inputs: Inputs) -> None:
        self._session = session
        self._request = request
        self._inputs = inputs
        self._record = StackRecord(session.context(request.options), request.name, request.namespace)
        self._members = Members(request, self._record, session.cluster.settings.namespace)
        self._planner = UnitPlanner(session, request, inputs, self._members)
        self._warnings: list[str] = []

    def plan(self) -> StackPlan:
        request, planner, record = self._request, self._planner, self._record
        _raise_any([*request.errors, *(list(self._members.repeated()) or planner.plan())])
        order = graph.in_order(planner.needs)
        staying = {name: planner.plans[name] for name in order if request.selects(name)}
        entries = (self._members.entry(name, planned, planner.needs) for name, planned in staying.items())
        coming = {entry.identity: entry for entry in entries if entry}
        self._warnings += self._shared(coming)

        left, final = self._members.left(), {**record.entries, **coming}
        removing, kept = self._sort_out(left, final)
        recorded = {**{name: self._members.recorded(name) for name in request.units}, **left}
        while True:
            removal_order = self._removal_order([*staying, *removing], recorded)
            leaving = self._plan_removals(removing, staying, removal_order)
            if not (wanted := self._wanted_by_other_tasks(leaving, left)):
                break
            removing, kept = {name: unit for name, unit in removing.items() if name not in wanted}, [*kept, *wanted]
        # A unit of which something is spared stays on the record, so that a run with prune_data can finish the job.
        dropped = {name: entry for name, each in leaving.items() if (entry := recorded[name]) and not each.plan.spared}
        for entry in dropped.values():
            del final[entry.identity]
        record.verify(self._session.context(request.options, planner.cluster_after(staying)), final.values())

        units = [self._summary(name, staying.get(name), recorded[name]) for name in order]
        for name in (*(name for name, unit in request.units.items() if unit.leaves), *removing, *kept):
            action = "kept" if name in kept else _removal_action(leaving.get(name))
            units.append(Unit(name, action, entry.needs if (entry := recorded[name]) else ()))
        asking = [unit for unit in request.units.values() if unit.creates_namespace and unit.name in staying]
        return StackPlan(
            record,
            planner.namespaces,
            staying,
            leaving,
            graph.among(planner.needs, staying),
            removal_order,
            coming,
            final,
            dropped,
            tuple(dict.fromkeys(units)),
            {unit.namespace or "": unit.name for unit in reversed(asking)},
            tuple(self._warnings),
        )

    def _shared(self, coming: Mapping[Identity, Entry]) -> Iterator[str]:
        for key, entry in coming.items():
            if key not in self._record.entries and (other := self._members.other_stack(key, is_joining=True)):
                yield (
                    f"Unit {entry.unit}: the {key} is in the stack {other} too. Take it out of one of the two, which "
                    "will then leave it running."
                )

    def _sort_out(
        self, left: Mapping[str, Entry], final: dict[Identity, Entry]
    ) -> tuple[dict[str, UnitRequest], list[str]]:
        """The units to remove and those to keep. One that another stack has is only taken off the record."""
        request = self._request
        removing = {name: unit for name, unit in request.units.items() if unit.leaves and request.selects(name)}
        kept = []
        for name, entry in left.items():
            if request.only is None and (other := self._members.other_stack(entry.identity)):
                self._warnings.append(f"Unit {name} has left this stack, and stays since the stack {other} has it.")
                del final[entry.identity]
            elif request.only is None and request.prune:
                removing[name] = request.removal_of(name, entry)
            else:
                remedy = "Set prune: true" if request.only is None else "Run with prune: true and without only"
                self._warnings.append(
                    f"Unit {name} has left units, and its {entry.identity} is kept. {remedy} to remove it."
                )
                kept.append(name)
        return removing, kept

    def _wanted_by_other_tasks(self, leaving: Mapping[str, Planned], left: Mapping[str, Entry]) -> list[str]:
        """A stack that is removed as a whole overrules them, as `state: absent` does in any task."""
        names = [name for name in leaving if name in left and self._request.units]
        reasons = {name: reason for name in names if (reason := reason_to_keep(left[name], leaving[name]))}
        self._warnings += [f"Unit {name} has left units, and is kept since {why}." for name, why in reasons.items()]
        return list(reasons)

    def _removal_order(self, names: list[str], recorded: Mapping[str, Entry | None]) -> graph.Needs:
        """What needed a unit in the last run counts too, unless today's needs say otherwise."""
        needs = {name: list(self._planner.needs.get(name, ())) for name in (*self._planner.needs, *names)}
        called = {entry.unit: name for name in names if (entry := recorded[name])}
        for name in names:
            written = self._request.units[name].needs if name in self._request.units else ()
            before = recorded[name]
            earlier = [called.get(unit, "") for unit in (before.needs if before else ())]
            for other in (*written, *earlier):
                if other in needs and other != name and name not in graph.all_needs(needs, other):
                    needs[name].append(other)
        return graph.dependents(graph.among(needs, names))

    def _plan_removals(
        self, removing: Mapping[str, UnitRequest], staying: Mapping[str, Planned], order: graph.Needs
    ) -> dict[str, Planned]:
        """On top of all that stays, so that an object which has moved is no longer the old unit's."""
        planner, planned = self._planner, dict(staying)
        faults = self._inputs.read(removing.values(), self._request.parallel)
        later = graph.dependents(order)

        def plan_removal(name: str) -> bool:
            if name in staying or name in faults:
                return name in staying
            job, options, _warnings = self._inputs[name]
            cluster = planner.cluster_after(staying, (planned[other].effects for other in graph.all_needs(order, name)))
            # A custom resource may need its operator in order to go.
            waits = not removing[name].chose_wait and any(other in removing for other in later[name])
            try:
                among = AmongUnits(name, job, planner.claims, lambda _unit, _live: False)
                planned[name] = self._session.plan(among, for_a_unit(options, waits), cluster)
            except UnreachableError:
                raise
            except KubeplanError as error:
                faults[name] = error
            return name in planned

        if removing:
            graph.work_through(order, plan_removal, self._request.parallel)
        leaving = {name: planned[name] for name in graph.in_order(order) if name in removing and name in planned}
        errors = [in_unit(name, fault) for name, fault in faults.items()]
        for name, each in leaving.items():
            for step in (step for step in each.plan.steps if step.removes):
                for other in planner.claims.declarers(step.ref):
                    errors.append(KubeplanError(f"Unit {name} would remove {step.ref}, which is in the unit {other}."))
        _raise_any(errors)
        return leaving

    def _summary(self, name: str, planned: Planned | None, recorded: Entry | None) -> Unit:
        needs = tuple(sorted(self._planner.needs[name]))
        if not (planned and planned.plan.changed):
            return Unit(name, "unchanged" if planned else "skipped", needs)
        releases = planned.plan.revision.releases if planned.plan.revision else ()
        is_new = not recorded and not any(step.live for step in planned.plan.steps)
        return Unit(name, "create" if is_new or any(r.action == "install" for r in releases) else "update", needs)


def _removal_action(planned: Planned | None) -> str:
    return "skipped" if not planned else "delete" if planned.plan.changed else "unchanged"


def _raise_any(errors: list[KubeplanError]) -> None:
    if errors:
        raise combine(errors, NOTHING_WRITTEN)
