"""Whether one NetworkPolicy lets through what another did not."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator
from itertools import product
from typing import Any

from .._core.values import Json, dig, maps_at
from .findings import Finding, map_at, text_at, texts_at

_ENDS = {"ingress": "from", "egress": "to"}


def loosened(before: Json, after: Json) -> Iterator[Finding]:
    old, new = map_at(before, "spec"), map_at(after, "spec")
    if not after:
        yield Finding((), "no longer restricts traffic")
        return
    if before and not _selects_all_of(new.get("podSelector"), old.get("podSelector")):
        yield Finding(("spec", "podSelector"), "no longer restricts some Pods")
    for direction in _ENDS:
        allowed = _allowed(new, direction)
        if not (before and _restricts(old, direction)):
            # A first restriction is told from an exception to another policy only when it restricts nothing.
            # Open egress beside rules for ingress is how policies commonly say that they leave egress alone.
            leaves_alone = direction == "egress" and _restricts(new, "ingress")
            if _restricts(new, direction) and ({}, {}) in allowed and not leaves_alone:
                yield Finding(("spec", direction), f"allows all {direction}")
        elif not _restricts(new, direction):
            yield Finding(("spec", "policyTypes"), f"no longer restricts {direction}")
        elif not _all_covered(allowed, _allowed(old, direction)):
            yield Finding(("spec", direction), f"allows more {direction}")


def is_within(block: str, outer: str) -> bool:
    try:
        inner: Any = ipaddress.ip_network(block.strip(), strict=False)
        return inner.subnet_of(ipaddress.ip_network(outer.strip(), strict=False))
    except (TypeError, ValueError):
        return block == outer


def _restricts(spec: Json, direction: str) -> bool:
    if types := texts_at(spec, "policyTypes"):
        return direction.capitalize() in types
    return direction == "ingress" or bool(spec.get("egress"))


def _allowed(spec: Json, direction: str) -> list[tuple[Json, Json]]:
    """Pairs of the other end and a port, where an empty one means any."""
    return [
        pair
        for rule in maps_at(spec, direction)
        for pair in product(maps_at(rule, _ENDS[direction]) or [{}], maps_at(rule, "ports") or [{}])
    ]


def _all_covered(new: list[tuple[Json, Json]], old: list[tuple[Json, Json]]) -> bool:
    known = set(map(repr, old))
    return all(
        repr((end, port)) in known or any(_covers_port(p, port) and _covers_end(e, end) for e, p in old)
        for end, port in new
    )


def _covers_port(old: Json, new: Json) -> bool:
    if not (old and new):
        return not old
    if (old.get("protocol") or "TCP") != (new.get("protocol") or "TCP"):
        return False
    bounds = [old.get("port"), new.get("port"), *(side.get("endPort") or side.get("port") for side in (new, old))]
    numbers = [bound for bound in bounds if isinstance(bound, int)]
    return numbers == sorted(numbers) if numbers == bounds else bounds[0] in (None, bounds[1])


def _covers_end(old: Json, new: Json) -> bool:
    if not (old and new):
        return not old
    if old.get("ipBlock") or new.get("ipBlock"):
        block, excepted = text_at(new, "ipBlock", "cidr"), texts_at(new, "ipBlock", "except")
        return is_within(block, text_at(old, "ipBlock", "cidr")) and all(
            any(is_within(hole, kept) for kept in excepted) or not (is_within(hole, block) or is_within(block, hole))
            for hole in texts_at(old, "ipBlock", "except")
        )
    was, now = old.get("namespaceSelector"), new.get("namespaceSelector")
    # No selector means the policy's own namespace, which only the empty selector is known to include.
    namespaces = was in (None, {}) if now is None else was is not None and _selects_all_of(was, now)
    return namespaces and _selects_all_of(old.get("podSelector"), new.get("podSelector"))


def _selects_all_of(outer: Any, inner: Any) -> bool:
    given = _requirements(inner)
    return all(any(_implies(have, wanted) for have in given) for wanted in _requirements(outer))


def _requirements(selector: Any) -> list[tuple[str, str, set[str]]]:
    labels = [(key, "In", {str(value)}) for key, value in map_at(selector, "matchLabels").items()]
    return labels + [
        (text_at(term, "key"), str(dig(term, "operator")), set(texts_at(term, "values")))
        for term in maps_at(selector, "matchExpressions")
    ]


def _implies(have: tuple[str, str, set[str]], wanted: tuple[str, str, set[str]]) -> bool:
    (key, operator, values), (wanted_key, wanted_operator, wanted_values) = have, wanted
    return key == wanted_key and {
        ("In", "In"): values <= wanted_values,
        ("In", "NotIn"): not values & wanted_values,
        ("In", "Exists"): True,
        ("NotIn", "NotIn"): values >= wanted_values,
        ("DoesNotExist", "NotIn"): True,
    }.get((operator, wanted_operator), operator == wanted_operator)
