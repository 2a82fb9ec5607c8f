"""Plans a deletion."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._core.objects import held_by, is_terminating
from .._core.values import Json
from .context import Context
from .model import Manifest, Step
from .verify.refusals import explain


def delete_options(context: Context, live: Json) -> Json:
    """The uid keeps a namesake that appears meanwhile safe, and Background takes a Job's Pods along."""
    given = context.options.delete_options if context.options.state == "absent" else {}
    preconditions = {"uid": live["metadata"].get("uid"), **given.get("preconditions", {})}
    return {"propagationPolicy": "Background", **given, "preconditions": preconditions}


def plan_delete(context: Context, manifest: Manifest, live: Json | None, on_cluster: bool = True) -> Step:
    step = Step(manifest, live=live, removes=True)
    if live is None:
        return step
    if is_terminating(live) and not _shortens_grace(context, live):
        if not context.options.wait or context.options.check_mode:
            step.warnings.append(f"{manifest.ref} is still being deleted{held_by(live)}.")
        step.note, step.expected = "being deleted", live
        return step
    step.action = "delete"
    if on_cluster:
        verify_delete(context, step)
    else:
        step.verified = "none"
    return step


def verify_delete(context: Context, step: Step) -> None:
    options = {**delete_options(context, step.live or {}), "dryRun": ["All"]}
    try:
        step.result = context.cluster.delete(step.resource, step.ref, options)
    except ApiError as error:
        unverifiable = error.is_dry_run_refused or (error.is_not_permitted and context.options.check_mode)
        if not (unverifiable or error.status == 404):
            raise explain(context, step.manifest, error) from None
        step.verified = "none"


def _shortens_grace(context: Context, live: Json) -> bool:
    asked = context.options.delete_options.get("gracePeriodSeconds")
    return asked is not None and asked < (live["metadata"].get("deletionGracePeriodSeconds") or 0)
