"""Data goes only on a word that says so, be it the object's own or that of claims that would go with it."""

from __future__ import annotations

from ..._core.errors import listed
from ..._core.objects import BUILT_IN_GROUPS, DATA_BEARING, ref_of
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


def may_hide_data(candidate: Candidate) -> bool:
    """Any operator may make claims for its resources. Of the built-in kinds, only a StatefulSet that says so does."""
    policy = dig(candidate.live, "spec", "persistentVolumeClaimRetentionPolicy") or {}
    takes_claims = candidate.ref.group not in BUILT_IN_GROUPS or dig(policy, "whenDeleted") == "Delete"
    return bool(candidate.unlisted) and takes_claims


def _loss(candidate: Candidate) -> str:
    if candidate.ref.group_kind in DATA_BEARING:
        return "it holds data"
    if data := [ref for ref in map(ref_of, candidate.dependents) if ref.group_kind in DATA_BEARING]:
        return f"{listed(data)} would go with it"
    if may_hide_data(candidate):
        return f"it may take data along, which cannot be told until this account may list {listed(candidate.unlisted)}"
    return ""
