"""Keeps a status from before our write from deciding a wait. It compares statuses, and never clocks."""

from __future__ import annotations

from collections.abc import Callable

from .._core.objects import BUILT_IN_GROUPS, ref_of, with_metadata
from .._core.values import Json
from .verdict import UNSEEN, Verdict, is_behind, observed_generation


class EarlierStatus:
    """An object's status ahead of our write, and what it said."""

    def __init__(self, before: Json, written: Json, judge: Callable[[Json], Verdict]) -> None:
        # The answer to our write may show what the controller said after we had read the object.
        self._status = (written if is_behind(written, written.get("status")) else before).get("status")
        self._generation = before["metadata"].get("generation")
        said = judge({**with_metadata(before, generation=0), "status": self._status})
        self._failure = said.evidence if said.failed else None
        self._was_behind = UNSEEN.reason in judge(before).reason

    def discount(self, verdict: Verdict, obj: Json, patient: bool) -> Verdict:
        """Some controllers answer a change by writing nothing, so some doubts last only while we are `patient`."""
        status, generation = obj.get("status"), obj["metadata"].get("generation")
        custom, new_spec = ref_of(obj).group not in BUILT_IN_GROUPS, generation != self._generation
        if verdict.failed and verdict.evidence is not None and verdict.evidence == self._failure:
            # A Deployment's controller acknowledges a revert, and keeps the old verdict until a Pod comes or goes.
            confirmed = not new_spec or (custom and observed_generation(status) == generation)
            if patient or not confirmed:
                return Verdict(False, f"{verdict.reason}, as it was before this change")
        elif UNSEEN.reason not in verdict.reason:
            self._failure = None
        # Our write may have removed the annotation by which the status was known to be behind.
        if verdict.ready and self._was_behind and not new_spec and status == self._status:
            return UNSEEN
        if verdict.ready and patient and custom and new_spec and status and status == self._status:
            return Verdict(False, "its status is still the one from before this change")
        return verdict
