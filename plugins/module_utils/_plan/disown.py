"""Plans letting go of an object, which stays as it runs."""

from __future__ import annotations

from dataclasses import replace

from .._cluster.answers import ApiError
from .._core.objects import MANAGED_BY_PATH, PART_OF_PATH, REVISION_PATH, WAVE_PATH, content, without_marks
from .._core.paths import printable
from .._core.values import ABSENT, Json, dig
from .._deletion.guards.keep_policy import KEEP_POLICY, is_kept
from .._merge.patches import patch_to
from .._model.change import Change
from .._model.manifest import Manifest
from .._model.step import Action, Step, Verified
from .._ownership.holds import hold_on
from .._ownership.managers import is_our_entry
from .._ownership.marks import RELEASE_PATHS, bundle_of
from .._ownership.owners import holds_mark, stored_entries
from .context import Context
from .held import held_step
from .verify.refusals import explain


def plan_released(context: Context, manifest: Manifest, live: Json | None) -> Step:
    """`state: released`: our marks go, and our entries in managedFields, so that the next owner meets no conflict."""
    options, membership = context.options, context.membership
    manager, entries = options.ownership.field_manager, stored_entries(live or {})
    others = [entry for entry in entries if not is_our_entry(entry, manager)]
    if live:
        _refuse_if_a_release_would_delete(context, manifest, live)
    if live is None or others == entries:
        missing = () if live else (f"{manifest.ref} was not found, so there is nothing to release.",)
        return Step(manifest, live=live, expected=live, warnings=missing)
    if membership and not membership.is_member(live) and (options.deletion.delete_all or bundle_of(live, options)):
        elsewhere = () if options.deletion.delete_all else (f"{manifest.ref} is in another bundle, and stays so.",)
        return Step(manifest, live=live, expected=live, warnings=elsewhere)
    if hold := hold_on(live):
        return held_step(manifest, live, f"{hold}; it would be released")
    marks = [
        path for path in (MANAGED_BY_PATH, PART_OF_PATH, WAVE_PATH, REVISION_PATH) if holds_mark(live, path, manager)
    ]
    # A list with one empty entry is how managedFields is cleared.
    step = _unmarking(manifest, live, marks, "released; it stays as it runs", others or [{}])
    if context.is_pending(manifest.ref) or not step.patch:
        return step
    try:
        context.cluster.dry_run.patch(manifest.resource, live, step.patch, options.author)
    except ApiError as error:
        if not (error.is_dry_run_refused or (error.is_not_permitted and options.check_mode)):
            raise error if error.is_race_on(manifest.ref.name) else explain(context, manifest, error) from None
        return step
    return replace(step, verified=Verified.SERVER)


def plan_disown(context: Context, manifest: Manifest, live: Json, reason: str) -> Step:
    if context.options.ownership.helm_release:
        marks = [path for path in RELEASE_PATHS if dig(live, *path) is not None]
        return _unmarking(manifest, live, marks, f"leaves the release; {reason}", None)
    return _unmarking(manifest, live, [PART_OF_PATH], f"leaves the bundle; {reason}", None)


def _refuse_if_a_release_would_delete(context: Context, manifest: Manifest, live: Json) -> None:
    """A release goes by its stored manifest, whatever marks the object has. One that took it from us may have it."""
    manager, release = context.options.ownership.field_manager, dig(live, *RELEASE_PATHS[0])
    if not release or is_kept(live) or bundle_of(live, context.options):
        return
    declared = any(dig(fields, *RELEASE_PATHS[0]) for fields in context.earlier.declarations(manifest.ref, manager))
    if declared or holds_mark(live, RELEASE_PATHS[0], manager):
        raise manifest.error(
            f"it belongs to the release {printable(release)}, which would still delete it when it leaves the chart. "
            f"Annotate it with {KEEP_POLICY}: keep first."
        )


def _unmarking(
    manifest: Manifest, live: Json, marks: list[tuple[str, str, str]], note: str, entries: list[Json] | None
) -> Step:
    before = content(live, manifest.resource.has_status)
    expected = without_marks(live, *marks)
    if entries is not None:
        expected["metadata"]["managedFields"] = [entry for entry in entries if entry]
    return Step(
        manifest,
        Action.UPDATE,
        Verified.NONE,
        live,
        expected,
        changes=tuple(Change("remove", path, dig(live, *path), ABSENT) for path in marks),
        note=note,
        fingerprint=note,
        patch=patch_to(before, without_marks(before, *marks), entries),
        removes=True,
    )
