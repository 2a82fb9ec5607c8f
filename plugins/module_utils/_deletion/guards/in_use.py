"""A Namespace or a CRD is not pruned from under the input's own objects."""

from __future__ import annotations

from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection


def objection(candidate: Candidate) -> Objection | None:
    if candidate.cause is Cause.PRUNE and candidate.in_use:
        return Objection(Answer.SPARE, "the input still has objects in it.")
    return None
