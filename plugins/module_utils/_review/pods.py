"""Finds Pod specs by their shape, so that the rules hold for kinds that we have never heard of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from .._core.objects import CRD
from .._core.paths import Key, Path
from .._core.values import Json, maps_at
from .._model.step import Step
from .findings import sides

CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")
# A policy's pattern for containers has wildcards in place of a name.
_CONTAINER_NAME = re.compile("[a-z0-9-]+")
_HOLD_NO_PODS = ("metadata", "status", "data", "stringData", "binaryData")


class Pod(NamedTuple):
    """A Pod spec after the step, and as it was: empty if it is new."""

    path: Path
    before: Json
    after: Json

    def containers(self) -> Iterator[tuple[Path, Json | None, Json]]:
        """Each container's path, its former self and itself."""
        for path, former, container in _paired(_containers(self.before), _containers(self.after)):
            yield (*self.path, *path), former, container


# Several rules ask about the same step in a row.
@lru_cache(maxsize=1)
def pods_of(step: Step) -> list[Pod]:
    if step.ref.group_kind == CRD:
        return []
    before, after = (
        dict(found for name, value in side.items() if name not in _HOLD_NO_PODS for found in _specs(value, (name,)))
        for side in sides(step)
    )
    return [Pod(path, former or {}, spec) for path, former, spec in _paired(before, after)]


def _specs(value: Any, path: Path) -> Iterator[tuple[Path, Json]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, dict):
                name = item.get("name")
                yield from _specs(item, (*path, Key([("name", name)]) if isinstance(name, str) else index))
    elif isinstance(value, dict):
        if ("containers" in value or "initContainers" in value) and _containers(value):
            yield path, value
            return
        for name, member in value.items():
            if type(member) is not str:
                yield from _specs(member, (*path, name))


def _containers(spec: Json) -> dict[Path, Json]:
    return {
        (section, Key([("name", container["name"])])): container
        for section in CONTAINER_LISTS
        for container in maps_at(spec, section)
        if isinstance(container.get("name"), str) and _CONTAINER_NAME.fullmatch(container["name"])
    }


def _paired(before: dict[Path, Json], after: dict[Path, Json]) -> Iterator[tuple[Path, Json | None, Json]]:
    """One that has only moved in a list without names is its former self. One that goes stands for one that comes."""
    gone = (value for path, value in before.items() if path not in after)
    for path, value in after.items():
        moved = any(isinstance(segment, int) for segment in path) and value in before.values()
        yield path, value if moved else before[path] if path in before else next(gone, None), value
