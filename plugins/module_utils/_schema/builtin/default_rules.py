"""The small language of the table of built-in defaults.

A table maps a field to its rule: a constant default, a function from the enclosing map to the default, `ASSIGNED`,
or one of the classes below.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..._core.values import same
from ..marks import Path

Rules = dict[str, Any]
Keep = Callable[[Path], bool]

# The server sets the field, whatever its value.
ASSIGNED = object()
# What a function returns where the field has no default.
NO_DEFAULT = object()


@dataclass(frozen=True)
class Inside:
    """Rules for a map, or for each item of a list. The field itself stays."""

    rules: Rules


class Implied(Inside):
    """Rules for a map that the server adds by itself, so that it goes too when nothing is left in it."""


class Atomic(Inside):
    """Rules for an atomic map or list. Each constant default in it must come back even if left out alone."""


@dataclass(frozen=True)
class Unstored:
    """A zero that is the same as no value, because its Go field is not a pointer."""

    zero: Any


@dataclass(frozen=True)
class Depending:
    """A rule that is chosen by looking at the enclosing map."""

    choose: Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Items(Implied):
    """A list to which the server adds the items that pass the test."""

    added: Callable[[dict[str, Any]], bool]


def unstored(**zeros: Any) -> Rules:
    return {name: Unstored(zero) for name, zero in zeros.items()}


def strip(target: dict[str, Any], original: dict[str, Any], rules: Rules, keep: Keep, path: Path = ()) -> None:
    """Remove defaults from `target`, a copy of `original`. Rules read the original, so their order does not matter."""
    for key in rules.keys() & original.keys():
        rule, value, here = rules[key], original[key], (*path, key)
        if isinstance(rule, Depending):
            rule = rule.choose(original)
        if isinstance(rule, Inside):
            if isinstance(value, list):
                target[key] = _stripped_items(target[key], value, rule, keep, here)
            elif isinstance(value, dict):
                strip(target[key], value, rule.rules, keep, here)
            is_default = value is None or (isinstance(rule, Implied) and not target[key])
        else:
            is_default = rule is ASSIGNED or same(value, rule(original) if callable(rule) else rule)
        if is_default and not keep(here):
            del target[key]


def _stripped_items(copies: list[Any], originals: list[Any], rule: Inside, keep: Keep, path: Path) -> list[Any]:
    kept = []
    for index, (copied, item) in enumerate(zip(copies, originals)):
        if isinstance(item, dict):
            if isinstance(rule, Items) and rule.added(item):
                continue
            strip(copied, item, rule.rules, keep, (*path, index))
        kept.append(copied)
    return kept
