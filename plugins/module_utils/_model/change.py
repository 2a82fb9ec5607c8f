"""One field that a step changes."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.paths import Path

KNOWN_AFTER_APPLY = "(known after apply)"


class Change(NamedTuple):
    """One leaf. A sensitive value is wrapped in Hidden, and a side that has no value is ABSENT."""

    op: str
    path: Path
    before: Any
    after: Any
    set_by: str | None = None
    # The outermost map or item that comes or goes with this leaf.
    within: Path | None = None
    # `set_by` is a person's client, so this change undoes their edit.
    by_hand: bool = False
