"""A task does not prune what another task of the run, or another item of its own loop, declares."""

from __future__ import annotations

from ..._model.options import DesiredState
from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection

_ESCAPE = "If the deletion is meant, set apply: true."


def objection(candidate: Candidate) -> Objection | None:
    options = candidate.options
    if candidate.cause is not Cause.PRUNE or options.state is not DesiredState.PRESENT:
        return None
    if options.deletion.repeats_bundle:
        return Objection(
            Answer.REFUSE,
            "each item of this loop has the same bundle, and would prune the others' objects. "
            "Pass all the input to one task, as a list, or give each item its own bundle.",
        )
    if candidate.declared_earlier and not options.ownership.supersedes:
        problem = "an earlier task of this run declared this object, and this task would prune it."
        return Objection(Answer.REFUSE, f"{problem} Give each task its own bundle. {_ESCAPE}")
    if candidate.declared_later and not options.ownership.supersedes:
        return Objection(Answer.SPARE, "a later task of this run declares it.")
    return None
