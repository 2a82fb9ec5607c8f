"""What an existing object should become, worked out without the server."""

from __future__ import annotations

from dataclasses import dataclass

from .._cluster.writes import STRATEGIC_PATCH, Patch
from .._core.errors import KubeplanError, combine
from .._core.objects import content
from .._core.paths import Path, format_path
from .._core.values import ABSENT, Json, same
from .._manifests.cleaning import as_stored, text_map_problems
from .._model.manifest import Manifest
from .._model.options import Mode, Options
from .._ownership.claims import UNCLAIMED
from .._ownership.ignored import graft
from .._ownership.managers import BEFORE_TRACKING
from .._ownership.owners import Ownership, new_entry, stored_entries
from .._ownership.shapes import Shape
from .._ownership.sweep import Sweep
from .merging import json_merge, json_patched, keyed_merge, overwritten
from .reconcile import Reconciliation


@dataclass
class Target:
    content: Json
    # The pass that made it, under the ownership table.
    reconciliation: Reconciliation | None = None
    # A patch for the server to merge. `content` is then only an estimate of the result.
    strategic: Patch | None = None
    # The next of the task's merge types, which replaces lists. A renumbered port would otherwise be there twice.
    fallback: Json | None = None


def all_fields(body: Json, shape: Shape) -> Json:
    return Reconciliation(Sweep(shape, thorough=False)).run(body, body, UNCLAIMED).fields


def ownership_of(live: Json, has_status: bool, shape: Shape, options: Options) -> Ownership:
    entries = stored_entries(live)
    # The server tracks nothing until something has an owner. Like it, credit what is there to an earlier tool.
    if not entries and (fields := all_fields(content(live, has_status), shape)):
        entries = [new_entry(BEFORE_TRACKING, "Update", live, fields)]
    return Ownership(live, entries, has_status, shape, options)


def reconcile(
    owners: Ownership, declared: Json, take_remnants: bool = False, settled: tuple[Path, ...] = ()
) -> Reconciliation:
    """`settled` fields are left alone, as ignored ones are."""
    options = owners.options
    sweep = Sweep(owners.shape, owners.ours and not options.ownership.keep_undeclared, take_remnants, owners.is_default)
    shared = not (owners.was_ours or options.ownership.adopt or options.ownership.server_side_apply)
    pass_over = Reconciliation(
        sweep, options.ownership.conflicts == "yield", options.ownership.conflicts_with_anyone, shared
    )
    return pass_over.run(owners.content, declared, owners.claims, options.ownership.ignore_fields + settled)


def build_target(
    manifest: Manifest,
    live: Json,
    owners: Ownership,
    declared: Json,
    take_remnants: bool = False,
    settled: tuple[Path, ...] = (),
) -> Target:
    options = owners.options
    if options.ownership.mode is Mode.MANAGED:
        reconciliation = reconcile(owners, declared, take_remnants, settled)
        # The server accepts it, and a chart's user cannot remove it.
        if reconciliation.duplicates and not options.ownership.helm_release:
            problem = "{} is listed twice. Remove one."
            raise combine(
                [manifest.error(problem.format(format_path(p[-1:])), p[:-1]) for p in reconciliation.duplicates]
            )
        return Target(reconciliation.target, reconciliation)
    if options.ownership.mode is Mode.JSON_PATCH:
        try:
            edit = options.ownership.edit
            operations = edit.operations(live) if edit else options.ownership.json_patch
            patched = content(json_patched(live, operations), manifest.resource.has_status)
        except KubeplanError as error:
            raise manifest.error(str(error)) from None
        if problems := [manifest.error(problem, path) for path, problem in text_map_problems(patched)]:
            raise combine(problems)
        return Target(as_stored(patched))
    declared = graft(declared, owners.content, options.ownership.ignore_fields)
    if options.ownership.mode is Mode.OVERWRITE:
        return Target(overwritten(owners.content, declared))
    return _merged(manifest, owners, declared)


def _merged(manifest: Manifest, owners: Ownership, patch: Json) -> Target:
    plain = json_merge(owners.content, patch)
    merge_types = owners.options.ownership.merge_types
    if merge_types[:1] == ("merge",) or same(plain, owners.content):
        return Target(plain)
    estimate = keyed_merge(owners.content, patch, owners.claims, owners.shape)
    if estimate is ABSENT:
        raise manifest.error("a patch cannot delete the whole object. Use state: absent.")
    if manifest.resource.built_in:
        falls_back = "merge" in merge_types and not same(plain, estimate)
        return Target(estimate, strategic=Patch(STRATEGIC_PATCH, patch), fallback=plain if falls_back else None)
    # A CRD has no strategic merge, so the server is asked first and, if it declines, lists are replaced.
    return Target(plain, strategic=Patch(STRATEGIC_PATCH, patch)) if merge_types else Target(estimate)
