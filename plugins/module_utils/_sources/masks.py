"""Finds a masked value that a playbook has passed from one task's result on to another's input."""

from __future__ import annotations

from typing import Any

from .._core.paths import Path
from .._core.sensitive import MASK

MASK_AS_INPUT = (
    f"is {MASK}, as a result shows a secret, and would take the place of the real value. "
    "Set reveal_secrets: true on the task that reads it."
)


def mask_in(value: Any, path: Path = ()) -> Path | None:
    """The first place that holds the mask and nothing else. Within a text it may be someone's own word."""
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    places = (mask_in(item, (*path, key)) for key, item in members)
    return path if value == MASK else next((place for place in places if place is not None), None)
