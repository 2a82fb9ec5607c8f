"""Asks the server which undeclared fields cannot stand beside the ones that a manifest brings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..._core.paths import Path, value_at, without_fields
from ..._core.values import Json
from ..._merge.exclusive import Sibling, with_field
from .refusals import Fault

_MOST_TRIED = 16


def ruled_out(
    target: Json, siblings: Mapping[Path, Sibling], faults: set[Fault], faults_of: Callable[[Json], set[Fault]]
) -> list[Path]:
    """The fewest siblings without which the target has fewer faults, and no new one. `faults_of` is a dry run."""

    def faults_without(paths: Iterable[Path]) -> set[Fault]:
        return faults_of(without_fields(target, paths))

    if not siblings or faults_without(siblings) >= faults:
        return []
    blamed = " ".join(field for field, _reason in faults)
    likeliest = sorted(siblings, key=lambda path: str(path[-1]) not in blamed)[:_MOST_TRIED]
    # Without a required field the server checks no further, which would look like progress.
    going = [path for path in likeliest if faults_without([path]) <= faults]
    left = faults_without(going)
    if not left < faults:
        return []
    for path in list(going):
        if faults_without(other for other in going if other != path) == left:
            going.remove(path)
    # A field that can stay with another value is no alternative to the new one, but a limit on it.
    for path in going:
        for value in _values_near(siblings[path].beside, value_at(target, path)):
            if faults_of(with_field(target, path, value)) <= left:
                return []
    return going


def _values_near(declared: list[Any], value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    alike = [other for other in declared if type(other) is type(value) or {type(other), type(value)} == {int, float}]
    numbers = [other + step for other in alike if type(other) in (int, float) for step in (-1, 1)]
    return [other for other in alike + numbers if not isinstance(other, (dict, list))]
