"""Plans an object that a hold keeps as it is."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.errors import KubeplanError
from .._core.values import Json, dig
from .._model.change import Change
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.step import Action, Step
from .._ownership.holds import HOLD, HOLD_PATH, HOLD_UNTIL_PATH
from .._ownership.owners import holds_mark
from .context import Context

_ANNOTATIONS = (HOLD_PATH, HOLD_UNTIL_PATH)


class HeldError(KubeplanError):
    """The step would destroy or alter an object that is held."""

    def __init__(self, manifest: Manifest, reason: str) -> None:
        problem = f"it is held: {reason}. Lift the hold by removing the annotation {HOLD}."
        super().__init__(manifest.describe(problem), object=str(manifest.ref))
        self.reason = reason


def held_step(manifest: Manifest, live: Json, reason: str, withheld: Iterable[Change] = ()) -> Step:
    changes = tuple(change for change in withheld if change.path not in _ANNOTATIONS)
    warning = f"{manifest.ref} is held, and stays as it is: {reason}."
    return Step(manifest, Action.HELD, live=live, expected=live, changes=changes, note=reason, warnings=(warning,))


def changes_the_hold(context: Context, step: Step) -> bool:
    """Whether the task means to set, extend or lift it, as opposed to clearing away what a person added."""
    changed = {change.path for change in step.changes}.intersection(_ANNOTATIONS)
    if context.options.state is DesiredState.PATCHED:
        return bool(changed) or dig(step.manifest.body, *HOLD_PATH) is not None
    return HOLD_PATH in changed and holds_mark(step.live or {}, HOLD_PATH, context.options.ownership.field_manager)
