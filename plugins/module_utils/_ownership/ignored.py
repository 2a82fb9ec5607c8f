"""Follows `ignore_fields` down an object."""

from __future__ import annotations

from typing import Any

from .._core.paths import Path, selects
from .._core.values import ABSENT

# What is left of each path at the current depth. An empty one means that this very place is ignored.
Patterns = tuple[Path, ...]


def descend(patterns: Patterns, position: str | int, item: Any) -> Patterns:
    return tuple(pattern[1:] for pattern in patterns if pattern and selects(pattern[0], position, item))


def graft(declared: Any, live: Any, patterns: Patterns) -> Any:
    """The declared value with the live one at each ignored place, for an atomic list or map."""
    if () in patterns:
        return live
    if patterns and isinstance(declared, dict):
        held = live if isinstance(live, dict) else {}
        grafted = {
            name: graft(declared.get(name, ABSENT), held.get(name, ABSENT), descend(patterns, name, None))
            for name in {**declared, **held}
        }
        kept = {name: value for name, value in grafted.items() if value is not ABSENT}
        return ABSENT if declared and not kept and live is ABSENT else kept
    if patterns and isinstance(declared, list) and isinstance(live, list):
        items = [(item, _counterpart(item, index, live), index) for index, item in enumerate(declared)]
        return [item if twin is ABSENT else graft(item, twin, descend(patterns, i, item)) for item, twin, i in items]
    if patterns and declared is ABSENT and isinstance(live, dict):
        return graft({}, live, patterns) or ABSENT
    return declared


def _counterpart(item: Any, index: int, live: list[Any]) -> Any:
    if isinstance(item, dict) and "name" in item:
        return next((twin for twin in live if isinstance(twin, dict) and twin.get("name") == item["name"]), ABSENT)
    return live[index] if index < len(live) else ABSENT
