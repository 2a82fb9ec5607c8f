"""Steps that write no manifest. Whoever plans one says in its note what a reviewer needs to know."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.step import Action, Step
from ..findings import Finding

_EFFECTS = {
    Action.HELD: "is held, so its changes are withheld",
    Action.RUN: "runs a command",
    Action.COPY: "has files copied",
    Action.EVICT: "is evicted",
}


def writes_manifest(step: Step) -> bool:
    return step.changed and step.action not in _EFFECTS


def check_held(step: Step) -> Iterator[Finding]:
    return _of_action(step, Action.HELD)


def check_exec(step: Step) -> Iterator[Finding]:
    return _of_action(step, Action.RUN, Action.COPY)


def check_evict(step: Step) -> Iterator[Finding]:
    return _of_action(step, Action.EVICT)


def _of_action(step: Step, *actions: Action) -> Iterator[Finding]:
    if step.action in actions:
        yield Finding((), ": ".join(filter(None, (_EFFECTS[step.action], step.note))))
