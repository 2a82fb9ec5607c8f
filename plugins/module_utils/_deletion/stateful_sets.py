"""The claims that a StatefulSet makes for its replicas, and what a change to it means for them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from .._core.quantities import parse_quantity
from .._core.values import Json, dig, maps_at

STATEFUL_SET = ("apps", "StatefulSet")
TEMPLATES_PATH = ("spec", "volumeClaimTemplates")
SIZE_PATH = ("spec", "resources", "requests", "storage")
WHEN_SCALED_PATH = ("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")


def templates_of(stateful_set: Json) -> dict[str, Json]:
    return {str(dig(template, "metadata", "name")): template for template in maps_at(stateful_set, *TEMPLATES_PATH)}


def ordinal_in(name: str, prefix: str) -> int | None:
    """Of a Pod, whose prefix is the StatefulSet's name, or of a claim, which has its template's name before that."""
    match = re.fullmatch(rf"{re.escape(prefix)}-(0|[1-9][0-9]*)", name)
    return int(match[1]) if match else None


def claims_of(stateful_set: Json, template: str, claims: Iterable[Json]) -> dict[int, Json]:
    """By ordinal, those of replicas that were scaled away included."""
    prefix = f"{template}-{stateful_set['metadata']['name']}"
    numbered = ((ordinal_in(claim["metadata"]["name"], prefix), claim) for claim in claims)
    return {ordinal: claim for ordinal, claim in numbered if ordinal is not None}


def ordinals_of(stateful_set: Json) -> range:
    start, replicas = dig(stateful_set, "spec", "ordinals", "start"), dig(stateful_set, "spec", "replicas")
    start = start if isinstance(start, int) else 0
    return range(start, start + (replicas if isinstance(replicas, int) else 1))


def deletes_claims(before: Json, after: Json) -> bool:
    """Whether the change takes replicas away whose claims go with them."""
    if dig(after, *WHEN_SCALED_PATH) != "Delete" or not templates_of(after):
        return False
    old, new = ordinals_of(before), ordinals_of(after)
    return bool(old) and not (old[0] in new and old[-1] in new)


def claims_scaled_away(before: Json, after: Json, claims: list[Json]) -> list[Json]:
    old, new = ordinals_of(before), ordinals_of(after)
    numbered = (pair for template in templates_of(after) for pair in claims_of(before, template, claims).items())
    return [claim for ordinal, claim in numbered if ordinal in old and ordinal not in new]


def grown_templates(before: Json, after: Json) -> dict[str, Any]:
    """The new size of each template that asks for more than it did."""
    old = templates_of(before)
    sizes = {name: dig(template, *SIZE_PATH) for name, template in templates_of(after).items()}
    return {name: size for name, size in sizes.items() if is_smaller(old.get(name), size)}


def is_smaller(claim: Json | None, size: Any) -> bool:
    has, wanted = parse_quantity(dig(claim, *SIZE_PATH)), parse_quantity(size)
    return has is not None and wanted is not None and has < wanted
