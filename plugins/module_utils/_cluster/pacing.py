"""When to try a request again. All threads share one pace, so a 429 slows the whole run."""

from __future__ import annotations

import random
import threading
import time

# Long enough for an API server to restart.
OUTAGE_SECONDS = 45.0
MOST_ERROR_RETRIES = 5
MOST_THROTTLE_RETRIES = 10
LONGEST_PAUSE_SECONDS = 60.0
# Once this many requests have used up their retries, the rest get none: a broken server fails the task soon.
MOST_EXHAUSTED = 3
_SUCCESSES_TO_WIDEN = 10


def backoff(attempt: int, longest: float = 3.0) -> float:
    return min(longest, 0.1 * 2.0 ** min(attempt, 10)) * random.uniform(0.75, 1.25)


class Pace:
    def __init__(self, concurrency: int) -> None:
        self._most = self._allowed = concurrency
        self._in_flight = 0
        self._successes = 0
        self._paused_until = 0.0
        self._outage_since: float | None = None
        self._exhausted = 0
        self._reached = False
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)

    def __enter__(self) -> None:
        """Waits for a request's turn."""
        with self._lock:
            while (pause := self._paused_until - time.monotonic()) > 0 or self._in_flight >= self._allowed:
                self._changed.wait(pause if pause > 0 else None)
            self._in_flight += 1

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._in_flight -= 1
            self._changed.notify()

    def answered(self) -> None:
        with self._lock:
            self._reached = True
            self._outage_since = None
            self._successes += 1
            if self._allowed < self._most and self._successes % _SUCCESSES_TO_WIDEN == 0:
                self._allowed += 1
                self._changed.notify()

    def retry_throttled(self, attempt: int, retry_after: str | None) -> bool:
        if not self._may_retry(attempt, MOST_THROTTLE_RETRIES):
            return False
        with self._lock:
            now = time.monotonic()
            if now >= self._paused_until:
                self._allowed = max(1, self._allowed // 2)
            self._paused_until = max(self._paused_until, now + _pause(attempt, retry_after))
        return True

    def retry_error(self, attempt: int, retry_after: str | None) -> bool:
        if not self._may_retry(attempt, MOST_ERROR_RETRIES):
            return False
        time.sleep(_pause(attempt, retry_after))
        return True

    def retry_unanswered(self, attempt: int, sent: bool, sent_at: float) -> bool:
        now = time.monotonic()
        with self._lock:
            self._outage_since = self._outage_since or sent_at
            outage = now - self._outage_since
        # An address that never answered is more likely wrong than restarting.
        patience = OUTAGE_SECONDS if self._reached else 1.0
        if sent:
            worth_it = outage < OUTAGE_SECONDS and self._may_retry(attempt, MOST_ERROR_RETRIES)
        else:
            worth_it = outage < patience
        if worth_it:
            time.sleep(backoff(attempt))
        return worth_it

    def _may_retry(self, attempt: int, most: int) -> bool:
        with self._lock:
            self._exhausted += attempt >= most
            return attempt < most and self._exhausted < MOST_EXHAUSTED


def _pause(attempt: int, retry_after: str | None) -> float:
    asked = float(retry_after) if retry_after and retry_after.isdecimal() else 0.0
    return min(LONGEST_PAUSE_SECONDS, max(asked, backoff(attempt)))
