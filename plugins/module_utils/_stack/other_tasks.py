"""A stack removes no unit that another task of the run, or another item of its own loop, still wants."""

from __future__ import annotations

from .._core.errors import KubeplanError, listed
from .._pipeline.job import Planned
from .._pipeline.session import Session
from .._plan.other_tasks import A_BUNDLE, A_RELEASE, ANYTHING, is_declared_later
from .._plan.planner import NOTHING_WRITTEN
from .record import RELEASE, Entry, record_ref
from .request import StackRequest

_TOPIC = "stack"


def reason_to_keep(entry: Entry, removal: Planned) -> str | None:
    context, (kind, namespace, name) = removal.context, entry.identity
    if not removal.plan.changed:
        return None
    later = context.declared_later()
    if ANYTHING in later:
        return "the rest of the playbook could not be read, and may manage it"
    if (A_RELEASE if kind == RELEASE else A_BUNDLE, "" if entry.from_context else namespace, name) in later:
        return "a later task of this run manages it"
    for step in (step for step in removal.plan.steps if step.removes):
        if context.earlier.declarations(step.ref, entry.field_manager) or is_declared_later(
            context, step.resource, step.ref
        ):
            return f"another task of this run declares {step.ref}"
    return None


def check_earlier_tasks(session: Session, request: StackRequest) -> None:
    """An earlier task cannot see into every later one, so the run that sets the trap is the one to fail."""
    journal, ref = session.run.memory.of_cluster(session.cluster.settings), record_ref(request.name, request.namespace)
    for units in journal.values(_TOPIC, ref):
        if added := [name for name, unit in request.units.items() if name not in units and not unit.leaves]:
            raise KubeplanError(
                f"An earlier task of this run prunes the stack {request.name}, and does not have this task's units "
                f"{listed(added)}. Give each task a stack of its own name, or give both all the units and use only to "
                f"run some. {NOTHING_WRITTEN}"
            )
    if request.prune and request.only is None and request.units:
        journal.add(_TOPIC, list(request.units), ref)
