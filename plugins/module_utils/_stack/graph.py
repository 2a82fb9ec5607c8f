"""Which unit needs which, and how to work through them with no barriers."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from queue import SimpleQueue

from .._core.errors import KubeplanError, did_you_mean
from .._core.paths import printable

Needs = Mapping[str, Collection[str]]


def faults(needs: Needs, known: Collection[str] = ()) -> Iterator[KubeplanError]:
    """The unknown needs, and a cycle. The units that are only `known` may be needed too."""
    names = [*needs, *known]
    for unit, others in needs.items():
        for other in (other for other in others if other not in names):
            yield KubeplanError(printable(f"Unit {unit}: needs {other}, which is no unit.{did_you_mean(other, names)}"))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        yield KubeplanError(f"The units need each other in a circle: {circle}. Remove one of these needs.")


def in_order(needs: Needs) -> list[str]:
    """Each unit after its needs, and otherwise as they are listed."""
    return [unit for unit in _after_needs(needs, needs) if unit in needs]


def all_needs(needs: Needs, unit: str) -> list[str]:
    """The needs of a unit and theirs, each after its own."""
    return [other for other in _after_needs(needs, needs[unit]) if other in needs]


def _after_needs(needs: Needs, units: Iterable[str]) -> list[str]:
    ordered: dict[str, None] = {}
    seen: set[str] = set()
    pending = [(unit, False) for unit in reversed(list(units))]
    while pending:
        unit, has_its_needs = pending.pop()
        if has_its_needs:
            ordered[unit] = None
        elif unit not in seen:
            seen.add(unit)
            pending += [(unit, True), *((other, False) for other in reversed(list(needs.get(unit, ()))))]
    return list(ordered)


def among(needs: Needs, units: Collection[str]) -> dict[str, list[str]]:
    """The order that holds between these units alone, also where it leads through others."""
    return {unit: [other for other in all_needs(needs, unit) if other in units] for unit in needs if unit in units}


def dependents(needs: Needs) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {unit: [] for unit in needs}
    for unit, others in needs.items():
        for other in (other for other in others if other in found):
            found[other].append(unit)
    return found


def work_through(needs: Needs, work: Callable[[str], bool], limit: int) -> None:
    """Starts each unit as soon as the work on all its needs has returned True, up to `limit` at a time."""
    waiting = {unit: {other for other in others if other in needs} for unit, others in needs.items()}
    ready, followers = deque(unit for unit, others in waiting.items() if not others), dependents(needs)
    ended: SimpleQueue[tuple[str, bool | Exception]] = SimpleQueue()
    running = 0
    bugs: list[Exception] = []

    def attempt(unit: str) -> None:
        try:
            ended.put((unit, work(unit)))
        except Exception as error:  # noqa: BLE001 - raised again in the calling thread
            ended.put((unit, error))

    while running or (ready and not bugs):
        while ready and running < limit and not bugs:
            threading.Thread(target=attempt, args=(ready.popleft(),), daemon=True).start()
            running += 1
        unit, outcome = ended.get()
        running -= 1
        if isinstance(outcome, Exception):
            bugs.append(outcome)
        for follower in followers[unit] if outcome is True else ():
            waiting[follower].discard(unit)
            if not waiting[follower]:
                ready.append(follower)
    if bugs:
        raise bugs[0]
