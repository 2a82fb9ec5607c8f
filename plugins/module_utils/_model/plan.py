"""The plan, as a value. Check mode and a real run build the same one."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.objects import Ref
from .step import Action, Step

_COUNTED = (Action.CREATE, Action.UPDATE, Action.REPLACE, Action.DELETE)
_COUNTED_IF_ANY = {
    Action.EVICT: "to_evict",
    Action.RUN: "to_run",
    Action.COPY: "to_copy",
    Action.HELD: "held",
    Action.UNKNOWN: "unknown",
}


class Purpose(enum.Enum):
    # Its steps are written stage by stage, and in parallel within a stage.
    WAVE = enum.auto()
    # The hooks of one event, one at a time.
    HOOKS = enum.auto()
    # What leaves. It starts only if all before it went well.
    REMOVAL = enum.auto()
    # What puts a failed task's changes back. One step's failure does not stop the others.
    ROLLBACK = enum.auto()


@dataclass(frozen=True)
class Phase:
    purpose: Purpose
    # As plans and progress lines name it: "wave -1", "pre-upgrade hooks". Empty where the order needs no word.
    title: str
    steps: tuple[Step, ...]
    # The run goes on only once these objects are ready, or gone.
    waits: bool = False
    wave: int | None = None
    # The unit of a stack that it belongs to.
    unit: str = ""


class Skipped(NamedTuple):
    """An object of the input that has no step: it was filtered out, its kind is gone, or it is faulty."""

    position: int
    ref: Ref | None = None
    message: str = ""
    error: KubeplanError | None = None


class ReleaseChange(NamedTuple):
    namespace: str
    name: str
    # "install", "upgrade", "rollback" or "uninstall".
    action: str
    chart: str
    # The chart's versions. An install has none before, and an uninstall none after.
    before: str | None
    after: str | None


class Unit(NamedTuple):
    """One release or bundle of a stack."""

    name: str
    action: str
    needs: tuple[str, ...] = ()


class Revision(NamedTuple):
    """A change to a release's record, which there can be though no object changes."""

    # One line for the reader.
    description: str
    # What an approval covers of it. Sensitive values are Hidden.
    fingerprint: Any
    releases: tuple[ReleaseChange, ...] = ()


@dataclass(frozen=True)
class Plan:
    server: str
    phases: tuple[Phase, ...]
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    revision: Revision | None = None
    units: tuple[Unit, ...] = ()
    # What the gate has kept, and a later run may delete.
    spared: tuple[Ref, ...] = ()

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for phase in self.phases for step in phase.steps)

    @property
    def changed(self) -> bool:
        return self.revision is not None or any(step.changed for step in self.steps)

    @property
    def writes(self) -> bool:
        return self.revision is not None or any(step.writes for step in self.steps)

    def summary(self) -> dict[str, int]:
        counts = Counter(step.action for step in self.steps)
        rare = {name: counts[action] for action, name in _COUNTED_IF_ANY.items() if counts[action]}
        changing = {f"to_{action.value}": counts[action] for action in _COUNTED}
        return {**changing, "unchanged": counts[Action.UNCHANGED], **rare}

    def with_steps(self, successor: Callable[[Step], Step]) -> Plan:
        """The same phases, with each step's successor in its place."""
        return replace(self, phases=tuple(replace(p, steps=tuple(map(successor, p.steps))) for p in self.phases))
