"""Tells without asking the server that two spellings of an object mean the same. In doubt, they do not."""

from __future__ import annotations

from typing import Any

from .._core.values import ABSENT, Json, same
from .builtin.default_rules import NO_DEFAULT, Atomic, Depending, Implied, Inside, Rules, Unstored
from .builtin.kind_defaults import rules_for


def decodes_to(sent: Json, stored: Json) -> bool:
    """Whether the server would read `sent`, an object of a built-in kind, as `stored`."""
    return _decodes_to(sent, stored, rules_for(stored) or {}, in_atomic=False)


def only_lacks_fields(sent: Any, stored: Any) -> bool:
    """Whether defaults could make up the difference, so that a schema is worth fetching."""
    if sent is stored:
        return True
    if isinstance(sent, dict) and isinstance(stored, dict):
        return all(only_lacks_fields(value, stored.get(key, ABSENT)) for key, value in sent.items())
    if isinstance(sent, list) and isinstance(stored, list):
        return len(sent) == len(stored) and all(map(only_lacks_fields, sent, stored))
    return same(sent, stored)


def _decodes_to(sent: Any, stored: Any, rules: Rules, in_atomic: bool) -> bool:
    if sent is stored or not rules:
        return same(sent, stored)
    if isinstance(sent, dict) and isinstance(stored, dict):
        return all(_field_decodes_to(key, sent, stored, rules, in_atomic) for key in {**sent, **stored})
    if isinstance(sent, list) and isinstance(stored, list) and len(sent) == len(stored):
        return all(_decodes_to(item, held, rules, in_atomic) for item, held in zip(sent, stored))
    return same(sent, stored)


def _field_decodes_to(key: str, sent: Json, stored: Json, rules: Rules, in_atomic: bool) -> bool:
    rule = rules.get(key, NO_DEFAULT)
    if isinstance(rule, Depending):
        rule = rule.choose(stored)
    if key not in stored:
        return isinstance(rule, Unstored) and same(sent[key], rule.zero)
    if key in sent:
        inner = rule.rules if isinstance(rule, Inside) else {}
        return _decodes_to(sent[key], stored[key], inner, in_atomic or isinstance(rule, Atomic))
    # Elsewhere a default may depend on which of its neighbours are left out with it.
    if not in_atomic:
        return False
    # The server spells some unset fields as null.
    if stored[key] is None:
        return True
    return _decodes_to({}, stored[key], rule.rules, in_atomic) if isinstance(rule, Implied) else same(stored[key], rule)
