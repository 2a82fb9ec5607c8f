"""What a rule says of a step, and how it reads objects that no server may have validated yet."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.paths import Path, value_at
from .._core.sensitive import has_hidden
from .._core.values import ABSENT, Json, dig
from .._model.step import Action, Step


class Finding(NamedTuple):
    path: Path
    # Holds no value of the object.
    effect: str
    # From the field at the path or those beside it. Left out if any of these is sensitive.
    values: str = ""


def sides(step: Step) -> tuple[Json, Json]:
    """The object before and after the step, empty where there is none."""
    hook = step.manifest.traits.hook
    # A hook that was deleted after its last run does nothing new by coming back.
    before = (hook and hook.previous) if step.action is Action.CREATE else step.live
    return before or {}, {} if step.action is Action.DELETE else step.expected or step.new_object or {}


def is_hidden_at(path: Path, obj: Json, hidden: Json) -> bool:
    """`hidden` is the object with values wrapped. An item whose key is among them can no longer be found there."""
    value = value_at(hidden, path)
    return value_at(obj, path) is not ABSENT if value is ABSENT else has_hidden(value)


def map_at(value: Any, *keys: str) -> Json:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def texts_at(value: Any, *keys: str) -> list[str]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []


def text_at(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return "" if found is None else str(found)
