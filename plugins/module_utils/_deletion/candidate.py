"""What the gate is asked about, and what it can answer."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import NamedTuple

from .._core.objects import Ref
from .._core.values import Json
from .._model.options import Options
from .._model.step import Cause


@dataclass(frozen=True)
class Candidate:
    ref: Ref
    live: Json
    cause: Cause
    options: Options
    # It is part of the task's bundle or release, and ours to delete as such.
    is_member: bool = True
    is_ours: bool = True
    # The metadata of what the cluster would remove along with it, apart from what this plan deletes anyway.
    dependents: tuple[Json, ...] = ()
    # The kinds that may be among those, and that could not be listed.
    unlisted: tuple[str, ...] = ()
    # Those among all that it would take along that have a hold.
    held: tuple[Json, ...] = ()
    # The input has objects in this Namespace, or of this CRD.
    in_use: bool = False
    # A held workload that needs it.
    used_by: Ref | None = None
    declared_earlier: bool = False
    declared_later: bool = False
    # The rest of the run could not be read.
    may_be_declared_later: bool = False
    # The dependents that another task declares.
    declared_inside: tuple[Ref, ...] = ()


class Answer(enum.Enum):
    # The object stays, and the task goes on.
    SPARE = enum.auto()
    # It stays, and is taken out of the bundle or release.
    DISOWN = enum.auto()
    # It stays, and the plan shows it as held.
    HOLD = enum.auto()
    # The task fails before any write.
    REFUSE = enum.auto()


class Objection(NamedTuple):
    answer: Answer
    reason: str = ""
