"""`deny` and `allow`: the risks that a task refuses."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._core.errors import KubeplanError, did_you_mean
from .._core.paths import quote
from .risks import RULES, Risk


class Policy(NamedTuple):
    denied: frozenset[str] = frozenset()
    # Each has a glob for some of rule, kind, namespace and name.
    exceptions: tuple[Mapping[str, str], ...] = ()

    def refused(self, risks: Sequence[Risk]) -> list[Risk]:
        denied = (risk for risk in risks if risk.rule in self.denied)
        return [risk for risk in denied if not any(_matches(risk, entry) for entry in self.exceptions)]


def read_policy(
    deny: Sequence[str | None] | None, allow: Sequence[Mapping[str, str | None]] | None, null: Collection[str] = ()
) -> Policy:
    """`null` names what the task gives as null, such as `deny` or `allow[0].name`: an empty variable, not a choice."""
    if "deny" in null:
        raise KubeplanError("deny is null, which would refuse nothing. If that is meant, pass [] or omit it.")
    exceptions = []
    for index, given in enumerate(allow or ()):
        # Without the field the entry would match more, so it matches nothing.
        if any(f"allow[{index}].{field}" in null for field in given):
            continue
        entry = {field: glob for field, glob in given.items() if glob is not None}
        if not entry:
            raise KubeplanError(
                f"allow[{index}] names no rule, kind, namespace or name, so it would allow everything. "
                'If that is meant, write rule: "*".'
            )
        _rules(entry.get("rule", "*"), f"allow[{index}].rule")
        exceptions.append(entry)
    denied = frozenset(rule for glob in deny or () for rule in _rules((glob or "").strip(), "deny"))
    return Policy(denied, tuple(exceptions))


def _rules(glob: str, option: str) -> list[str]:
    if matching := [rule for rule in RULES if fnmatchcase(rule, glob)]:
        return matching
    raise KubeplanError(
        f"{option}: {quote(glob)} is not a rule.{did_you_mean(glob, RULES)} The rules are {', '.join(RULES)}."
    )


def _matches(risk: Risk, entry: Mapping[str, str]) -> bool:
    facts = {"rule": risk.rule, **risk.ref._asdict()}
    return all(fnmatchcase(facts[field], glob) for field, glob in entry.items())
