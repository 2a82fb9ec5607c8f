"""What the pipeline needs from a kind of input: manifests, or a chart."""

from __future__ import annotations

from typing import Protocol

from .._apply.lock import Lock, Site
from .._cluster.writes import Writes
from .._core.values import Json
from .._model.outcome import Applied
from .._model.plan import Plan
from .._plan.context import Context


class Record(Protocol):
    """What keeps a set on the cluster, as a bundle's parent or a release's history does. Good for one plan."""

    def site(self, plan: Plan) -> Site | None:
        """The object that carries the lock; None if this plan needs neither the lock nor a write to the record."""

    def stands(self, lock: Lock) -> bool:
        """With the lock held: whether no other run has written since the plan was made."""

    def begin(self, lock: Lock, writes: Writes, plan: Plan) -> None: ...

    def finish(self, lock: Lock, writes: Writes, applied: Applied, undone: Applied | None) -> None:
        """Also after a failure, but not once the lock is lost."""

    def unlock(self, lock: Lock) -> None: ...

    def remember(self, plan: Plan) -> None:
        """Notes for the later tasks of a preview what would be on record."""


class Job(Protocol):
    def plan(self, context: Context) -> tuple[Plan, Record | None]:
        """Called again, with a new context, if another run has come between. It may replace `context.options`."""

    def result(self, context: Context, applied: Applied, duration: int | None) -> Json:
        """The module's own return values, beside those that all inputs share."""
