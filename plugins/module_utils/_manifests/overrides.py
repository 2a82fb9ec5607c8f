"""The `set` option: values that override the content of every object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import Path, parse_path, positions
from .._core.values import Json, clone


def apply_overrides(bodies: Sequence[Json], overrides: Mapping[str, Any]) -> list[KubeplanError]:
    """Changes the bodies in place. Missing maps are made; a list item must exist in at least one object."""
    errors = []
    for text, value in overrides.items():
        path = parse_path(text, "set")
        placed = [_place(body, path, value) for body in bodies]
        if bodies and not any(placed):
            errors.append(
                KubeplanError(f"set: {text} matches nothing in the input. Check the list item that it names.")
            )
    return errors


def _place(container: Any, path: Path, value: Any) -> bool:
    head, rest = path[0], path[1:]
    if isinstance(container, dict) and container.get(head) is None and all(isinstance(part, str) for part in path):
        container[head] = {}
    placed = False
    for position in positions(container, head):
        if rest:
            placed |= _place(container[position], rest, value)
        else:
            container[position] = clone(value)
            placed = True
    return placed
