"""Asks the server what an object would look like if it were created now, to tell its own doing from a change."""

from __future__ import annotations

from contextlib import suppress

from ..._cluster.answers import ApiError
from ..._cluster.writes import Author
from ..._core.objects import with_metadata
from ..._core.paths import Path, value_at
from ..._core.values import Json, same
from ..._merge.assigned import without_held
from ..._merge.diff import field_of
from ..._model.change import Change
from ..._model.manifest import Manifest
from ..context import Context
from ..create import new_object


def as_new_object(context: Context, manifest: Manifest, target: Json) -> Json | None:
    """A dry-run create under another name: of the manifest or, if that is only a part of an object, of the target."""
    author = Author(context.options.writer, strict=False)
    name = f"{manifest.ref.name[:40].rstrip('.-')}-kubeplan-probe"
    whole = [] if context.options.state == "patched" else [new_object(context, manifest)]
    for body in (*whole, context.lean(manifest.resource, target)):
        with suppress(ApiError):
            probe = with_metadata(without_held(manifest.ref, body, target), name=name)
            return context.cluster.dry_run.create(manifest.resource, probe, author, quiet=True)
    return None


def rewritten_at_creation(
    context: Context, manifest: Manifest, live: Json, target: Json, changes: list[Change]
) -> tuple[Path, ...]:
    """The fields that differ from the manifest only because a webhook rewrites them in every new object.

    A webhook that sees updates too needs no such care, since it rewrites the dry run's answer as well.
    """
    fields = {field_of(change.path) for change in changes}
    if not (fields and context.cluster.webhooks.mutate_only_new(manifest.resource)):
        return ()
    fresh = as_new_object(context, manifest, target)
    return tuple(field for field in fields if fresh and same(value_at(fresh, field), value_at(live, field)))
