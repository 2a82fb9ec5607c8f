"""Two tasks of a run, or two items of a loop, may name one stack. They must not remove each other's units."""

from __future__ import annotations

from .._core.errors import KubeplanError, listed
from .._pipeline.session import Session
from .._plan.planner import NOTHING_WRITTEN
from .plan import StackPlan
from .request import StackRequest

_TOPIC = "stack"
_REMEDY = "Give each task a stack of its own name, or give both all the units and use only to run some."


def check_against_earlier_tasks(session: Session, request: StackRequest, plan: StackPlan) -> None:
    """The earlier task's fault shows only here, in the run that adds the units which its next run would remove."""
    for units, prunes in session.run.memory.of_cluster(session.cluster.settings).values(_TOPIC, plan.record.ref):
        if removed := [name for name in plan.leaving if name in units and request.units and name not in request.units]:
            problem = f"has the units {listed(removed)}, which this task would remove"
        elif added := [entry.unit for entry in plan.coming.values() if prunes and entry.unit not in units]:
            problem = f"prunes, and would remove this task's units {listed(added)} in every run"
        else:
            continue
        raise KubeplanError(
            f"An earlier task of this run manages the stack {request.name} too, and {problem}. {_REMEDY} "
            f"{NOTHING_WRITTEN}"
        )


def note_for_later_tasks(session: Session, request: StackRequest, plan: StackPlan) -> None:
    prunes = request.prune and request.only is None and bool(request.units)
    session.run.memory.of_cluster(session.cluster.settings).add(_TOPIC, [list(request.units), prunes], plan.record.ref)
