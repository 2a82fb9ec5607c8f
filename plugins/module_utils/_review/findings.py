"""What a rule says of a step, and how it reads objects that no server may have validated yet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._core.paths import Path
from .._core.values import Json, dig
from .._model.step import Action, Step

_MOST_NAMED = 6


class Finding(NamedTuple):
    path: Path
    # Holds no value of the object.
    effect: str
    # From the field at the path or those beside it. Left out if any of these is sensitive.
    values: str = ""


def sides(step: Step) -> tuple[Json, Json]:
    """The object before and after the step, empty where there is none."""
    before = None if step.action is Action.CREATE else step.live
    return before or {}, {} if step.action is Action.DELETE else step.expected or step.new_object or {}


def map_at(value: Any, *keys: str) -> Json:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def maps_at(value: Any, *keys: str) -> list[Json]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def texts_at(value: Any, *keys: str) -> list[str]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []


def text_at(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return "" if found is None else str(found)


def listed(names: Iterable[str], most: int = _MOST_NAMED, separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(names))
    return separator.join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
