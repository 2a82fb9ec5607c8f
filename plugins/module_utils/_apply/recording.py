"""The second write: managedFields alone, so that our Apply entry holds exactly what is declared."""

from __future__ import annotations

import time

from .._cluster.answers import ApiError
from .._cluster.client import JSON_PATCH, write_options
from .._cluster.pacing import backoff
from .._core.paths import value_at
from .._core.values import Json, same
from .._merge.targets import reconcile
from .._ownership.owners import in_current_version, stored_entries
from .._plan.context import Context
from .._plan.model import Patch, Step
from .._plan.objects import MOST_CONFLICTS, read_again
from .._plan.patches import send_patch


def record_ownership(context: Context, step: Step, written: Json) -> Json:
    """Returns the object as it then is. A refusal is only a warning: the content is right, and the next run retries."""
    live, released = written, step.released
    for attempt in range(MOST_CONFLICTS):
        owners = context.ownership(step.resource, live)
        entries = owners.recorded(reconcile(owners, step.declared or {}).fields, released)
        if entries is None:
            return live
        try:
            return _write(context, step, live, entries)
        except ApiError as error:
            refusal = error
        if refusal.status != 409:
            break
        time.sleep(backoff(attempt - 5, longest=0.5))
        fresh = read_again(context, step.manifest)
        if fresh is None or fresh["metadata"].get("uid") != written["metadata"].get("uid"):
            return live
        # A claim on a field that someone has written since is a new one, and must show as drift.
        released = [path for path in released if same(value_at(fresh, path), value_at(written, path))]
        live = fresh
    if refusal.status != 404:
        step.warnings.append(
            f"{step.ref}: the declared fields could not be recorded (HTTP {refusal.status}); the next run tries again."
        )
    return live


def _write(context: Context, step: Step, live: Json, entries: list[Json]) -> Json:
    def send(value: list[Json], dry_run: bool) -> Json:
        patch = Patch(JSON_PATCH, [{"op": "add", "path": "/metadata/managedFields", "value": value}])
        write = write_options(context.options.field_manager, dry_run, strict=False)
        return send_patch(context.cluster, step.manifest, patch, live, write)

    api_version = step.resource.api_version
    if any(entry.get("apiVersion") != api_version for entry in entries) and not stored_entries(send(entries, True)):
        entries = in_current_version(entries, api_version)
    return send(entries, False)
