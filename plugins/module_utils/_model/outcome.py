"""What became of a plan's steps."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.values import Json
from .plan import Plan
from .step import Step


class State(enum.Enum):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class Outcome(NamedTuple):
    state: State
    # The object as it was last seen, or the server's answer to a deletion.
    result: Json | None = None
    # The object as our write left it.
    written: Json | None = None
    error: KubeplanError | None = None
    warnings: tuple[str, ...] = ()
    # The step's deletion was carried out, whatever became of the rest of it.
    deleted: bool = False
    # The write failed, but may have been carried out, and the server could not be asked.
    uncertain: bool = False

    @property
    def took_effect(self) -> bool:
        return self.state is State.DONE or self.deleted


@dataclass(frozen=True)
class Applied:
    """A preview is a plan with no outcomes."""

    # With each step that had to be planned again in its original's place.
    plan: Plan
    outcomes: Mapping[Step, Outcome] = field(default_factory=dict)
    # What fails the task. An error that continue_on_error tolerates is only in its step's outcome.
    errors: tuple[KubeplanError, ...] = ()

    @property
    def changed(self) -> bool:
        return any(step.changed and (o.took_effect or o.uncertain) for step, o in self.outcomes.items())
