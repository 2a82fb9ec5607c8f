"""A task that names a bundle or a release deletes nothing of another's, and prunes only what it made or adopted."""

from __future__ import annotations

from ..._model.step import Cause
from ..._ownership.marks import bundle_of
from ..candidate import Answer, Candidate, Objection


def objection(candidate: Candidate) -> Objection | None:
    cause, options = candidate.cause, candidate.options
    if not candidate.is_member:
        if cause in (Cause.PRUNE, Cause.SELECTED):
            return Objection(Answer.SPARE)
        if cause is Cause.NAMED and bundle_of(candidate.live, options):
            return Objection(Answer.SPARE, "it is in another bundle. Name that bundle, or none, to delete it.")
    if cause is Cause.PRUNE and not candidate.is_ours:
        return Objection(Answer.DISOWN, "it is not ours to delete")
    if cause is Cause.PRUNE and options.ownership.helm_release and bundle_of(candidate.live, options):
        return Objection(Answer.DISOWN, "it is in a bundle")
    return None
