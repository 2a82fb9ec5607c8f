"""A run's report, regrouped for people: what several clusters have in common stands once."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple, TypeVar

from ...module_utils._core.errors import listed
from ...module_utils._core.values import Json, without
from ...module_utils._report.folding import change_key
from ...module_utils._report.outline import subject
from ...module_utils._review.risks import RULES

Thing = TypeVar("Thing", bound=Hashable)
# Clusters by name, in the order of `Fleet.clusters`.
Clusters = tuple[str, ...]

_MOST_NAMED = 6
_REVISION_NUMBER = re.compile(r", as revision \d+")


def places_of(found: Iterable[tuple[Thing, str]]) -> dict[Thing, Clusters]:
    """Each thing once, with all the places where it was found."""
    places: dict[Thing, dict[str, None]] = defaultdict(dict)
    for thing, place in found:
        places[thing][place] = None
    return {thing: tuple(sorted(names)) for thing, names in places.items()}


class Release(NamedTuple):
    namespace: str
    name: str
    action: str
    chart: str
    before: str | None
    after: str | None


class SharedObject(NamedTuple):
    """An object that meets the same action on these clusters."""

    entry: Json
    clusters: Clusters
    # Its changes, by the clusters that have them. The most widely shared come first.
    changes: dict[Clusters, list[Json]]


@dataclass
class Piece:
    """What one cluster's plan has for a part."""

    task: Json
    # Unchanged objects are left out. Each of the others has its `phase`.
    objects: list[Json] = field(default_factory=list)
    risks: list[Json] = field(default_factory=list)
    release: Release | None = None
    # The plan's id and revision are told here, and not with each of a stack's units.
    speaks_for_task: bool = False

    @property
    def counts(self) -> Counter[str]:
        return Counter(entry["action"] for entry in self.objects)


@dataclass
class Part:
    """A release, a stack's unit or any other task, over all the clusters where it has something to show."""

    title: str
    task: Json
    pieces: dict[str, Piece] = field(default_factory=dict)

    @cached_property
    def clusters(self) -> Clusters:
        return tuple(self.pieces)

    @property
    def release(self) -> Release | None:
        return next((piece.release for piece in self.pieces.values() if piece.release), None)

    @property
    def has_risks(self) -> bool:
        return any(piece.risks for piece in self.pieces.values())

    @cached_property
    def plan_ids(self) -> dict[str, str]:
        return {name: piece.task["plan_id"] for name, piece in self.pieces.items() if piece.speaks_for_task}

    @cached_property
    def revisions(self) -> dict[str, Clusters]:
        told = {name: p.task.get("revision") or "" for name, p in self.pieces.items() if p.speaks_for_task}
        if len(set(told.values())) > 1:
            # Clusters of different ages give the same upgrade different numbers.
            told = {name: _REVISION_NUMBER.sub("", text) for name, text in told.items()}
        return places_of((line, name) for name, text in told.items() for line in text.splitlines())

    @cached_property
    def objects(self) -> list[SharedObject]:
        alike: dict[str, dict[str, Json]] = defaultdict(dict)
        for name, piece in self.pieces.items():
            seen: Counter[str] = Counter()
            for entry in piece.objects:
                key = repr([subject(entry), without(entry, "name", "changes", "id", "live_id", "phase_number")])
                seen[key] += 1
                alike[f"{seen[key]} {key}"][name] = entry
        return sorted(map(_shared, alike.values()), key=lambda obj: obj.entry["phase_number"])

    def shares(self) -> dict[Clusters, Json]:
        """The part as plans that have no change in common, each for the clusters that share it. The widest is first."""
        objects: dict[Clusters, list[Json]] = {clusters: [] for clusters in self.revisions.values()}
        for obj in self.objects:
            for clusters, changes in obj.changes.items():
                objects.setdefault(clusters, []).append({**obj.entry, "changes": changes})
        return {clusters: self._plan(clusters, objects[clusters]) for clusters in _widest_first(objects)}

    def _plan(self, clusters: Clusters, objects: list[Json]) -> Json:
        phases = [{**phase, "objects": len(list(own))} for phase, own in groupby(objects, lambda obj: obj["phase"])]
        return {
            "revision": "\n".join(line for line, where in self.revisions.items() if where == clusters),
            "risks": self.pieces[clusters[0]].risks,
            "phases": phases if any(phase["title"] not in ("", "objects") for phase in phases) else [],
            "objects": objects,
        }


class Stack(NamedTuple):
    title: str
    # For each unit, what is done to it on any of the clusters, and what it needs.
    actions: dict[str, list[str]]
    needs: dict[str, list[str]]


class Fleet:
    def __init__(self, report: Json) -> None:
        self.report = report
        self._servers_of = Counter(cluster["host"] for cluster in report["clusters"])
        self._tasks = sorted(report["tasks"], key=self.name_of)
        # A host that failed before it had a plan counts too, or the others would pass for the whole fleet.
        silent = {*report["failed_hosts"], *(task["host"] for task in self._tasks)} - set(self._servers_of)
        self.clusters: Clusters = tuple(sorted({*map(self.name_of, report["clusters"]), *silent}))

    def name_of(self, task: Json) -> str:
        """A cluster goes by its inventory host, and also by its server where one host serves several."""
        several = self._servers_of[task["host"]] > 1 and task["server"]
        return f"{task['host']} ({task['server']})" if several else str(task["host"])

    def where(self, clusters: Collection[str]) -> str:
        missing = len(self.clusters) - len(clusters)
        if len(clusters) > max(2, 2 * missing) and missing <= _MOST_NAMED and set(clusters) <= set(self.clusters):
            others = sorted(set(self.clusters) - set(clusters))
            return f"all but {', '.join(others)}" if others else f"all {len(clusters)} clusters"
        return listed(clusters, 4 * _MOST_NAMED)

    @cached_property
    def parts(self) -> list[Part]:
        parts: dict[Hashable, Part] = {}
        turns: Counter[tuple[str, int]] = Counter()
        for task in (task for task in self._tasks if task["plan_id"]):
            cluster = self.name_of(task)
            turns[cluster, task["number"]] += 1
            for unit, piece in _pieces(task).items():
                # The items of a loop can differ from host to host, so a release is known by its name.
                known_by = piece.release[:2] if piece.release and not unit else turns[cluster, task["number"]]
                title = unit or (piece.release.name if piece.release else task["name"])
                title += " (only previewed)" * bool(task.get("previewed"))
                key: Hashable = task["number"], unit, known_by
                # A loop can come to one release twice.
                while key in parts and cluster in parts[key].pieces:
                    key = (key,)
                parts.setdefault(key, Part(title, task)).pieces[cluster] = piece
        return sorted(parts.values(), key=lambda part: part.task["number"])

    @cached_property
    def releases(self) -> dict[Release, Clusters]:
        """Those whose version changes come first."""
        found = places_of((release, self.name_of(task)) for task in self._tasks for release in _releases(task))
        return {r: found[r] for r in sorted(found, key=lambda r: (r.before == r.after, r.name, -len(found[r])))}

    @cached_property
    def risks(self) -> list[Json]:
        """Worst first, each with its `clusters`."""
        fields = ("rule", "kind", "namespace", "name", "message")
        found = places_of(
            (tuple(risk[name] for name in fields), self.name_of(task)) for task in self._tasks for risk in task["risks"]
        )
        risks = [{**dict(zip(fields, values)), "clusters": clusters} for values, clusters in found.items()]
        return sorted(risks, key=lambda risk: list(RULES).index(risk["rule"]))

    @property
    def warnings(self) -> dict[str, Clusters]:
        return places_of((text, self.name_of(task)) for task in self._tasks for text in task["warnings"])

    @property
    def errors(self) -> dict[tuple[str, str | None], Clusters]:
        """By the task's name and its message."""
        return places_of(((error["task"], error["message"]), error["host"]) for error in self.report["errors"])

    @property
    def planless(self) -> dict[tuple[str, str | None], Clusters]:
        """Tasks that changed something and show no plan, by their name and what hides it."""
        tasks = (task for task in self._tasks if task["changed"] and not task["plan_id"])
        return places_of(((task["name"], task["hidden"]), task["host"]) for task in tasks)

    def other_tasks(self, which: str) -> dict[tuple[str, str], Clusters]:
        """The report's `uncovered` or `deferred`, by the task's name and its module."""
        return places_of(((entry["task"], entry["action"]), entry["host"]) for entry in self.report[which])

    @property
    def stacks(self) -> list[Stack]:
        """Those with something to show."""
        stacks: dict[Hashable, Stack] = {}
        for task in self._tasks:
            units = task.get("units", ())
            if any(unit["action"] != "unchanged" for unit in units):
                needs = {unit["name"]: unit["needs"] for unit in units}
                stack = stacks.setdefault((task["number"], repr(needs)), Stack(task["name"], {}, needs))
                for unit in units:
                    actions = stack.actions.setdefault(unit["name"], [])
                    actions += {unit["action"]} - {*actions}
        return list(stacks.values())

    def fate(self, part: Part, cluster: str) -> str:
        """In a word or two, how the part's task went on a cluster."""
        return self._fates.get((cluster, part.task["number"]), "not run")

    @cached_property
    def _fates(self) -> dict[tuple[str, int], str]:
        fates = {}
        for task in sorted(self._tasks, key=lambda task: (task["failed"], bool(task["hidden"]))):
            fate = "failed" if task["failed"] else "hidden" if task["hidden"] else "no change"
            fates[self.name_of(task), task["number"]] = fate
        return fates


def _releases(task: Json) -> list[Release]:
    return [Release(*(release[name] for name in Release._fields)) for release in task.get("releases", ())]


def _pieces(task: Json) -> dict[str, Piece]:
    """By unit. What belongs to no unit is under the empty name."""
    pieces: dict[str, Piece] = defaultdict(lambda: Piece(task))
    pieces[""].speaks_for_task = True
    unit_of = {}
    for entry in _with_phases(task):
        if entry["action"] != "unchanged":
            pieces[entry.get("unit", "")].objects.append(entry)
        unit_of[entry["kind"], entry["namespace"], entry["name"]] = entry.get("unit", "")
    for risk in task["risks"]:
        pieces[unit_of.get((risk["kind"], risk["namespace"], risk["name"]), "")].risks.append(risk)
    for release in _releases(task):
        pieces[release.name if task.get("units") else ""].release = release
    return dict(pieces) if task["changed"] or any(piece.objects for piece in pieces.values()) else {}


def _with_phases(task: Json) -> Iterator[Json]:
    remaining = iter(task["objects"])
    phases: list[Json] = task.get("phases") or [{"title": "", "waits": False, "objects": None}]
    for number, phase in enumerate(phases):
        told = {"title": phase["title"], "waits": phase["waits"]}
        yield from ({**entry, "phase": told, "phase_number": number} for entry in islice(remaining, phase["objects"]))


def _shared(entries: dict[str, Json]) -> SharedObject:
    first, clusters = next(iter(entries.values())), tuple(entries)
    if len(entries) == 1:
        return SharedObject(first, clusters, {clusters: first["changes"]})
    keyed = [(change_key(change), change, name) for name, entry in entries.items() for change in entry["changes"]]
    samples = {key: change for key, change, _name in keyed}
    changes: dict[Clusters, list[Json]] = defaultdict(list)
    for key, where in places_of((key, name) for key, _change, name in keyed).items():
        changes[where].append(samples[key])
    if bare := tuple(name for name, entry in entries.items() if not entry["changes"]):
        changes[bare] = []
    return SharedObject(first, clusters, {where: changes[where] for where in _widest_first(changes)})


def _widest_first(sets: Iterable[Clusters]) -> list[Clusters]:
    return sorted(sets, key=lambda clusters: (-len(clusters), clusters))
