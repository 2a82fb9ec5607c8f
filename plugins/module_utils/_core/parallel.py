"""Bounded parallel work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .errors import KubeplanError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def attempt_all(work: Callable[[Item], Outcome], items: Sequence[Item], limit: int) -> list[Outcome | KubeplanError]:
    """Each item's outcome or explained failure, in the items' order."""

    def attempt(item: Item) -> Outcome | KubeplanError:
        try:
            return work(item)
        except KubeplanError as error:
            return error

    if len(items) < 2 or limit < 2:
        return [attempt(item) for item in items]
    pool = ThreadPoolExecutor(min(limit, len(items)))
    try:
        return list(pool.map(attempt, items))
    finally:
        # After an interrupt, queued writes must not go on.
        pool.shutdown(cancel_futures=True)
