"""A step that deletes an object which holds no data."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import DATA_BEARING
from ..._model.step import Action, Step
from ..findings import Finding


def check(step: Step) -> Iterator[Finding]:
    if step.action is Action.DELETE and step.ref.group_kind not in DATA_BEARING and not step.hook:
        yield Finding((), "is deleted")
