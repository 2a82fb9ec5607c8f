"""What one look at an object says about it."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.values import Json, dig


class Verdict(NamedTuple):
    ready: bool
    reason: str = ""
    # Waiting longer cannot help.
    failed: bool = False
    # What in the status says so, for a failure that a later write can mend.
    evidence: Any = None


READY = Verdict(True)
UNSEEN = Verdict(False, "its controller has not seen the latest change")


def describe(condition: Json) -> str:
    details = ": ".join(str(condition[name]) for name in ("reason", "message") if condition.get(name))
    return f"{condition.get('type')}={condition.get('status')}" + (f" ({details})" if details else "")


def observed_generation(part: Any) -> int | None:
    """The generation that a status or a condition says it describes. Argo Rollouts writes it as text."""
    observed = str(dig(part, "observedGeneration"))
    return int(observed) if observed.isdecimal() else None


def is_behind(obj: Json, part: Any) -> bool:
    observed = observed_generation(part)
    return observed is not None and observed < (obj["metadata"].get("generation") or 0)
