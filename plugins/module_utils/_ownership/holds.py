"""Reads the hold that someone has put on a live object, to keep a fix in place."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from .._core.paths import printable, quote
from .._core.values import Json, dig
from .managers import Role, classify
from .owners import stored_entries

HOLD = "kubeplan.core/hold"
HOLD_UNTIL = "kubeplan.core/hold-until"
HOLD_PATH = ("metadata", "annotations", HOLD)
HOLD_UNTIL_PATH = ("metadata", "annotations", HOLD_UNTIL)

_LONGEST_REASON = 200
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?")


class Hold(NamedTuple):
    reason: str
    # As it was written. Empty if the hold lasts until it is lifted.
    until: str = ""
    until_is_malformed: bool = False

    def __str__(self) -> str:
        if self.until_is_malformed:
            return f"{self.reason}, with no end, since {HOLD_UNTIL} is no date or time: {quote(self.until)}"
        return f"{self.reason}, until {self.until}" if self.until else self.reason


def hold_on(live: Json | None, now: datetime | None = None) -> Hold | None:
    """None if there is no hold, or it has run out."""
    reason = dig(live, *HOLD_PATH)
    if live is None or reason is None or _is_a_copy(live):
        return None
    reason = printable(" ".join(str(reason).split())[:_LONGEST_REASON]) or "no reason given"
    until = dig(live, *HOLD_UNTIL_PATH)
    if until is None:
        return Hold(reason)
    until = str(until).strip()[:_LONGEST_REASON]
    end = _end_of(until)
    if end is None:
        return Hold(reason, until, until_is_malformed=True)
    return Hold(reason, until) if (now or datetime.now(timezone.utc)) < end else None


def _end_of(text: str) -> datetime | None:
    """A date lasts to its end. Without a zone it is UTC, so that every controller agrees."""
    match = _MOMENT.fullmatch(text.upper())
    if not match:
        return None
    day, time, hours, minutes = match.groups()
    try:
        moment = datetime.fromisoformat(f"{day}T{time or '00:00'}{hours or '+00'}:{minutes or '00'}")
        return moment if time else moment + timedelta(days=1)
    except (ValueError, OverflowError):
        return None


def _is_a_copy(live: Json) -> bool:
    """A Deployment hands its annotations on to its ReplicaSets, where they outlast the hold."""
    claim = [f"f:{name}" for name in HOLD_PATH]
    writers = [entry for entry in stored_entries(live) if dig(entry, "fieldsV1", *claim) is not None]
    roles = {classify(entry, "", (), shared_with_helm=False).role for entry in writers}
    return roles == {Role.CONTROLLER} and bool(live["metadata"].get("ownerReferences"))
