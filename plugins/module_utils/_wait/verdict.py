"""What one look at an object says about it."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.values import Json, dig

_WORKLOAD_GENERATION = ("metadata", "annotations", "rollout.argoproj.io/workload-generation")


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
    """The generation that a status or a condition says it describes. Flux starts at -1."""
    return _number(dig(part, "observedGeneration"))


def is_behind(obj: Json, part: Any) -> bool:
    observed = observed_generation(part)
    if observed is not None and observed < (obj["metadata"].get("generation") or 0):
        return True
    # A Rollout can take its Pod template from a Deployment, which has generations of its own.
    observed = _number(dig(part, "workloadObservedGeneration"))
    return observed is not None and observed < (_number(dig(obj, *_WORKLOAD_GENERATION)) or 0)


def _number(value: Any) -> int | None:
    """Argo Rollouts writes its numbers as text."""
    return int(value) if str(value).removeprefix("-").isdecimal() else None
