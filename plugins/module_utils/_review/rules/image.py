"""A step that makes an existing object run another image."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.paths import Path
from ..._core.sensitive import exposed
from ..._model.step import Action, Step
from ..findings import Finding, text_at
from ..pods import CONTAINER_LISTS, pods_of


def check(step: Step) -> Iterator[Finding]:
    if step.action is Action.CREATE:
        return
    for pod in pods_of(step):
        for path, former, container in pod.containers():
            old, new = text_at(former, "image"), text_at(container, "image")
            if new and new != old:
                yield _changed((*path, "image"), old, new)
    # An operator's kind may name its image outside any Pod spec.
    for change in step.changes if not step.resource.built_in else ():
        if change.path[0] == "spec" and change.path[-1] == "image" and set(change.path).isdisjoint(CONTAINER_LISTS):
            before, after = exposed(change.before), exposed(change.after)
            if isinstance(after, str):
                yield _changed(change.path, before if isinstance(before, str) else "", after)


def _changed(path: Path, old: str, new: str) -> Finding:
    return Finding(path, "changes an image", f"{old} -> {new}") if old else Finding(path, "adds an image", new)
