"""Cuts a plan's data down to a size. Every object stays, and each cut is marked."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from .._core.values import Json, without

# Above this, a new object's fields are not worth their weight in a result: they only repeat its manifest.
_MOST_FOR_CHANGES = 250_000
_LONGEST_VALUE = 200
_MARK = len(', "changes_omitted": 1000000')


def shortened(plan: Json, room: int) -> Json:
    """The plan itself if it fits."""
    objects = plan["objects"]
    limit = min(_MOST_FOR_CHANGES, room - size(outline := skeleton(plan)) - size(plan["risks"]))
    if _changes_size(objects) <= limit:
        return plan
    objects = [{**obj, "changes": list(map(_with_short_values, obj["changes"]))} for obj in objects]
    if _changes_size(objects) > limit:
        objects = [_keeping(obj, 0) if obj["action"] == "create" else obj for obj in objects]
    cut = {**plan, "objects": objects, "shortened": True}
    if size(cut) <= room:
        return plan if objects == plan["objects"] else cut
    # These serve only a report, which has the complete plan.
    objects = [without(obj, "id", "live_id", "subtrees") for obj in objects]
    room -= size(outline) - sum(
        size(obj) - size(without(obj, "id", "live_id", "subtrees")) for obj in outline["objects"]
    )
    room -= _MARK * (2 + sum(bool(obj["changes"]) for obj in plan["objects"]))
    by_rule: dict[str, list[Json]] = defaultdict(list)
    for risk in plan["risks"]:
        by_rule[risk["rule"]].append(risk)
    # One risk of each rule stays, whatever the room.
    counts = _in_turns(list(by_rule.values()), max(room * 2 // 3, room - _changes_size(objects)))
    risks = [risk for own, count in zip(by_rule.values(), counts) for risk in own[: count or 1]]
    counts = _in_turns([obj["changes"] for obj in objects], room - size(risks))
    omitted = {"risks_omitted": len(plan["risks"]) - len(risks)} if len(risks) < len(plan["risks"]) else {}
    return {**cut, "risks": risks, **omitted, "objects": list(map(_keeping, objects, counts))}


def skeleton(plan: Json) -> Json:
    return {**plan, "risks": [], "objects": [{**obj, "changes": []} for obj in plan["objects"]]}


def size(value: Any) -> int:
    return len(json.dumps(value))


def _changes_size(objects: Sequence[Json]) -> int:
    return size([obj["changes"] for obj in objects if obj["changes"]])


def _with_short_values(change: Json) -> Json:
    for side in ("before", "after"):
        value = change[side]
        text = json.dumps(value) if isinstance(value, (list, dict)) else value
        if isinstance(text, str) and len(text) > _LONGEST_VALUE:
            change = {**change, side: text[:_LONGEST_VALUE], "truncated": True}
    return change


def _keeping(obj: Json, count: int) -> Json:
    omitted = len(obj["changes"]) - count
    return {**obj, "changes": obj["changes"][:count], "changes_omitted": omitted} if omitted else obj


def _in_turns(lists: Sequence[Sequence[Json]], room: int) -> list[int]:
    """How many items of each list fit, if the lists take turns."""
    counts = [0] * len(lists)
    waiting = list(range(len(lists)))
    while waiting:
        served = []
        for index in (index for index in waiting if counts[index] < len(lists[index])):
            if (cost := size(lists[index][counts[index]]) + 2) <= room:
                counts[index], room = counts[index] + 1, room - cost
                served.append(index)
        waiting = served
    return counts
