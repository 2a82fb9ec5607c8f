"""Failures that the engine can explain. Anything else is a bug and keeps its traceback."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from typing import Any


class KubeplanError(Exception):
    """A message for the user, with the same facts as data for playbooks."""

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


def combine(errors: Sequence[KubeplanError], closing: str = "") -> KubeplanError:
    """One error that says all of them, with the first one's details."""
    lines = list(dict.fromkeys(map(str, errors)))
    if len(lines) > 1:
        lines = [f"{len(lines)} problems:", *first_lines([f"- {line}" for line in lines])]
    return KubeplanError("\n".join([*lines, closing] if closing else lines), **errors[0].details)


def first_lines(lines: Sequence[str], most: int = 100, what: str = "") -> list[str]:
    return [*lines[:most], f"... and {len(lines) - most} more{what}."] if len(lines) > most else list(lines)


def listed(items: Iterable[object], most: int = 6, separator: str = ", ") -> str:
    names = list(dict.fromkeys(map(str, items)))
    return separator.join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A sentence that suggests the nearest candidate, led by a space; empty when none is near."""
    by_folded = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.lower(), list(by_folded), n=1, cutoff=0.75)
    return f" Did you mean {by_folded[nearest[0]]}?" if nearest else ""
