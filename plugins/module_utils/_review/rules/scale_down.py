"""A step that lowers a number of replicas, or an autoscaler's bounds."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.sensitive import exposed
from ..._model.step import Action, Step
from ..findings import Finding

_COUNTS = ("replicas", "minReplicas", "maxReplicas")


def check(step: Step) -> Iterator[Finding]:
    for change in step.changes if step.action is not Action.CREATE else ():
        if change.path[-1] in _COUNTS and change.path[0] == "spec":
            before, after = exposed(change.before), exposed(change.after)
            # Unless the server has been asked, its default does not show.
            after = 1 if change.op == "remove" and step.resource.built_in else after
            if type(before) is type(after) is int and after < before:
                yield Finding(change.path, f"lowers {change.path[-1]}", f"{before} -> {after}")
