"""How often, and how soon, a conditional write is tried again after someone else's write got in first."""

from __future__ import annotations

import time

from .pacing import backoff

MOST_CONFLICTS = 12


def pause_after_conflict(attempt: int) -> None:
    time.sleep(backoff(attempt - 5, longest=0.5))
