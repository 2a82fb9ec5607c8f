"""JSON values: copying, comparing and reaching into them."""

from __future__ import annotations

import hashlib
import json
from typing import Any

Json = dict[str, Any]

_CANONICAL = json.JSONEncoder(sort_keys=True, check_circular=False, separators=(",", ":"), default=str)


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


# No value at all, which differs from null.
ABSENT: Any = _Absent()


def same(left: Any, right: Any) -> bool:
    """JSON equality. Python's own takes true for 1 and false for 0."""
    return left is right or (left == right and _booleans_agree(left, right))


def _booleans_agree(left: Any, right: Any) -> bool:
    if left is right:
        return True
    if isinstance(left, dict):
        return all(_booleans_agree(value, right[key]) for key, value in left.items() if type(value) is not str)
    if isinstance(left, list):
        return all(map(_booleans_agree, left, right))
    return isinstance(left, bool) == isinstance(right, bool)


def clone(value: Any, keep_nulls: bool = True) -> Any:
    """A deep copy in which no two parts are one object, as they can be after a YAML alias."""
    if isinstance(value, dict):
        return {
            key: item if type(item) is str else clone(item, keep_nulls)
            for key, item in value.items()
            if keep_nulls or item is not None
        }
    if isinstance(value, list):
        return [clone(item, keep_nulls) for item in value]
    # The server stores 2.0 as 2.
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value


def dig(value: Any, *keys: str) -> Any:
    """The value under nested map keys, or None."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def maps_at(value: Any, *keys: str) -> list[Json]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def without(mapping: Json, *keys: str) -> Json:
    return {key: value for key, value in mapping.items() if key not in keys}


def is_zero(value: Any) -> bool:
    """Whether Go would leave the value out of a built-in object."""
    return value in ("", 0, None, [], {})


def canonical(value: Any) -> str:
    return _CANONICAL.encode(value)


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()
