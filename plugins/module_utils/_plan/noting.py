"""Has an object note which of its fields hold secrets, so that they stay masked once they have left the input.

The note is never a reason to write: it is brought up to date only when the object changes anyway.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .._core.objects import SENSITIVE_PATH, with_mark
from .._core.values import Json, dig
from .._model.manifest import Manifest
from .._model.step import Action, Step
from .._ownership.owners import holds_mark
from .context import Context


def with_note(context: Context, manifest: Manifest, live: Json | None, plan: Callable[[Manifest], Step]) -> Step:
    options, stored = context.options, dig(live, *SENSITIVE_PATH)
    is_anothers = live and stored and not holds_mark(live, SENSITIVE_PATH, options.ownership.field_manager)
    # A release has its notes in its record, and its objects are as Helm would make them.
    if options.ownership.helm_release or options.lets_go or is_anothers or not manifest.ref.name:
        return plan(manifest)
    note = stored if live else context.secrets.note_for(manifest.body)
    step = plan(_noted(manifest, note))
    if not (live and step.action in (Action.CREATE, Action.UPDATE, Action.REPLACE)):
        return step
    due = context.secrets.note_for(step.new_object or step.expected or manifest.body)
    return step if due == note else plan(_noted(manifest, due))


def _noted(manifest: Manifest, note: str | None) -> Manifest:
    return replace(manifest, body=with_mark(manifest.body, SENSITIVE_PATH, note)) if note else manifest
