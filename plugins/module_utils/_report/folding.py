"""Says in one line what would take many: a change that repeats over objects, and the bulk of a CRD's schema."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._core.values import Json
from .fields import SIGNS, change_lines

_FEWEST_REPEATS = 3
_IN_SCHEMA = re.compile(r"(spec\.versions\[[^]]*\])\.schema\.openAPIV3Schema(.*)")
_PROPERTY = re.compile(r'\.properties(\.[^.\[]+|\[".*?"\])|\.(items|additionalProperties)')
_DESCRIPTION = re.compile(f"(?:{_PROPERTY.pattern})*\\.description")


class Repeat(NamedTuple):
    """Changes that the same objects have in common."""

    objects: list[Json]
    changes: list[Json]


def fold_repeats(objects: Sequence[Json]) -> tuple[list[list[Json]], list[Repeat]]:
    """What is left of each object's changes, and what was taken from them."""
    keys = [list(map(change_key, obj["changes"])) if obj["action"] == "update" else [] for obj in objects]
    holders: dict[object, list[int]] = defaultdict(list)
    samples: dict[object, Json] = {}
    for index, obj in enumerate(objects):
        # A part of a schema is folded whole, with its own object.
        subtrees = tuple(obj.get("subtrees", ()))
        for key, change in dict(zip(keys[index], obj["changes"])).items():
            if not (subtrees and change["path"].startswith("spec.versions[")):
                holders[key].append(index)
                samples[key] = change
    shared: dict[tuple[int, ...], list[Json]] = defaultdict(list)
    for key, indexes in holders.items():
        if len(indexes) >= _FEWEST_REPEATS and not _is_description(samples[key]):
            shared[tuple(indexes)].append(samples[key])
    taken: list[set[object]] = [set() for _obj in objects]
    for members, changes in shared.items():
        identities = list(map(change_key, changes))
        for index in members:
            taken[index].update(identities)
    left = [
        [change for key, change in zip(own, obj["changes"]) if key not in gone] if gone else obj["changes"]
        for obj, own, gone in zip(objects, keys, taken)
    ]
    return left, [Repeat([objects[index] for index in members], changes) for members, changes in shared.items()]


def change_key(change: Json) -> object:
    # repr tells 1 from true, and can hold a list.
    return change["op"], change["path"], repr(change["before"]), repr(change["after"]), change["set_by"]


def schema_lines(changes: Sequence[Json], subtrees: Sequence[str]) -> Iterator[str]:
    """A CRD's changes: a line for each part of its schema that comes or goes, and one for all its descriptions."""
    roots, named, descriptions = set(subtrees), set(), 0
    for change in changes:
        path = change["path"]
        root = next((path[: end.start()] for end in re.finditer(r"[.\[]|$", path) if path[: end.start()] in roots), "")
        if root and (root, change["op"]) not in named:
            named.add((root, change["op"]))
            yield f"{SIGNS[change['op']]} {_field_name(root)} (-v shows its schema)"
        elif not root and _is_description(change):
            descriptions += 1
        elif not root:
            yield from change_lines(change)
    if descriptions:
        yield f"~ {descriptions} description{'s' * (descriptions > 1)} in the schema (-v shows each)"


def _is_description(change: Json) -> bool:
    inside = change["path"].endswith(".description") and _IN_SCHEMA.fullmatch(change["path"])
    return bool(inside and _DESCRIPTION.fullmatch(inside[2]))


def _field_name(root: str) -> str:
    """A part of a schema by the field that it describes: `spec.versions[0]: field spec.rules[*].host`."""
    inside = _IN_SCHEMA.fullmatch(root)
    if not (inside and inside[2]):
        return root
    return f"{inside[1]}: field {_PROPERTY.sub(lambda part: part[1] or '[*]', inside[2]).lstrip('.')}"
