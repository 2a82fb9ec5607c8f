"""Plans what runs anew though its manifest may be the same: a Helm hook, and a Job step whose last run failed."""

from __future__ import annotations

from dataclasses import replace

from ..._core.objects import CRD, DATA_BEARING, MANAGED_BY_PATH, PART_OF_PATH, find_condition, is_terminating
from ..._core.paths import printable
from ..._core.values import Json, dig
from ..._manifests.documents import Hook
from ..._model.manifest import Manifest
from ..._model.step import Action, Cause, Deletion, Step
from ..context import Context
from ..create import described, new_object, plan_create
from ..delete import ask_gate, ask_gate_to_replace, with_deletion
from ..update import plan_update

_DELETES_FIRST = "before-hook-creation"


def is_failed_step(manifest: Manifest, live: Json) -> bool:
    return manifest.is_job_step and _has_failed(live)


def _has_failed(live: Json) -> bool:
    conditions = (find_condition(live, name, "True") for name in ("Failed", "FailureTarget"))
    return any(conditions) or dig(live, "status", "phase") == "Failed"


def plan_rerun(context: Context, manifest: Manifest, live: Json | None, name_is_taken: bool) -> Step:
    if not (hook := manifest.traits.hook):
        return _anew(context, replace(plan_create(context, manifest, name_is_taken), note="its last run failed"), live)
    if live and not is_terminating(live):
        _check_owner(context, manifest, hook, live)
        if hook.keeps_existing:
            return _with_cleanup(context, Step(manifest, live=live, expected=live), hook)
        if _DELETES_FIRST not in hook.delete_policies or _would_lose_data(context, manifest):
            return _with_cleanup(context, _in_place(context, manifest, hook, live), hook)
    step = _with_cleanup(context, plan_create(context, manifest, name_is_taken), hook)
    # What a hook's last run left may expire between the preview and the run.
    return replace(_anew(context, step, live), fingerprint=step.fingerprint)


def _anew(context: Context, creating: Step, live: Json | None) -> Step:
    if live is None or is_terminating(live):
        return replace(creating, live=live)
    deletion = ask_gate_to_replace(context, creating.manifest, live)
    return with_deletion(context, replace(creating, action=Action.REPLACE, live=live), deletion, None)


def _check_owner(context: Context, manifest: Manifest, hook: Hook, live: Json) -> None:
    """A hook's object carries no release's name, so the annotation that makes it a hook has to tell."""
    if hook.takes_ownership or (context.membership and context.membership.is_member(live)):
        return
    release = dig(live, "metadata", "annotations", "meta.helm.sh/release-name")
    is_managed = release or dig(live, *MANAGED_BY_PATH) or dig(live, *PART_OF_PATH)
    if is_managed or not (hook.previous or dig(live, "metadata", "annotations", "helm.sh/hook")):
        owner = printable(f"belongs to the release {release}") if release else "is not this release's"
        raise manifest.error(f"it exists and {owner}. Rename the hook, or set take_ownership: true.")


def _would_lose_data(context: Context, manifest: Manifest) -> bool:
    may_lose = context.options.deletion.on_immutable == "replace_with_data_loss"
    return manifest.ref.group_kind in DATA_BEARING and not may_lose


def _in_place(context: Context, manifest: Manifest, hook: Hook, live: Json) -> Step:
    """As Helm 4 does, it lays the hook over what exists. Helm 3 fails here."""
    if manifest.traits.runs and _has_failed(live):
        raise manifest.error(f"its last run failed, and its delete policy lacks {_DELETES_FIRST}. Delete it by hand.")
    ownership = replace(context.options.ownership, keep_undeclared=True, adopt=False)
    laying = replace(context, options=replace(context.options, ownership=ownership))
    step = plan_update(laying, manifest, live, None if context.cluster.is_planned_only(manifest.ref) else live)
    warning = ""
    if manifest.traits.runs and not step.new_object:
        warning = f"{manifest.ref} does not run again: it exists, and its delete policy lacks {_DELETES_FIRST}."
    elif _DELETES_FIRST in hook.delete_policies:
        warning = (
            f"{manifest.ref} holds data, so it is not made anew. Set on_immutable: replace_with_data_loss for that."
        )
    # One hook can run twice in a plan, and find what it has left itself.
    creating = described(context, Step(manifest, new_object=new_object(context, manifest)), live)
    fingerprint = step.fingerprint if step.deletion else creating.fingerprint
    return replace(step, fingerprint=fingerprint, warnings=(*step.warnings, *filter(None, [warning])))


def _with_cleanup(context: Context, step: Step, hook: Hook) -> Step:
    """The gate is asked now, about the object as it will be, since the run deletes it without asking again."""
    endings = [ending for ending in ("succeeded", "failed") if f"hook-{ending}" in hook.delete_policies]
    if not endings or step.ref.group_kind == CRD or step.resource.is_unknown:
        return step
    cleanup = ask_gate(context, step.manifest, step.expected or {}, Cause.ROLLBACK)
    note = f"deleted once it has {' or '.join(endings)}"
    return replace(step, cleanup=cleanup, note=note) if isinstance(cleanup, Deletion) else step
