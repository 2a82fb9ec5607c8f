"""A step that deletes and recreates an object which holds no data. For a hook, that is only how it runs."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import DATA_BEARING
from ..._model.step import Action, Step
from ..findings import Finding


def check(step: Step) -> Iterator[Finding]:
    if step.action is Action.REPLACE and step.ref.group_kind not in DATA_BEARING and not step.hook:
        staying = ", while its Pods stay" if step.deletion and step.deletion.orphans else ""
        yield Finding((), f"is deleted and created anew{staying}")
