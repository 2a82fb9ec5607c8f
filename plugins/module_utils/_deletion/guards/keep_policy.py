"""An object marked as Helm's `keep` goes only when a task names, selects or replaces it, or what it is part of."""

from __future__ import annotations

from ..._core.errors import listed
from ..._core.objects import ref_of
from ..._core.values import Json, dig
from ..._model.step import Cause
from ..._ownership.sweep import KEEP_POLICY_PATH
from ..candidate import Answer, Candidate, Objection

KEEP_POLICY = KEEP_POLICY_PATH[-1]


def objection(candidate: Candidate) -> Objection | None:
    if candidate.cause not in (Cause.PRUNE, Cause.ROLLBACK, Cause.TRIM):
        return None
    if is_kept(candidate.live):
        return Objection(Answer.SPARE, f"it has {KEEP_POLICY}: keep.")
    if kept := [ref_of(obj) for obj in candidate.dependents if is_kept(obj)]:
        return Objection(Answer.SPARE, f"it would take along {listed(kept)}, with {KEEP_POLICY}: keep.")
    return None


def is_kept(obj: Json) -> bool:
    return str(dig(obj, *KEEP_POLICY_PATH)).strip().lower() == "keep"
