"""An object marked as Helm's `keep` goes only when a task names or selects it."""

from __future__ import annotations

from ..._core.values import dig
from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection

KEEP_POLICY = "helm.sh/resource-policy"


def objection(candidate: Candidate) -> Objection | None:
    policy = str(dig(candidate.live, "metadata", "annotations", KEEP_POLICY))
    if candidate.cause in (Cause.PRUNE, Cause.ROLLBACK) and policy.strip().lower() == "keep":
        return Objection(Answer.SPARE, f"it has {KEEP_POLICY}: keep.")
    return None
