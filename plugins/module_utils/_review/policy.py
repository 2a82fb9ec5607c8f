"""`deny` and `allow`: the risks that a task refuses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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


def read_policy(deny: Sequence[str] | None, allow: Sequence[Mapping[str, str | None]] | None) -> Policy:
    exceptions = tuple({field: glob for field, glob in entry.items() if glob is not None} for entry in allow or ())
    for index, entry in enumerate(exceptions):
        if not entry:
            raise KubeplanError(
                f"allow[{index}] names no rule, kind, namespace or name, so it would allow everything. "
                'If that is meant, write rule: "*".'
            )
        _rules(entry.get("rule", "*"), f"allow[{index}].rule")
    return Policy(frozenset(rule for glob in deny or () for rule in _rules(glob.strip(), "deny")), exceptions)


def _rules(glob: str, option: str) -> list[str]:
    if matching := [rule for rule in RULES if fnmatchcase(rule, glob)]:
        return matching
    raise KubeplanError(
        f"{option}: {quote(glob)} is not a rule.{did_you_mean(glob, RULES)} The rules are {', '.join(RULES)}."
    )


def _matches(risk: Risk, entry: Mapping[str, str]) -> bool:
    facts = {"rule": risk.rule, **risk.ref._asdict()}
    return all(fnmatchcase(facts[field], glob) for field, glob in entry.items())
