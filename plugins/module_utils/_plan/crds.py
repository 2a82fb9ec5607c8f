"""Keeps a change to a CRD from dropping stored values, and charts that bring the same CRD from undoing each other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from .._cluster.answers import ApiError, UnreachableError
from .._cluster.resources import Resource, resources_of_crd
from .._core.errors import KubeplanError, listed
from .._core.objects import CRD, Ref, ref_of, with_mark, without_marks
from .._core.paths import format_path, printable
from .._core.values import Json, dig, digest, maps_at
from .._deletion.stored_values import narrowings, only_gains
from .._manifests.documents import Document
from .._model.manifest import Manifest
from .._model.step import Action, Step
from .._ownership.marks import bundle_of
from .context import Context
from .other_tasks import is_declared_later

# On a CRD from a chart's crds/ folder: the release that wrote it last, as namespace/name.
BROUGHT_BY_PATH = ("metadata", "annotations", "kubeplan.core/brought-by")

_SECRETS = Resource("", "v1", "Secret", "secrets", namespaced=True)


class Loss(NamedTuple):
    # Names fields and resources, and no value.
    description: str
    fingerprint: str = ""


def loss_under(context: Context, live: Json, changed: Json) -> Loss | None:
    """What the CRD's resources would lose. They are read only if the schema gets narrower."""
    served = {resource.version: resource for resource in resources_of_crd(live)}
    lost: dict[Ref, set[str]] = {}
    for narrowing in narrowings(live, changed):
        resource = served.get(narrowing.version)
        if not resource and narrowing.version in (dig(live, "status", "storedVersions") or ()):
            return Loss(f"the values of the version {narrowing.version}, which is stored but cannot be listed")
        try:
            for obj in context.cluster.list(resource) if resource else ():
                if paths := narrowing.dropped(obj):
                    lost.setdefault(ref_of(obj), set()).update(map(format_path, paths))
        except ApiError as error:
            return Loss(f"values of its resources, which cannot be listed (HTTP {error.status})")
    if not lost:
        return None
    fields = sorted({path for paths in lost.values() for path in paths})
    return Loss(
        f"{listed(fields)} from {listed(sorted(lost), 3)}", digest([[ref, sorted(lost[ref])] for ref in sorted(lost)])
    )


def with_loss_checked(context: Context, step: Step) -> Step:
    """For the update of a CRD."""
    loss = loss_under(context, step.live or {}, step.expected or {}) if step.action is Action.UPDATE else None
    if loss is None:
        return step
    if context.options.deletion.prune_data:
        return replace(step, drops=loss.description, fingerprint=[step.fingerprint, loss.fingerprint])
    problem = f"its new schema would drop {loss.description}. Set prune_data: true to lose that."
    if step.manifest.traits.prerequisite:
        return _left(step.manifest, step.live or {}, problem)
    raise step.manifest.error(problem)


def brought_by(document: Document, release: str) -> Document:
    """A document of crds/, with its release's name if it is a CRD. A malformed one is left for the server to refuse."""
    metadata = document.body.get("metadata")
    if document.body.get("kind") != CRD[1] or not isinstance(metadata, dict):
        return document
    is_malformed = not isinstance(metadata.get("annotations") or {}, dict)
    return document if is_malformed else document._replace(body=with_mark(document.body, BROUGHT_BY_PATH, release))


def plan_brought_crd(context: Context, manifest: Manifest, live: Json, plan: Callable[[Manifest], Step]) -> Step:
    """A CRD from crds/ that exists. The annotation alone is no reason to write, so `plan` first goes without it."""
    last = dig(live, *BROUGHT_BY_PATH)
    body = with_mark(manifest.body, BROUGHT_BY_PATH, last) if last else without_marks(manifest.body, BROUGHT_BY_PATH)
    is_own = last == dig(manifest.body, *BROUGHT_BY_PATH)
    try:
        step = plan(replace(manifest, body=body))
    except (ApiError, UnreachableError):
        raise
    except KubeplanError:
        if reason := _reason_to_leave(context, manifest, live):
            return _left(manifest, live, reason)
        raise
    if not step.changed:
        return replace(step, manifest=manifest, claim=step.claim if is_own else None)
    if reason := _reason_to_leave(context, manifest, live):
        return _left(manifest, live, reason)
    return step if is_own else plan(manifest)


def _reason_to_leave(context: Context, manifest: Manifest, live: Json) -> str:
    options, last = context.options, dig(live, *BROUGHT_BY_PATH)
    earlier = context.earlier.declarations(manifest.ref, options.ownership.field_manager)
    is_declared = any(not dig(fields, *BROUGHT_BY_PATH) for fields in earlier)
    if is_declared or bundle_of(live, options) or is_declared_later(context, manifest.resource, manifest.ref):
        return "another task declares it. Set skip_crds: true to leave out the chart's crds/."
    versions = [version.get("name") for version in maps_at(manifest.body, "spec", "versions")]
    if missing := [name for name in dig(live, "status", "storedVersions") or () if name not in versions]:
        return f"the chart's CRD lacks the version {listed(missing)}, in which resources are stored."
    if not last:
        is_older = only_gains(manifest.body, live) and not options.deletion.prune_data
        return "it knows more fields than the chart's. Set prune_data: true to go back to those." if is_older else ""
    if last == dig(manifest.body, *BROUGHT_BY_PATH) or only_gains(live, manifest.body) or _is_gone(context, last):
        return ""
    return f"the release {last} brings another version of it. To use this chart's, remove {BROUGHT_BY_PATH[-1]}."


def _is_gone(context: Context, release: str) -> bool:
    namespace, _slash, name = release.partition("/")
    selector = f"owner=helm,name={name},status notin (uninstalled,superseded)"
    try:
        return not any(context.cluster.list(_SECRETS, namespace, selector, metadata_only=True))
    except ApiError:
        return False


def _left(manifest: Manifest, live: Json, reason: str) -> Step:
    warning = printable(f"{manifest.ref} stays as it is, since {reason}")
    return Step(manifest, live=live, expected=live, warnings=(warning,))
