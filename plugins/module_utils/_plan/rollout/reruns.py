"""Plans what runs anew though its manifest may be the same: a Helm hook, and a Job step whose last run failed."""

from __future__ import annotations

from dataclasses import replace

from ..._core.objects import CRD, find_condition, is_terminating
from ..._core.values import Json
from ..._model.manifest import Manifest
from ..._model.step import Action, Cause, Deletion, Step
from ..context import Context
from ..create import plan_create
from ..delete import ask_gate, ask_gate_to_replace, with_deletion
from ..update import plan_update


def is_failed_step(manifest: Manifest, live: Json) -> bool:
    return manifest.is_job_step and any(find_condition(live, name, "True") for name in ("Failed", "FailureTarget"))


def plan_rerun(context: Context, manifest: Manifest, live: Json | None, name_is_taken: bool) -> Step:
    hook = manifest.traits.hook
    if live and hook and manifest.ref.group_kind == CRD:
        # Deleting it would take all its objects along.
        return plan_update(context, manifest, live, live)
    step = plan_create(context, manifest, name_is_taken)
    endings = [ending for ending in ("succeeded", "failed") if hook and f"hook-{ending}" in hook.delete_policies]
    if endings and manifest.ref.group_kind != CRD:
        step = _with_cleanup(context, step, f"deleted once it has {' or '.join(endings)}")
    if live is None or is_terminating(live):
        return replace(step, live=live)
    replacing = replace(step, action=Action.REPLACE, live=live, note=step.note if hook else "its last run failed")
    replacing = with_deletion(context, replacing, ask_gate_to_replace(context, manifest, live), None)
    # What a hook's last run left may expire between the preview and the run.
    return replace(replacing, fingerprint=step.fingerprint) if hook else replacing


def _with_cleanup(context: Context, step: Step, note: str) -> Step:
    """The gate is asked now, about the object as it will be, since the run deletes it without asking again."""
    cleanup = ask_gate(context, step.manifest, step.expected or {}, Cause.ROLLBACK)
    return replace(step, cleanup=cleanup, note=note) if isinstance(cleanup, Deletion) else step
