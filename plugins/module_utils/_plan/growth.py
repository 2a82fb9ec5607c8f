"""What replacing a StatefulSet means for its claims and Pods, which outlive it and do not follow its templates."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._cluster.answers import ApiError
from .._core.errors import KubeplanError
from .._core.objects import content, is_terminating, ref_of
from .._core.paths import Path, format_path
from .._core.values import Json, dig
from .._deletion.dependents import CLAIMS, PODS
from .._deletion.stateful_sets import (
    SIZE_PATH,
    TEMPLATES_PATH,
    claims_of,
    grown_templates,
    is_smaller,
    ordinal_in,
    ordinals_of,
)
from .._merge.exclusive import with_field
from .._merge.patches import patch_to
from .._model.change import Change
from .._model.manifest import Manifest
from .._model.step import Action, Step, Verified
from .._ownership.holds import hold_on
from .context import Context
from .held import HeldError, held_step
from .verify.refusals import explain, waits_for_the_plan


class CannotGrowError(KubeplanError):
    pass


def changes_beyond_growth(live: Json, target: Json, changes: list[Change]) -> list[Path]:
    """The changes to the templates that existing claims cannot follow."""
    names, grown = (
        [dig(each, "metadata", "name") for each in dig(live, *TEMPLATES_PATH) or ()],
        grown_templates(live, target),
    )
    sizes = {(*TEMPLATES_PATH, index, *SIZE_PATH) for index, name in enumerate(names) if name in grown}
    return [change.path for change in changes if change.path[:2] == TEMPLATES_PATH and change.path not in sizes]


def plan_claims(context: Context, manifest: Manifest, live: Json, target: Json) -> tuple[Step, ...]:
    """A step for each claim that is smaller than its template will be."""
    grown, steps = grown_templates(live, target), []
    try:
        claims = list(context.cluster.list(CLAIMS, manifest.ref.namespace)) if grown else []
    except ApiError as error:
        raise CannotGrowError(manifest.describe(f"its claims cannot be listed, and so cannot grow: {error}")) from None
    for template, size in grown.items():
        for _ordinal, claim in sorted(claims_of(live, template, claims).items()):
            if is_smaller(claim, size) and not is_terminating(claim) and ref_of(claim) not in context.facts.inputs:
                body = with_field(claim, SIZE_PATH, size)
                wanted = Manifest(CLAIMS, ref_of(claim), body, position=manifest.position, wave=manifest.wave)
                steps.append(plan_claim(context, wanted, claim))
    # Once the templates have the new size, no later run would look at the claim.
    for step in (step for step in steps if step.action is Action.HELD):
        raise HeldError(manifest, f"{step.note} (on {step.ref}, which would grow with it)")
    return tuple(steps)


def plan_claim(context: Context, wanted: Manifest, claim: Json | None) -> Step:
    """Brings one claim to the size in `wanted`, and leaves the rest of it alone."""
    size: Any = dig(wanted.body, *SIZE_PATH)
    if claim is None or not is_smaller(claim, size):
        return Step(wanted, live=claim, expected=claim, incidental=True)
    change = Change("update", SIZE_PATH, dig(claim, *SIZE_PATH), size)
    if hold := hold_on(claim):
        return replace(held_step(wanted, claim, str(hold), [change]), incidental=True)
    expected = with_field(claim, SIZE_PATH, size)
    step = Step(
        wanted,
        Action.UPDATE,
        Verified.NONE,
        claim,
        expected,
        changes=(change,),
        note="grows with its StatefulSet",
        fingerprint={format_path(SIZE_PATH): [change.before, size]},
        patch=patch_to(content(claim, has_status=True), content(expected, has_status=True)),
        incidental=True,
    )
    return step if context.cluster.planned_object(wanted.ref) else _dry_run(context, step, claim)


def _dry_run(context: Context, step: Step, claim: Json) -> Step:
    try:
        if step.patch:
            context.cluster.dry_run.patch(CLAIMS, claim, step.patch, context.options.author)
    except ApiError as error:
        if error.is_race_on(step.ref.name):
            raise
        if waits_for_the_plan(context, step.manifest, error):
            return replace(step, depends_on_plan=True)
        if error.is_dry_run_refused or (error.is_not_permitted and context.options.check_mode):
            return step
        refusal = explain(context, step.manifest, error)
        raise CannotGrowError(_why_not(step, claim, error) or str(refusal), **refusal.details) from None
    return replace(step, verified=Verified.SERVER)


def _why_not(step: Step, claim: Json, error: ApiError) -> str:
    if dig(claim, "status", "phase") != "Bound":
        return f"{step.ref} cannot grow, since it is not bound to a volume. Wait until it is, or delete it."
    if "support resize" not in error.message:
        return ""
    name = dig(claim, "spec", "storageClassName")
    if not name:
        return f"{step.ref} cannot grow, since it has no StorageClass. Undo the change."
    return f"{step.ref} cannot grow. Set allowVolumeExpansion: true on the StorageClass {name}, or undo the change."


def orphaned_replicas(context: Context, manifest: Manifest) -> int | None:
    """How many replicas a new StatefulSet needs for the Pods that its predecessor left, as a killed swap does."""
    labels = dig(manifest.body, "spec", "selector", "matchLabels")
    selector = ",".join(f"{key}={value}" for key, value in labels.items()) if isinstance(labels, dict) else ""
    try:
        pods = list(context.cluster.list(PODS, manifest.ref.namespace, selector, metadata_only=True))
    except ApiError:
        return None
    orphans = (pod for pod in pods if not (pod["metadata"].get("ownerReferences") or is_terminating(pod)))
    ordinals = [ordinal_in(pod["metadata"]["name"], manifest.ref.name) for pod in orphans]
    last = max((ordinal for ordinal in ordinals if ordinal is not None), default=-1)
    return last + 1 - ordinals_of(manifest.body).start if last > ordinals_of(manifest.body).start else None
