"""Tells from an object's metadata alone what people have changed in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._core.objects import LAST_APPLIED_PATH
from .._core.paths import Path
from .._core.values import Json, dig
from .._ownership.claims import parse_item_key
from .._ownership.holds import HOLD_PATH, HOLD_UNTIL_PATH
from .._ownership.managers import Role, classify
from .._ownership.owners import stored_entries

_NO_EDITS = (LAST_APPLIED_PATH, HOLD_PATH, HOLD_UNTIL_PATH)


def hand_edits(obj: Json, hand_managers: Sequence[str]) -> list[tuple[Json, list[Path]]]:
    """Each entry of managedFields that is a person's, with the fields that nobody else holds."""
    entries = stored_entries(obj)
    by_hand = [e for e in entries if classify(e, "", hand_managers, shared_with_helm=False).role is Role.HAND]
    if not by_hand:
        return []
    others = [entry for entry in entries if entry not in by_hand and not entry.get("subresource")]
    declared = {path for entry in others for path in _fields(entry.get("fieldsV1") or {})}
    edits = []
    for entry in by_hand:
        held = list(dict.fromkeys(_fields(entry.get("fieldsV1") or {})))
        # Whoever made an object that was adopted later still holds the server's defaults in it.
        made_it = entry.get("time") == dig(obj, "metadata", "creationTimestamp") and not declared.isdisjoint(held)
        own = [path for path in held if path not in declared and _is_an_edit(path)]
        if own and not made_it:
            edits.append((entry, own))
    return edits


def _is_an_edit(path: Path) -> bool:
    return path not in _NO_EDITS and not str(path[-1]).endswith("/restartedAt")


def _fields(tree: Json, path: Path = ()) -> Iterator[Path]:
    for name, inner in tree.items():
        if name.startswith(("f:", "k:")):
            below = (*path, name[2:] if name.startswith("f:") else parse_item_key(name))
            yield from _fields(inner, below) if inner else [below]
        elif name != ".":
            # The name of a set's member is its value, which stays out.
            yield path
