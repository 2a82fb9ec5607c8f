"""Adds our marks to what a manifest declares: the annotation of an object that is ours, and its bundle's label."""

from __future__ import annotations

from .._core.objects import MANAGED_BY_PATH, PART_OF_PATH, with_mark
from .._core.values import Json, dig
from .._model.options import DesiredState, Options
from .owners import holds_mark, is_ours

# Helm's annotations, which name the release and its namespace.
RELEASE_PATHS = (
    ("metadata", "annotations", "meta.helm.sh/release-name"),
    ("metadata", "annotations", "meta.helm.sh/release-namespace"),
)


def bundle_of(live: Json, options: Options) -> str | None:
    return dig(live, *PART_OF_PATH) if holds_mark(live, PART_OF_PATH, options.ownership.field_manager) else None


def marked(body: Json, live: Json | None, options: Options) -> Json:
    if options.state is DesiredState.PATCHED:
        return body
    if options.ownership.adopt or (
        options.ownership.marks_new_objects if live is None else is_ours(live, options.ownership.field_manager)
    ):
        body = with_mark(body, MANAGED_BY_PATH, options.ownership.field_manager)
    # A task that names no bundle leaves the object in the one that it is in.
    # A release adopts only what another unit of its stack gives up, which then leaves its bundle.
    bundle = live and not (options.ownership.helm_release and options.ownership.adopt) and bundle_of(live, options)
    if options.ownership.bundle_ids and bundle not in options.ownership.bundle_ids:
        bundle = options.ownership.bundle_ids[0]
    return with_mark(body, PART_OF_PATH, bundle) if bundle else body
