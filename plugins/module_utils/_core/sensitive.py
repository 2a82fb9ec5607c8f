"""Keeps a Secret's values, and the fields that a task calls sensitive, out of all output."""

from __future__ import annotations

import base64
import hmac
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from .objects import LAST_APPLIED_PATH
from .paths import Path, find, scalar_text
from .values import Json, clone

MASK = "(sensitive)"

_SECRET_PATHS: tuple[Path, ...] = (("data",), ("stringData",))
# Below this length a value is likely to be part of an ordinary word.
_SHORTEST_DISTINCT = 6


class Hidden:
    """A value that can be compared, but that prints as the mask."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return scalar_text(self.value) == scalar_text(exposed(other)) and type(self.value) is type(exposed(other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return MASK


def exposed(value: Any) -> Any:
    return value.value if isinstance(value, Hidden) else value


def has_hidden(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_hidden, value.values()))
    if isinstance(value, (list, tuple)):
        return any(map(has_hidden, value))
    return isinstance(value, Hidden)


def masked(value: Any) -> Any:
    """Plain JSON, with the mask in place of each hidden value."""
    return _map_leaves(value, lambda leaf: MASK if isinstance(leaf, Hidden) else leaf)


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_leaves(item, change) for item in value]
    return change(value)


class Secrets:
    """Hides sensitive fields, and remembers their values so that it can scrub them from messages."""

    def __init__(self, sensitive_fields: Sequence[Path] = (), run_key: str = "") -> None:
        self._fields = tuple(sensitive_fields)
        self._run_key = run_key.encode()
        # Only ever added to, so its length tells whether what was derived from it is up to date.
        self._values: dict[tuple[str, type], Any] = {}
        self._by_seal: dict[str, Any] = {}
        self._spelled: tuple[int, list[str]] = (0, [])

    def covers(self, obj: Json) -> bool:
        return bool(self._fields) or obj.get("kind") == "Secret"

    def hide(self, obj: Json) -> Json:
        """The object with each sensitive leaf wrapped in Hidden; the object itself if it can have none."""
        if not self.covers(obj):
            return obj
        copy: Json = clone(obj)
        patterns = self._fields + (_SECRET_PATHS if obj.get("kind") == "Secret" else ())
        places = [place for pattern in patterns for place in find(copy, pattern)]
        if places or obj.get("kind") == "Secret":
            # This annotation repeats the whole manifest.
            places += find(copy, LAST_APPLIED_PATH)
        for container, position in places:
            container[position] = _map_leaves(container[position], self._wrap)
        return copy

    def mask(self, obj: Json) -> Json:
        return masked(self.hide(obj)) if self.covers(obj) else obj

    def seal(self, obj: Json) -> Json:
        """The object with a keyed hash for each sensitive value, so that it can be kept for a later task."""
        return _map_leaves(self.hide(obj), lambda v: self._seal(v.value) if isinstance(v, Hidden) else v)

    def unseal(self, obj: Json) -> Json:
        """Puts back the values that this task knows too. Any other stays a hash, which equals no real value."""
        if len(self._by_seal) < len(self._values):
            self._by_seal.update({self._seal(v): v for v in list(self._values.values())[len(self._by_seal) :]})
        return _map_leaves(obj, lambda v: self._by_seal.get(v, v) if isinstance(v, str) else v)

    def _seal(self, value: Any) -> str:
        return base64.b64encode(hmac.digest(self._run_key, json.dumps(value).encode(), "sha256")).decode()

    def scrub(self, text: str) -> str:
        """The text without any sensitive value seen so far, however a server or a webhook spelled it."""
        for spelling in [spelling for spelling in self._longest_first() if spelling in text]:
            if len(spelling) >= _SHORTEST_DISTINCT:
                text = text.replace(spelling, MASK)
            elif spelling:
                text = re.sub(rf"""(?<=["'=]){re.escape(spelling)}(?=["'\s,]|$)""", MASK, text)
        return text

    def _longest_first(self) -> list[str]:
        count, spellings = self._spelled
        if count < len(self._values):
            known = list(self._values)
            spellings = sorted({each for text, _type in known for each in _spellings(text)}, key=len, reverse=True)
            self._spelled = len(known), spellings
        return spellings

    def _wrap(self, value: Any) -> Any:
        if isinstance(value, Hidden):
            return value
        if value is not None:
            self._values[scalar_text(value), type(value)] = value
        return Hidden(value)


def _spellings(value: str) -> set[str]:
    texts = {value, base64.b64encode(value.encode(errors="replace")).decode()}
    with suppress(ValueError):
        texts.add(base64.b64decode(value, validate=True).decode())
    texts |= {
        line.strip() for text in texts for line in text.splitlines() if len(line.strip()) >= 2 * _SHORTEST_DISTINCT
    }
    return texts | {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False)}
