"""Data goes only on a word that says so, be it the object's own or that of claims that would go with it."""

from __future__ import annotations

from ..._core.errors import listed
from ..._core.objects import CLAIM, DATA_BEARING, ref_of
from ..._core.values import dig
from ..._model.step import Cause
from ..candidate import Answer, Candidate, Objection


def objection(candidate: Candidate) -> Objection | None:
    loss, cause, options = _loss(candidate), candidate.cause, candidate.options
    if loss and cause is Cause.PRUNE and not options.deletion.prune_data:
        return Objection(Answer.SPARE, f"{loss}. Set prune_data: true to delete it.")
    if loss and cause is Cause.ROLLBACK:
        return Objection(Answer.SPARE, f"{loss}.")
    if loss and cause in (Cause.REPLACE, Cause.HOOK) and options.deletion.on_immutable != "replace_with_data_loss":
        return Objection(Answer.REFUSE, f"{loss}. Set on_immutable: replace_with_data_loss to lose that.")
    return None


def _loss(candidate: Candidate) -> str:
    if candidate.ref.group_kind in DATA_BEARING:
        return "it holds data"
    if claims := [ref for ref in map(ref_of, candidate.dependents) if ref.group_kind == CLAIM]:
        return f"{listed(claims)} would go with it"
    policy = dig(candidate.live, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
    return "its claims, which cannot be listed, would go with it" if candidate.unlisted and policy == "Delete" else ""
