"""Plans one object, whatever its state, and again if someone changes it meanwhile."""

from __future__ import annotations

import time
from functools import partial

from .._cluster.answers import ApiError
from .._cluster.pacing import backoff
from .._core.objects import held_by, is_terminating, namespace_ref
from .._core.selectors import label_filter
from .._core.values import ABSENT, Json
from .._model.options import Mode
from .context import Context
from .create import plan_create
from .delete import plan_delete
from .model import Manifest, Step
from .update import plan_update
from .verify.local_checks import check_on_request
from .verify.refusals import explain

MOST_CONFLICTS = 12


def plan_object(context: Context, manifest: Manifest, stored: Json | None) -> Step:
    warnings = check_on_request(context, manifest) if context.options.validation else []
    attempt = 0
    while True:
        try:
            step = context.with_schema_if_needed(manifest.resource, partial(_plan, context, manifest, stored))
        except ApiError as error:
            attempt += 1
            if error.status not in (404, 409) or attempt == MOST_CONFLICTS:
                raise explain(context, manifest, error) from None
            time.sleep(backoff(attempt - 5, longest=0.5))
            stored = read_again(context, manifest)
            continue
        step.warnings += warnings
        return step


def read_again(context: Context, manifest: Manifest) -> Json | None:
    try:
        live = context.cluster.get(manifest.resource, manifest.ref.namespace, manifest.ref.name)
    except ApiError as error:
        raise explain(context, manifest, error) from None
    if live:
        context.secrets.hide(live)
    return live


def _plan(context: Context, manifest: Manifest, stored: Json | None) -> Step:
    options = context.options
    live = _as_the_run_would_find_it(context, manifest, stored)
    if options.state == "absent":
        selected = live is None or label_filter(options.label_selectors)(live["metadata"].get("labels") or {})
        return plan_delete(context, manifest, live if selected else None, on_cluster=stored is not None)
    if live is None and options.state == "patched":
        missing = f"resource 'kind={manifest.ref.kind},name={manifest.ref.name}' was not found"
        return Step(manifest, warnings=[f"{missing}, and state: patched creates nothing."])
    if live is None:
        return plan_create(context, manifest, name_is_taken=stored is not None)
    if is_terminating(live):
        return _plan_terminating(context, manifest, live)
    only_planned = live is not stored and context.memory.is_planned_only(manifest.ref)
    return plan_update(context, manifest, live, None if only_planned else stored)


def _as_the_run_would_find_it(context: Context, manifest: Manifest, stored: Json | None) -> Json | None:
    planned = context.remembered(manifest.ref)
    if planned is not ABSENT and (context.whole_run_previewed or (context.options.state == "patched" and not stored)):
        context.secrets.hide(manifest.body)
        return planned and {**context.secrets.unseal(planned), "apiVersion": manifest.resource.api_version}
    if stored is None:
        return None
    homes = [namespace_ref(manifest.ref.namespace), manifest.resource.crd_ref]
    # Deleting or replacing a Namespace or a CRD takes its objects along.
    if any(home in context.creating for home in homes):
        return None
    if context.whole_run_previewed and (context.has_pending_home(manifest) or None in map(context.remembered, homes)):
        return None
    return stored


def _plan_terminating(context: Context, manifest: Manifest, live: Json) -> Step:
    options = context.options
    state = f"is being deleted{held_by(live)}"
    if options.state == "patched" or options.mode is Mode.MERGE:
        # This is how a stuck finalizer is removed.
        step = plan_update(context, manifest, live, live)
        if step.changed or options.state == "patched":
            step.note = "being deleted"
            step.warnings.append(f"{manifest.ref} {state}.")
            return step
    if not options.wait:
        raise manifest.error(f"it {state}. Run again when it is gone, or set wait: true to wait and recreate it.")
    step = plan_create(context, manifest, name_is_taken=True)
    step.live, step.note = live, "once the old one is gone"
    return step
