"""Readiness rules as data: the option `wait_rules`, and the rules for well-known kinds."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from .._core.errors import KubeplanError, combine, did_you_mean
from .._core.paths import ANY, Key, Path, find, format_path, parse_path, quote, scalar_text
from .._core.values import Json, dig
from .verdict import READY, UNSEEN, Verdict, describe, is_behind

_KEYS = ("kind", "api_version", "ready", "failed")
_ANY_VALUE = "*"
_MOST_SHOWN = 200


class Finding(NamedTuple):
    holds: bool
    reason: str
    evidence: Any = None


class Check(NamedTuple):
    path: Path
    # Any of these will do. None stands for a field that is not set.
    values: tuple[Any, ...]

    def findings(self, obj: Json) -> list[Finding]:
        """One for each value that the path names, and for each item of a `[*]` that lacks the field."""
        fork = max((index + 1 for index, segment in enumerate(self.path[:-1]) if segment == ANY), default=0)
        items = [holder[position] for holder, position in find(obj, self.path[:fork])] if fork else [obj]
        return [
            self._finding(obj, holder, holder[position] if holder else None)
            for item in items or [None]
            for holder, position in list(find(item, self.path[fork:])) or [(None, None)]
        ]

    def _finding(self, obj: Json, holder: Any, value: Any) -> Finding:
        holds = _comparable(value) in map(_comparable, self.values)
        holds = holds or (_ANY_VALUE in self.values and value not in (None, "", [], {}))
        if self.path[0] != "status":
            # Outside the status, a value may be a secret.
            return Finding(holds, f"{format_path(self.path)} {'matches' if holds else 'does not match'} the rule")
        if is_behind(obj, obj.get("status")) or is_behind(obj, holder):
            return Finding(False, UNSEEN.reason)
        if "conditions" in self.path and dig(holder, "type"):
            # A condition's times tell one failure from the next.
            return Finding(holds, describe(holder), holder)
        shown = "not set" if value is None else scalar_text(value)[:_MOST_SHOWN]
        message = f" ({holder['message']})" if dig(holder, "message") else ""
        return Finding(holds, f"{format_path(self.path)} is {shown}{message}", value)


# It holds when all the checks of any one alternative do.
Alternatives = tuple[tuple[Check, ...], ...]


class Rule(NamedTuple):
    kind: str
    api_version: str
    ready: Alternatives
    failed: Alternatives

    def covers(self, obj: Json) -> bool:
        names = obj["apiVersion"], obj["apiVersion"].partition("/")[0]
        return fnmatchcase(obj["kind"].lower(), self.kind.lower()) and any(
            fnmatchcase(name, self.api_version) for name in names
        )

    def judge(self, obj: Json) -> Verdict:
        for checks in self.failed:
            hits = [next((f for f in check.findings(obj) if f.holds), None) for check in checks]
            if all(hits):
                reason = _reasons(hit for hit in hits if hit)
                return Verdict(False, reason, failed=True, evidence=[hit.evidence for hit in hits if hit])
        unmet = [[f for check in checks for f in check.findings(obj) if not f.holds] for checks in self.ready]
        return Verdict(False, _reasons(unmet[0])) if all(unmet) else READY


def _reasons(findings: Iterable[Finding]) -> str:
    return "; ".join(dict.fromkeys(finding.reason for finding in findings))


def _comparable(value: Any) -> str | None:
    """YAML reads an unquoted True as a boolean and a template makes text of a number, so neither may matter."""
    if value is None:
        return None
    text = scalar_text(value)
    return text.lower() if text in ("True", "False") else text


def parse_rules(raw: list[Json] | None) -> tuple[Rule, ...]:
    rules, errors = [], []
    for index, entry in enumerate(raw or ()):
        try:
            rules.append(_rule(entry, f"wait_rules[{index}]"))
        except KubeplanError as error:
            errors.append(error)
    if errors:
        raise combine(errors)
    return tuple(rules)


def _rule(entry: Any, where: str) -> Rule:
    if not isinstance(entry, dict):
        raise KubeplanError(f"{where} must be a map with kind and ready.")
    for key in map(str, entry):
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS) or f" A rule takes {', '.join(_KEYS)}."
            raise KubeplanError(f"{where} has the unknown key {quote(key)}.{hint}")
    kind, api_version = entry.get("kind"), entry.get("api_version") or "*"
    if not (isinstance(kind, str) and kind.strip()) or set(kind) & set("./"):
        raise KubeplanError(f"{where} needs one kind, as the manifest spells it, such as kind: Widget.")
    if not isinstance(api_version, str):
        raise KubeplanError(f"{where}.api_version must be text, such as example.com/v1 or example.com.")
    ready = _alternatives(entry.get("ready"), f"{where}.ready")
    failed = _alternatives(entry["failed"], f"{where}.failed") if entry.get("failed") not in (None, {}, []) else ()
    return Rule(kind.strip(), api_version.strip(), ready, failed)


def _alternatives(raw: Any, where: str) -> Alternatives:
    maps = raw if isinstance(raw, list) else [raw]
    if not (maps and all(isinstance(checks, dict) and checks for checks in maps)):
        raise KubeplanError(f"{where} must map field paths to values, such as {{status.phase: Running}}.")
    return tuple(tuple(_check(str(text), value, where) for text, value in checks.items()) for checks in maps)


def _check(text: str, value: Any, where: str) -> Check:
    path = parse_path(text, where)
    values = tuple(value) if isinstance(value, list) else (value,)
    if not values or any(isinstance(one, (dict, list)) for one in values):
        raise KubeplanError(
            f"{where}: {quote(text)} takes a value, or a list of values of which any will do. "
            "Name a nested field in the path, as in status.phase."
        )
    if isinstance(path[0], (int, Key)) or str(path[0]).startswith(("$", "{")) or "?(" in text:
        raise KubeplanError(
            f"{where}: {quote(text)} is not a field path. Write paths like status.phase or "
            "status.conditions[type=Ready].status, not JSONPath."
        )
    return Check(path, values)
