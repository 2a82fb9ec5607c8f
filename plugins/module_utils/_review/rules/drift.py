"""A step that undoes what a person did."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ..._core.errors import listed
from ..._core.objects import LAST_APPLIED_PATH
from ..._core.paths import Path, format_path
from ..._model.step import Action, Step
from ..findings import Finding


def check(step: Step) -> Iterator[Finding]:
    if step.action is Action.CREATE:
        return
    edited: dict[str | None, list[Path]] = defaultdict(list)
    for change in step.changes:
        if change.by_hand and change.path != LAST_APPLIED_PATH:
            edited[change.set_by].append(change.within or change.path)
    for manager, paths in edited.items():
        yield Finding(paths[0], f"undoes an edit by {manager} to {listed(map(format_path, paths), 2)}")
