"""Takes one write back out of an object that others may have written to since."""

from __future__ import annotations

from typing import Any

from .._core.paths import Path
from .._core.values import ABSENT, Json, same, without
from .._ownership.claims import Claims, union
from .._ownership.shapes import Shape


class Reversal:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        # The fields of the write that someone else has changed since, and that therefore stay.
        self.overtaken: list[Path] = []

    def reverted(self, before: Any, written: Any, now: Any, claims: Claims, path: Path = ()) -> Any:
        if same(before, written) or same(before, now):
            return now
        if same(written, now):
            return before
        sides = (before, written, now)
        if isinstance(now, dict) and all(isinstance(side, dict) or side is ABSENT for side in sides):
            return self._members([{} if side is ABSENT else side for side in sides], claims, path)
        if all(isinstance(side, list) for side in sides) and (names := self._shape.key_names(claims, path)):
            keyed = [{self._shape.key_of(item, names, path): item for item in side} for side in sides]
            if list(map(len, keyed)) == list(map(len, sides)):
                return list(self._members(keyed, claims, path).values())
        self.overtaken.append(path)
        return now

    def _members(self, sides: list[dict[Any, Any]], claims: Claims, path: Path) -> dict[Any, Any]:
        before, written, now = sides
        members = {
            key: self.reverted(
                before.get(key, ABSENT), written.get(key, ABSENT), now.get(key, ABSENT), claims.at((key,)), (*path, key)
            )
            for key in {**before, **written, **now}
        }
        return {key: value for key, value in members.items() if value is not ABSENT}


def reverted_entries(field_manager: str, before: list[Json], written: list[Json], now: list[Json]) -> list[Json]:
    """managedFields as they were, with what others have claimed since the write."""
    entries, after_write = ({_identity(entry): entry for entry in side} for side in (before, written))
    for entry in now:
        theirs = entry.get("manager") != field_manager
        if theirs and not same(without(entry, "time"), without(after_write.get(_identity(entry), {}), "time")):
            earlier = entries.get(_identity(entry), {}).get("fieldsV1") or {}
            entries[_identity(entry)] = {**entry, "fieldsV1": union(earlier, entry.get("fieldsV1") or {})}
    return list(entries.values())


def _identity(entry: Json) -> tuple[Any, ...]:
    return tuple(entry.get(name) for name in ("manager", "operation", "subresource", "apiVersion"))
