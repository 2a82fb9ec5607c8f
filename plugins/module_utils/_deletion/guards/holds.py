"""Nothing deletes a held object, nor an object that would take one along."""

from __future__ import annotations

from ..._core.objects import ref_of
from ..._model.step import Cause
from ..._ownership.holds import hold_on
from ..candidate import Answer, Candidate, Objection


def objection(candidate: Candidate) -> Objection | None:
    # What only looks like a member is none of the task's business, held or not.
    if candidate.cause in (Cause.PRUNE, Cause.SELECTED) and not candidate.is_member:
        return None
    if hold := hold_on(candidate.live):
        return Objection(Answer.HOLD, str(hold))
    reasons = (f"{hold_on(obj)} (on {ref_of(obj)}, which would go with it)" for obj in candidate.held)
    return next((Objection(Answer.HOLD, reason) for reason in reasons), None)
