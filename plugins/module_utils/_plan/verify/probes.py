"""Dry runs that ask the server a question, and are no part of any plan."""

from __future__ import annotations

import json

from ..._cluster.answers import ApiError
from ..._cluster.writes import Author
from ..._core.objects import with_metadata
from ..._core.paths import Path, value_at, without_fields
from ..._core.values import Json, same, without
from ..._merge.assigned import without_held
from ..._merge.patches import patch_to
from ..._merge.reconcile import UNTRACKED
from ..._model.manifest import Manifest
from ..._model.options import DesiredState
from ..._ownership.owners import Ownership, stored_entries
from ..._ownership.versions import unclaimed
from ..context import Context
from ..create import new_object, refusal_if_fresh
from .refusals import missing_prerequisite

_MOST_PROBES = 16


def refusal_as_new(context: Context, manifest: Manifest, body: Json, live: Json) -> ApiError | None:
    """Why the server would not create `body` in the place of `live`, once the rest of the plan has been written."""
    # The old Service frees its own address and ports.
    error = refusal_if_fresh(context, manifest, without_held(manifest.ref, body, live))
    missing = error and missing_prerequisite(manifest, error)
    if not (missing and context.is_pending(missing)):
        return error
    # Admission stops before validation, so the rest is validated without the reference.
    naming = [name for name, value in (body.get("spec") or {}).items() if value == missing.name]
    return (
        refusal_as_new(context, manifest, {**body, "spec": without(body["spec"], *naming)}, live) if naming else error
    )


def created_as_twin(context: Context, manifest: Manifest, body: Json, live: Json) -> Json | None:
    """The object that the server would make of `body`. The dry run has to use another name, and spare ports."""
    name, author = manifest.ref.name, Author(context.options.writer, strict=False)
    alias = f"{name[:40].rstrip('.-')}-kubeplan-probe"
    twin = with_metadata(without_held(manifest.ref, body, live), name=alias)
    try:
        answer = context.cluster.dry_run.create(manifest.resource, twin, author, quiet=True)
    except ApiError:
        return None
    return json.loads(json.dumps(answer).replace(json.dumps(alias)[1:-1], json.dumps(name)[1:-1]))


def as_new_object(context: Context, manifest: Manifest, target: Json) -> Json | None:
    """What the manifest would make or, if that is only a part of an object, what the target would."""
    declared = [] if context.options.state is DesiredState.PATCHED else [new_object(context, manifest)]
    for body in (*declared, context.lean(manifest.resource, target)):
        if fresh := created_as_twin(context, manifest, body, target):
            return fresh
    return None


def rewritten_at_creation(
    context: Context, manifest: Manifest, live: Json, target: Json, fields: set[Path], refused: bool
) -> tuple[Path, ...]:
    """The fields that differ from the manifest only because admission rewrites them in every new object.

    A webhook that sees updates too needs no such care, since it rewrites the dry run's answer as well. What built-in
    admission rewrites is immutable, so the update is then `refused`.
    """
    if not (fields and (refused or context.cluster.webhooks.mutate_only_new(manifest.resource))):
        return ()
    fresh = as_new_object(context, manifest, target)
    return tuple(field for field in fields if fresh and same(value_at(fresh, field), value_at(live, field)))


def credit_other_versions(context: Context, manifest: Manifest, stored: Json, owners: Ownership) -> None:
    """Adds to `owners` the claims made in other API versions: the server converts them when a field is removed."""
    resource, author = manifest.resource, context.options.author

    def entries_without(*paths: Path) -> list[Json]:
        patch = patch_to(owners.content, without_fields(owners.content, paths))
        try:
            return stored_entries(context.cluster.dry_run.patch(resource, stored, patch, author))
        except ApiError as error:
            if error.is_race_on(manifest.ref.name):
                raise
            return []

    # An entry that even an empty write alters would seem to hold every field.
    others = [e for e in entries_without() if e in owners.entries and e["apiVersion"] != resource.api_version]
    fields = [path for path in unclaimed(owners.lean, owners.claims, owners.shape) if path not in UNTRACKED]
    for path in fields[:_MOST_PROBES] if others else ():
        left = entries_without(path)
        for entry in others:
            if left and entry not in left:
                owners.credit(entry, path)
