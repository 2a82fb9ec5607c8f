"""A Namespace or a CRD is not pruned from under the input's own objects, nor anything from under a held workload."""

from __future__ import annotations

from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection


def objection(candidate: Candidate) -> Objection | None:
    if candidate.cause is Cause.PRUNE and candidate.in_use:
        return Objection(Answer.SPARE, "the input still has objects in it.")
    if candidate.cause is Cause.PRUNE and candidate.used_by:
        return Objection(Answer.SPARE, f"{candidate.used_by} is held, and uses it.")
    return None
