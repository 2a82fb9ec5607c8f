"""A task does not prune what another task of the run, or another item of its own loop, declares."""

from __future__ import annotations

from ..._core.errors import listed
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
    # A release has no `apply: true` by which to say that it overrules other tasks.
    if options.ownership.helm_release and (candidate.declared_earlier or candidate.declared_later):
        return Objection(Answer.DISOWN, "another task of this run declares it")
    if options.ownership.supersedes and not options.ownership.helm_release:
        return None
    if candidate.declared_earlier:
        problem = "an earlier task of this run declared this object, and this task would prune it."
        return Objection(Answer.REFUSE, f"{problem} Give each task its own bundle. {_ESCAPE}")
    if candidate.declared_later:
        return Objection(Answer.SPARE, "a later task of this run declares it.")
    if candidate.declared_inside:
        return Objection(Answer.SPARE, f"another task of this run declares {listed(candidate.declared_inside)} in it.")
    if candidate.may_be_declared_later:
        return Objection(
            Answer.SPARE,
            "the rest of the playbook could not be read, and may declare it. Delete it by name with state: absent.",
        )
    return None
