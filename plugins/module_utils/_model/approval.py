"""The ids by which a plan, and each of its steps, is approved."""

from __future__ import annotations

import hashlib
from typing import Any

from .._core.sensitive import Hidden, exposed
from .._core.values import canonical, digest
from .plan import Plan
from .step import Step

# Each guess at a plan's secrets costs a reader of its id this much work.
_ROUNDS = 210_000


def step_id(step: Step) -> str:
    """Covers all of the step but its sensitive values, so it can be published."""
    return digest(_signature(step))[:32]


def plan_id(plan: Plan) -> str:
    changed = sorted(((step_id(step), step) for step in plan.steps if step.changed), key=lambda pair: pair[0])
    revision = plan.revision and plan.revision.fingerprint
    public = digest([plan.server, [name for name, _step in changed], revision])
    secrets: list[Any] = []
    _gather_secrets([[step.fingerprint for _name, step in changed], revision], secrets)
    if not secrets:
        return public[:32]
    return hashlib.pbkdf2_hmac("sha512", canonical(secrets).encode(), public.encode(), _ROUNDS).hex()[:32]


def does_the_same(left: Step, right: Step) -> bool:
    return _signature(left) == _signature(right)


def _signature(step: Step) -> list[Any]:
    ref = step.ref._replace(name="") if step.manifest.has_generated_name else step.ref
    # A hook runs anew whether or not its last run's object is still there.
    return [list(ref), step.hook or step.action.value, step.manifest.wave, step.fingerprint]


def _gather_secrets(value: Any, found: list[Any]) -> None:
    if isinstance(value, Hidden):
        found.append(exposed(value))
    elif isinstance(value, dict):
        for key in sorted(key for key, item in value.items() if type(item) is not str):
            _gather_secrets(value[key], found)
    elif isinstance(value, (list, tuple)):
        for item in value:
            _gather_secrets(item, found)
