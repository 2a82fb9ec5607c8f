"""Keeps a bundle's parent a superset of its members at every moment, so that a crash loses none of them."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._cluster.client import MERGE_PATCH, write_options
from .._core.errors import KubeplanError
from .._core.objects import is_terminating, with_metadata
from .._plan.bundle import CONFIG_MAPS, Bundle, Scope
from .._plan.context import Context
from .._plan.objects import MOST_CONFLICTS


def widen(context: Context, bundle: Bundle) -> None:
    """Before any member is written."""
    for attempt in range(MOST_CONFLICTS):
        try:
            _write(context, bundle, Scope.recorded_in(bundle.parent) | bundle.lasting)
            return
        except ApiError as error:
            if error.status != 409 or attempt == MOST_CONFLICTS - 1:
                raise _unrecorded(bundle, error) from None
            bundle.parent = bundle.read_parent()


def narrow(context: Context, bundle: Bundle) -> None:
    """After the last stray is gone."""
    if not (bundle.shrinks and bundle.parent) or is_terminating(bundle.parent):
        return
    try:
        if bundle.lasting.kinds:
            _write(context, bundle, bundle.lasting)
        else:
            version = {"resourceVersion": bundle.parent["metadata"]["resourceVersion"]}
            context.cluster.delete(CONFIG_MAPS, bundle.ref, {"preconditions": version})
    except ApiError as error:
        # Gone with its Namespace, or widened by another run. A record that says too much harms nothing.
        if error.status not in (404, 409):
            raise _unrecorded(bundle, error) from None


def _write(context: Context, bundle: Bundle, scope: Scope) -> None:
    body, cluster = bundle.parent_manifest(scope).body, context.cluster
    write = write_options(context.options.field_manager)
    if bundle.parent is None:
        bundle.parent = cluster.create(CONFIG_MAPS, body, write, None)
    elif not body["metadata"]["annotations"].items() <= bundle.parent["metadata"]["annotations"].items():
        patch = with_metadata(body, resourceVersion=bundle.parent["metadata"]["resourceVersion"])
        bundle.parent = cluster.patch(CONFIG_MAPS, bundle.ref, patch, MERGE_PATCH, write, None)


def _unrecorded(bundle: Bundle, error: ApiError) -> KubeplanError:
    return KubeplanError(f"{bundle.ref}, which records the bundle, cannot be written: {error}", **error.details)
