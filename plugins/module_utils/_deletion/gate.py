"""The one gate that every deletion passes, whichever option asked for it."""

from __future__ import annotations

from .candidate import Candidate, Objection
from .guards import data, holds, in_use, keep_policy, membership, other_sets, other_tasks

# The first objection stands.
_GUARDS = (holds, membership, keep_policy, data, in_use, other_sets, other_tasks)


def objection_to(candidate: Candidate) -> Objection | None:
    return next(filter(None, (guard.objection(candidate) for guard in _GUARDS)), None)
