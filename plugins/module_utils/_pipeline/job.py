"""What the pipeline needs from a kind of input, such as manifests or a chart."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from .._apply.lock import Lock, LockObject
from .._cluster.planned import Plans
from .._cluster.writes import Writes
from .._core.objects import Ref
from .._core.values import Json
from .._model.approval import plan_id
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.provenance import Provenance
from .._plan.context import Context
from .effects import effects_of


class Record(Protocol):
    """What keeps a set on the cluster, as a bundle's parent or a release's history does. Good for one plan."""

    def lock_object(self, plan: Plan) -> LockObject | None:
        """None if this plan needs neither the lock nor a write to the record."""

    def stands(self, lock: Lock) -> bool:
        """With the lock held: whether no other run has written since the plan was made."""

    def begin(self, lock: Lock, writes: Writes, plan: Plan, provenance: Provenance) -> None: ...

    def finish(self, lock: Lock, writes: Writes, applied: Applied, undone: Applied | None) -> None:
        """Also after a failure, but not once the lock is lost."""

    def unlock(self, lock: Lock) -> None: ...

    def expected(self, plan: Plan) -> Mapping[Ref, Json | None]:
        """The record's objects as the plan would leave them, with None for one that it deletes."""


class Job(Protocol):
    def plan(self, context: Context) -> Planned:
        """Called again, with a new context, if another run has come between."""

    def result(self, context: Context, applied: Applied, duration: int | None) -> Json:
        """The module's own return values, beside those that all inputs share."""


@dataclass(frozen=True)
class Planned:
    job: Job
    # With all the facts that the plan rests on.
    context: Context
    plan: Plan
    record: Record | None = None

    @cached_property
    def id(self) -> str:
        return plan_id(self.plan)

    @cached_property
    def effects(self) -> Plans:
        """What `PlannedCluster.after` takes, so that another input can be planned on top of this one."""
        records = self.record.expected(self.plan) if self.record and self.plan.changed else {}
        return effects_of(self.plan, records, self.context.cluster)
