"""Failures that the engine can explain. Anything else is a bug and keeps its traceback."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from typing import Any

MOST_ERRORS_SHOWN = 100


class KubeplanError(Exception):
    """A message for the user, with the same facts as data for playbooks."""

    def __init__(self, message: str, **details: Any) -> None:
        super().__init__(message)
        self.details = details


def combine(errors: Sequence[KubeplanError], closing: str = "") -> KubeplanError:
    """One error that says all of them, with the first one's details."""
    messages = list(dict.fromkeys(str(error) for error in errors))
    lines = messages
    if len(messages) > 1:
        lines = [f"{len(messages)} problems:", *(f"- {message}" for message in messages[:MOST_ERRORS_SHOWN])]
        if len(messages) > MOST_ERRORS_SHOWN:
            lines.append(f"... and {len(messages) - MOST_ERRORS_SHOWN} more.")
    return KubeplanError("\n".join([*lines, closing] if closing else lines), **errors[0].details)


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A sentence that suggests the nearest candidate, led by a space; empty when none is near."""
    by_folded = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.lower(), list(by_folded), n=1, cutoff=0.75)
    return f" Did you mean {by_folded[nearest[0]]}?" if nearest else ""
