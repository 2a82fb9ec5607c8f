"""The small language of the table of built-in defaults.

A table maps a field to its rule: a constant default, a function from the enclosing map to the default, `ASSIGNED`,
or one of the classes below.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .marks import same

Rules = dict[str, Any]

# The server sets the field, whatever its value.
ASSIGNED = object()
# What a function returns where the field has no default.
NO_DEFAULT = object()


@dataclass(frozen=True)
class Inside:
    """Rules for a map, or for each item of a list. The field itself stays."""

    rules: Rules


@dataclass(frozen=True)
class Implied(Inside):
    """Rules for a map that the server adds by itself, so that it goes too when nothing is left in it."""


@dataclass(frozen=True)
class Depending:
    """A rule that is chosen by looking at the enclosing map."""

    choose: Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Items:
    """A list to which the server adds the items that pass the test."""

    added: Callable[[dict[str, Any]], bool]
    rules: Rules


def strip(target: dict[str, Any], original: dict[str, Any], rules: Rules) -> None:
    """Remove defaults from `target`, a copy of `original`. Rules read the original, so their order does not matter."""
    for key in rules.keys() & original.keys():
        rule, value = rules[key], original[key]
        if isinstance(rule, Depending):
            rule = rule.choose(original)
        if isinstance(rule, (Inside, Items)):
            pairs = zip(target[key], value) if isinstance(value, list) else [(target[key], value)]
            for copied, item in pairs:
                if isinstance(item, dict):
                    strip(copied, item, rule.rules)
            if isinstance(rule, Items) and isinstance(value, list):
                added = [isinstance(item, dict) and rule.added(item) for item in value]
                target[key] = [copied for copied, is_added in zip(target[key], added) if not is_added]
            if value is None or (isinstance(rule, (Implied, Items)) and not target[key]):
                del target[key]
        elif rule is ASSIGNED or same(value, rule(original) if callable(rule) else rule):
            del target[key]
