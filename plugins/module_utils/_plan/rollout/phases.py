"""Arranges steps in the phases in which they are carried out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ..._core.errors import KubeplanError
from ..._core.objects import WAVE_PATH, Ref, namespace_ref
from ..._model.manifest import Manifest
from ..._model.order import stage_of, wave_of
from ..._model.plan import Phase, Purpose
from ..._model.step import Step


def phases_of(steps: Sequence[Step], wait: bool) -> tuple[Phase, ...]:
    """Prerequisites, pre hooks, waves, post hooks, and last what leaves."""
    hooks: dict[str, list[Step]] = {}
    for step in sorted(steps, key=lambda step: step.manifest.position):
        hooks.setdefault(step.hook or "", []).append(step)
    objects = sorted(hooks.pop("", []), key=lambda step: (stage_of(step.manifest), step.goes_last))
    leaving = sorted((step for step in objects if step.removes), key=_removal_order)
    staying = [step for step in objects if not step.removes]
    first = [step for step in staying if hooks and step.manifest.traits.prerequisite]

    def events(*prefixes: str) -> list[Phase]:
        chosen = [event for event in hooks if event.startswith(prefixes)]
        return [Phase(Purpose.HOOKS, f"{event} hooks", tuple(hooks.pop(event)), waits=True) for event in chosen]

    before, last = events("pre-"), events("post-delete")
    phases = [
        Phase(Purpose.WAVE, "", tuple(first)),
        *before,
        *_waves([step for step in staying if not (first and step.manifest.traits.prerequisite)], wait, leaving),
        *events(""),
        Phase(Purpose.REMOVAL, "", tuple(leaving), waits=wait),
        *last,
    ]
    return tuple(phase for phase in phases if phase.steps)


def _waves(steps: list[Step], wait: bool, leaving: list[Step]) -> Iterator[Phase]:
    if all(step.manifest.wave is None for step in steps):
        yield Phase(Purpose.WAVE, "", tuple(steps), waits=wait, wave=0)
        return
    last = max(_rank(step.manifest) for step in steps)
    changed = [_rank(step.manifest) for step in steps if step.changed] + [last for step in leaving if step.changed]
    for rank, group in groupby(sorted(steps, key=lambda step: _rank(step.manifest)), lambda step: _rank(step.manifest)):
        is_wave, wave = rank
        # Without `wait`, the last wave is not waited for, and nor is one from which on nothing is written.
        waits = wait or (is_wave and rank < last and any(rank <= other for other in changed))
        yield Phase(Purpose.WAVE, f"wave {wave}" if is_wave else "", tuple(group), waits, wave if is_wave else None)


def _rank(manifest: Manifest) -> tuple[bool, int]:
    wave = wave_of(manifest)
    return wave is not None, wave or 0


def _removal_order(step: Step) -> tuple[bool, int, int]:
    is_wave, wave = _rank(step.manifest)
    return not is_wave, -wave, -stage_of(step.manifest)


def misplaced(inputs: Mapping[Ref, Manifest]) -> Iterator[KubeplanError]:
    """An error for each object whose Namespace or CRD comes only in a later wave."""
    for manifest in inputs.values():
        for ref in (namespace_ref(manifest.ref.namespace), manifest.resource.crd_ref):
            needed = inputs.get(ref)
            if needed and needed.wave is not None and _rank(needed) > _rank(manifest) and not manifest.traits.hook:
                yield manifest.error(
                    f"it is in wave {wave_of(manifest)}, but needs {ref}, which is in wave {needed.wave}. "
                    "Move one of the two.",
                    WAVE_PATH,
                )
