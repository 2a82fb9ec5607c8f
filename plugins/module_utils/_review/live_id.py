"""Tells whether an object is still as a plan found it, without the input of the task that made the plan."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import parse_path, value_at
from .._core.sensitive import MASK
from .._core.values import ABSENT, Json, digest
from .._ownership.managers import Role, classify, in_helm_release

# Writes by anyone else leave the plan as it is, unless they touch a field that we hold or change.
_COUNTED = (Role.US, Role.HAND, Role.EARLIER_TOOL)
# Finding a field in a keyed list takes a pass over the list.
_MOST_FIELDS = 50

_parsed = lru_cache(maxsize=1024)(parse_path)


def live_id(live: Json, entry: Json, managers: Json) -> str:
    """For an entry of `plan.objects`. It covers who wrote which fields when, and no value that the plan masks."""
    metadata = live["metadata"]
    writes = [
        [write.get(field) for field in ("manager", "operation", "time", "fieldsV1")]
        for write in writes_to(live)
        if entry["action"] != "update"
        or classify(write, managers["own"], managers["hand"], in_helm_release(live), was_ours=True).role in _COUNTED
    ]
    untracked = None if metadata.get("managedFields") else metadata.get("resourceVersion")
    values = [value for _change, value in public_values(live, entry)]
    return digest([metadata.get("uid"), sorted(writes, key=lambda write: str(write[:3])), untracked, values])[:16]


def writes_to(live: Json) -> list[Json]:
    return [write for write in live["metadata"].get("managedFields") or () if write.get("subresource") != "status"]


def public_values(live: Json, entry: Json) -> Iterator[tuple[Json, Any]]:
    """The entry's changes that show their values, each with what the object now has there."""
    for change in entry["changes"][:_MOST_FIELDS]:
        if any(
            MASK[:-1] in str(value) or isinstance(value, (dict, list)) for value in (change["before"], change["after"])
        ):
            continue
        try:
            path = _parsed(change["path"])
        except KubeplanError:
            continue
        # An index is one of the list as it will be.
        if not any(isinstance(segment, int) for segment in path):
            value = value_at(live, path)
            yield change, ABSENT if value is None or isinstance(value, (dict, list)) else value
