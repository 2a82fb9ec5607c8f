"""Bounded parallel work."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from .errors import KubeplanError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def attempt_all(work: Callable[[Item], Outcome], items: Sequence[Item], limit: int) -> list[Outcome | KubeplanError]:
    """Each item's outcome or explained failure, in the items' order.

    Most items need no request and take less time than a future would cost, so threads share a plain queue.
    """
    waiting = deque(enumerate(items))
    outcomes: dict[int, Outcome | KubeplanError] = {}
    bugs: list[Exception] = []

    def drain() -> None:
        while True:
            try:
                index, item = waiting.popleft()
            except IndexError:
                return
            try:
                outcomes[index] = work(item)
            except KubeplanError as error:
                outcomes[index] = error
            except Exception as error:  # noqa: BLE001 - raised again in the calling thread
                bugs.append(error)
                waiting.clear()

    helpers: list[threading.Thread] = []
    try:
        while len(helpers) < min(limit, len(items)) - 1 and waiting:
            helpers.append(threading.Thread(target=drain, daemon=True))
            helpers[-1].start()
        drain()
        for helper in helpers:
            helper.join()
    finally:
        # After an interrupt, queued writes must not go on.
        waiting.clear()
    if bugs:
        raise bugs[0]
    return [outcomes[index] for index in range(len(items))]


def run_all(work: Callable[[Item], Outcome], items: Sequence[Item], limit: int) -> list[Outcome]:
    """As `attempt_all`, but raises the first failure."""
    outcomes = attempt_all(work, items, limit)
    for failure in (outcome for outcome in outcomes if isinstance(outcome, KubeplanError)):
        raise failure
    return cast("list[Outcome]", outcomes)
