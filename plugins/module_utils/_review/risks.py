"""What a reviewer must not miss in a plan."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .._core.objects import Ref
from .._core.paths import Path, overlap, printable
from .._core.sensitive import has_hidden
from .._core.values import Json
from .._model.step import Step
from .findings import Finding, is_hidden_at, sides
from .rules import (
    admission,
    data_loss,
    delete,
    drift,
    exposure,
    image,
    operations,
    privilege,
    rbac,
    replace,
    restart,
    scale_down,
)

_LONGEST_MESSAGE = 500

# Worst first.
RULES: dict[str, Callable[[Step], Iterable[Finding]]] = {
    "data-loss": data_loss.check,
    "delete": delete.check,
    "replace": replace.check,
    "exec": operations.check_exec,
    "privilege": privilege.check,
    "rbac": rbac.check,
    "exposure": exposure.check,
    "admission": admission.check,
    "drift": drift.check,
    "held": operations.check_held,
    "evict": operations.check_evict,
    "scale-down": scale_down.check,
    "image": image.check,
    "restart": restart.check,
}
# The other rules compare an object before and after a write.
_WITHOUT_WRITE = {rule: RULES[rule] for rule in ("exec", "held", "evict")}


class Risk(NamedTuple):
    rule: str
    ref: Ref
    path: Path
    message: str


def risks_of(steps: Iterable[Step], *hiders: Callable[[Json], Json]) -> list[Risk]:
    """Worst first. Each of the `hiders` wraps an object's sensitive values, as for the step's changes."""
    found: dict[str, list[Risk]] = {rule: [] for rule in RULES}
    for step in steps:
        for rule, check in (RULES if operations.writes_manifest(step) else _WITHOUT_WRITE).items():
            for path, effect, values in check(step):
                message = f"{effect}: {values}" if values and not _is_sensitive(step, path, hiders) else effect
                message = message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
                found[rule].append(Risk(rule, step.ref, path, printable(message)))
    # One hook can stand in a plan twice, and containers share their Pod's settings.
    return list(dict.fromkeys(risk for risks in found.values() for risk in risks))


def _is_sensitive(step: Step, path: Path, hiders: Iterable[Callable[[Json], Json]]) -> bool:
    """Whether there is a sensitive value at the path or, since rules read those too, in a field beside it."""
    around = path if path[-1] == "image" else path[:-1]
    marked = [change.path for change in step.changes if has_hidden(change.before) or has_hidden(change.after)]
    if any(overlap(around[:1], other) for other in step.manifest.traits.sensitive):
        return True
    pairs = ((side, hide(side)) for hide in hiders for side in sides(step))
    return any(overlap(around, other) for other in marked) or any(
        hidden is not side and is_hidden_at(around, side, hidden) for side, hidden in pairs
    )
