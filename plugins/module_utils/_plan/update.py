"""Plans an object that exists: dry-runs the patch to its target, and compares the answer with the live object."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from .._cluster.answers import ApiError
from .._cluster.writes import JSON_PATCH, Patch
from .._core.objects import CRD, LAST_APPLIED_PATH, MANAGED_BY_PATH, content, ref_of, with_metadata, without_marks
from .._core.paths import Path, format_path, value_at
from .._core.quantities import same_quantity
from .._core.sensitive import Hidden, exposed, masked
from .._core.values import ABSENT, Json, dig, is_zero, same
from .._deletion.stateful_sets import STATEFUL_SET, claims_scaled_away, deletes_claims
from .._merge.assigned import with_invented_as
from .._merge.diff import Touched, diff, field_of
from .._merge.patches import patch_to
from .._merge.reconcile import Reconciliation
from .._merge.targets import Target, build_target
from .._model.change import KNOWN_AFTER_APPLY, Change
from .._model.manifest import Manifest
from .._model.options import Mode
from .._model.step import Action, Claim, Step, Verified
from .._ownership.holds import hold_on
from .._ownership.marks import marked
from .._ownership.owners import in_current_version, new_entry, stored_entries
from .._schema.decoding import decodes_to, only_lacks_fields
from .._schema.defaults import with_defaults
from .context import Context
from .crds import with_loss_checked
from .held import HeldError
from .notices import refuse_conflicts, with_notices
from .replace import plan_replace
from .verify.dependencies import is_taken
from .verify.exclusive import ruled_out
from .verify.immutable import faults_as_new, fields_at_fault, immutable_faults, silently_undone
from .verify.local_checks import check_locally
from .verify.probes import credit_other_versions, refusal_as_new, rewritten_at_creation
from .verify.refusals import Fault, explain, faults_in, unverified_warnings, waits_for_the_plan

# Some other built-in kinds keep whatever generation a client gave them.
_WORKLOAD_GROUPS = ("apps", "batch")


def plan_update(context: Context, manifest: Manifest, live: Json, stored: Json | None) -> Step:
    """`live` differs from `stored`, the object on the cluster, only where a previewed task would have changed it."""
    step = _Update(context, manifest, live, stored).plan()
    if step.action is Action.UPDATE and manifest.ref.group_kind == STATEFUL_SET:
        _refuse_to_lose_held_claims(context, step)
    return with_loss_checked(context, step) if manifest.ref.group_kind == CRD else step


def estimated_changes(context: Context, manifest: Manifest, live: Json) -> list[Change]:
    """How the object differs from its manifest, as far as that can be told without the server."""
    update = _Update(context, manifest, live, None)
    return manifest.with_unknown_changes(update.meant_changes())


def _refuse_to_lose_held_claims(context: Context, step: Step) -> None:
    before, after = step.live or {}, step.expected or {}
    claims = context.dependents.claims_in(step.ref.namespace) if deletes_claims(before, after) else None
    for claim in filter(hold_on, claims_scaled_away(before, after, claims or [])):
        raise HeldError(step.manifest, f"{hold_on(claim)} (on {ref_of(claim)}, which would go with its replica)")


class _Update:
    def __init__(self, context: Context, manifest: Manifest, live: Json, stored: Json | None) -> None:
        self.context = context
        self.manifest = manifest
        self.resource = manifest.resource
        self.live = live
        self.stored = stored
        self.owners = context.ownership(self.resource, live)
        if live is stored and context.options.ownership.mode is Mode.MANAGED and self.owners.may_hide_claims():
            credit_other_versions(context, manifest, live, self.owners)
        self.declared = marked(manifest.body, live, context.options)
        self.unchanged = Step(manifest, live=live, expected=live)
        # The patch that was last dry-run.
        self.patch: Patch | None = None
        self.settled: tuple[Path, ...] = ()
        self.target = self._build_target()

    def plan(self) -> Step:
        step = (
            self.unchanged if self.context.options.rollout.fast_path and self._is_at_target() else self._plan_changes()
        )
        reconciliation = self.target.reconciliation
        if reconciliation and step.action is not Action.REPLACE:
            step = self._with_claim(step, reconciliation)
        if reconciliation and step.changed:
            refuse_conflicts(self.context, step, reconciliation)
        return with_notices(self.context, step, self.owners, reconciliation)

    def meant_changes(self) -> list[Change]:
        """The local diff, less what the server is known to undo or respell."""
        return [change for change in self._diff(self.target.content) if not self._is_moot(change)]

    def _build_target(self, take_remnants: bool = False) -> Target:
        return build_target(self.manifest, self.live, self.owners, self.declared, take_remnants, self.settled)

    def _is_at_target(self) -> bool:
        """Whether the target, once the server has decoded it and filled in its defaults, is the live object."""
        target, live, resource = self.target.content, self.owners.content, self.resource
        if self.target.strategic:
            return False
        if resource.built_in:
            return decodes_to(target, live)
        if same(target, live):
            return True
        if not only_lacks_fields(target, live) or self.context.planned_schema(resource):
            return False
        schema = self.context.cluster.schemas.from_crd(resource)
        return schema is not None and same(content(with_defaults(target, schema), resource.has_status), live)

    def _plan_changes(self) -> Step:
        if self.stored is None:
            self.target = self._valid_fallback() or self.target
            return self._estimate()
        try:
            answer = self._dry_run_with_fallbacks(self.stored)
        except ApiError as error:
            is_invalid = faults_in(error) and not is_taken(error)
            return self._invalid(error, self.stored) if is_invalid else self._refused(error)
        return self._compare(answer)

    def _valid_fallback(self) -> Target | None:
        """The plain merge, if it makes a valid object where the strategic one does not."""

        def is_invalid(target: Json) -> bool:
            refusal = refusal_as_new(self.context, self.manifest, target, target)
            return refusal is not None and refusal.status == 422

        plain = self.target.fallback
        return Target(plain) if plain and is_invalid(self.target.content) and not is_invalid(plain) else None

    def _invalid(self, error: ApiError, stored: Json) -> Step:
        """The manifest may yet be right: the cause can be admission, an undeclared field or an immutable one."""
        context, manifest, target = self.context, self.manifest, self.target.content
        faults, intended, reconciliation = faults_in(error), self._diff(target), self.target.reconciliation
        if self._settles(intended, refused=True):
            return self._plan_changes()
        static = faults_as_new(context, manifest, target, faults)
        if static is None:
            return self._refused(error)
        faults_of = partial(self._faults_of, stored)
        if static and reconciliation and (paths := ruled_out(target, reconciliation.siblings, faults, faults_of)):
            reconciliation.remove_siblings(paths)
            self.target = Target(reconciliation.target, reconciliation)
            return self._plan_changes()
        if immutable := immutable_faults(context, manifest, target, faults, static):
            fields = fields_at_fault(immutable, intended, self.owners.content, target, faults_of)
            step = replace(self.unchanged, fingerprint=self._fingerprint(intended))
            return plan_replace(context, step, target, fields, self.meant_changes())
        return self._refused(error)

    def _faults_of(self, stored: Json, target: Json) -> set[Fault]:
        patch = patch_to(content(stored, self.resource.has_status), target)
        try:
            self.context.cluster.dry_run.patch(self.resource, stored, patch, self.context.options.author)
        except ApiError as error:
            if error.is_race_on(self.manifest.ref.name):
                raise
            return faults_in(error) or {("", error.reason)}
        return set()

    def _settles(self, changes: list[Change], refused: bool = False) -> bool:
        """Takes out of the target the changes that would only undo what admission did when the object was created."""
        if self.settled or not self.target.reconciliation:
            return False
        claims = self.owners.claims
        fields = {claims.extent(field_of(change.path)) for change in changes}
        untouched = {field for field in fields if claims.at(field).ours() is not None}
        self.settled = rewritten_at_creation(
            self.context, self.manifest, self.live, self.target.content, untouched, refused
        )
        if self.settled:
            self.target = self._build_target()
        return bool(self.settled)

    def _dry_run_with_fallbacks(self, stored: Json) -> Json:
        try:
            return self._dry_run(stored)
        except ApiError as error:
            sweep = self.target.reconciliation.sweep if self.target.reconciliation else None
            if error.status == 415 and self.target.strategic and "merge" in self.context.options.ownership.merge_types:
                self.target.strategic = None
            elif error.status == 422 and (fallback := self._valid_fallback()):
                self.target = fallback
            elif error.status == 422 and sweep and sweep.left_remnants and not sweep.take_remnants:
                # What others left inside something that we dropped is not valid alone.
                self.target = self._build_target(take_remnants=True)
            else:
                raise
        return self._dry_run(stored)

    def _dry_run(self, stored: Json) -> Json:
        dry_run, author, entries = self.context.cluster.dry_run, self.context.options.author, self.owners.entries
        untracked = self.target.reconciliation and entries and not stored_entries(stored)
        self.patch = self._patch(stored, entries if untracked or self.live is not stored else None)
        answer = dry_run.patch(self.resource, stored, self.patch, author)
        if not stored_entries(answer) and any(
            entry.get("apiVersion") != self.resource.api_version for entry in entries
        ):
            self.patch = self._patch(stored, in_current_version(entries, self.resource.api_version))
            answer = dry_run.patch(self.resource, stored, self.patch, author)
        return answer

    def _patch(self, stored: Json, entries: list[Json] | None) -> Patch:
        if self.target.strategic and self.live is stored:
            body = self.target.strategic.body
            return Patch(
                self.target.strategic.content_type, with_metadata(body, managedFields=entries) if entries else body
            )
        return patch_to(content(stored, self.resource.has_status), self.target.content, entries)

    def _refused(self, error: ApiError) -> Step:
        context, manifest = self.context, self.manifest
        if error.is_race_on(manifest.ref.name) and not waits_for_the_plan(context, manifest, error):
            raise error
        depends = waits_for_the_plan(context, manifest, error)
        if not (depends or error.is_dry_run_refused or error.is_not_permitted):
            raise explain(context, manifest, error) from None
        step = self._estimate()
        if step.changed and error.is_not_permitted and not context.options.check_mode:
            raise explain(context, manifest, error) from None
        return replace(step, depends_on_plan=depends, warnings=unverified_warnings(manifest, error) * step.changed)

    def _compare(self, answer: Json) -> Step:
        shown = with_invented_as(self.manifest.ref, answer, [self.live, self.target.content], KNOWN_AFTER_APPLY)
        effective, intended = self._diff(shown, answer), self._diff(self.target.content, answer)
        touched = Touched(effective)
        taken = [change for change in intended if change.path in touched]
        lost = [] if self.target.strategic else [change for change in intended if change.path not in touched]
        if self._settles(taken):
            return self._plan_changes()
        undone, warnings = silently_undone(self.context, self.manifest, self.live, self.target.content, lost)
        step = replace(self.unchanged, fingerprint=self._fingerprint(taken, effective), warnings=tuple(warnings))
        if undone:
            return plan_replace(self.context, step, self.target.content, undone, intended, undone=True)
        # What a webhook adds to every write is no reason to write.
        if not (taken or (effective and self.target.strategic)):
            return step
        if self.context.planned_schema(self.resource):
            step = replace(step, verified=self._check_locally())
        return self._updating(step, effective, answer)

    def _estimate(self) -> Step:
        target, changes = self.target.content, self.meant_changes()
        if not changes:
            return replace(self.unchanged, verified=Verified.NONE)
        touched = Touched(changes)
        fingerprint = self._fingerprint([change for change in self._diff(target) if change.path in touched])
        expected = {**self.live, **target, "metadata": {**target["metadata"], "managedFields": self._entries()}}
        step = replace(self.unchanged, verified=self._check_locally(), fingerprint=fingerprint)
        return self._updating(step, changes, expected)

    def _updating(self, step: Step, changes: list[Change], expected: Json) -> Step:
        shown = tuple(self.manifest.with_unknown_changes(changes))
        return replace(step, action=Action.UPDATE, changes=shown, expected=expected, patch=self.patch)

    def _check_locally(self) -> Verified:
        return check_locally(self.context, self.manifest, self.target.content, self.owners.content)

    def _is_moot(self, change: Change) -> bool:
        before, after = exposed(change.before), exposed(change.after)
        if change.op == "remove":
            return value_at(self.owners.lean, change.path) is ABSENT
        if not self.resource.built_in:
            return False
        # A zero that we declared before and that is not stored is one that the server leaves out.
        left_out = change.op == "add" and (after == [] or self._held_around(change))
        return same_quantity(change.path, after, before) or (is_zero(after) and (left_out or after == ""))

    def _held_around(self, change: Change) -> bool:
        field = field_of(change.path)
        return self.owners.claims.at(field).ours() is not None and (field == change.path or self.owners.was_ours)

    def _entries(self) -> list[Json]:
        """managedFields as the run would leave them, for later tasks of a preview."""
        if not self.target.reconciliation:
            return self.owners.entries
        manager = self.context.options.ownership.field_manager
        ours = new_entry(manager, "Apply", self.declared, self.target.reconciliation.fields)
        return [ours, *(entry for entry in self.owners.entries if entry.get("manager") != manager)]

    def _diff(self, after: Json, answer: Json | None = None) -> list[Change]:
        before, after = (self.context.shown(self.resource, obj) for obj in (self.live, after))
        return diff(before, after, self.owners.claims_beside(answer), self.owners.shape)

    def _fingerprint(self, intended: list[Change], effective: list[Change] | None = None) -> object:
        """What we mean to change, and what else that disturbs. Values that the server adds stay out: they may vary."""
        ours = Touched(intended)
        disturbed = [
            c for c in effective or [] if c.path not in ours and (c.before is not ABSENT or self.target.strategic)
        ]
        # A secret's old value is not in a preview's memory, so the object's version stands in.
        sensitive = [c.path for c in intended + disturbed if Hidden in (type(c.before), type(c.after))]
        versioned = sensitive and not self.context.earlier.was_changed(self.manifest.ref)
        return [
            {
                f"{c.op} {format_path(c.path)}": [masked(c.before), c.after]
                for c in self.manifest.with_unknown_changes(intended)
            },
            {format_path(c.path): masked(c.before) for c in disturbed},
            self._version_of(sensitive) if versioned else None,
        ]

    def _version_of(self, paths: list[Path]) -> object:
        """Differs after any write to these fields. Where it can, it outlasts a controller's writes to the status."""
        metadata = self.live["metadata"]
        counts_generations = self.resource.group in _WORKLOAD_GROUPS or not self.resource.built_in
        if counts_generations and "generation" in metadata and all(path[0] == "spec" for path in paths):
            return [metadata.get("uid"), metadata["generation"]]
        return metadata.get("resourceVersion")

    def _with_claim(self, step: Step, reconciliation: Reconciliation) -> Step:
        options = self.context.options
        if options.ownership.adopt and not self.owners.was_ours and not step.changed:
            # The annotation is there already, but was copied from another object.
            marking = Change("add", MANAGED_BY_PATH, ABSENT, options.ownership.field_manager)
            step = replace(step, action=Action.UPDATE, fingerprint="adopt", changes=(marking,))
        if step.changed and reconciliation.sweep.thorough:
            step = self._without_last_applied(step)
        released = reconciliation.sweep.removed
        # Helm's own entry serves as the record of what a release that is taken over declared.
        records = self.owners.was_ours or not options.ownership.helm_release
        if step.changed or (records and self.owners.recorded(reconciliation.fields, released)):
            return replace(step, claim=Claim(self.declared, tuple(released)))
        return step

    def _without_last_applied(self, step: Step) -> Step:
        claims = self.owners.claims.at(LAST_APPLIED_PATH)
        protected = any(manager.protects for manager in claims.managers())
        if protected or dig(self.live, *LAST_APPLIED_PATH) is None or not (step.patch and step.expected):
            return step
        before = value_at(self.context.secrets.hide(self.live), LAST_APPLIED_PATH)
        annotations = without_marks(self.target.content, LAST_APPLIED_PATH)["metadata"]["annotations"]
        operation = {"op": "add", "path": "/metadata/annotations", "value": annotations}
        return replace(
            step,
            changes=(*step.changes, Change("remove", LAST_APPLIED_PATH, before, ABSENT, claims.set_by())),
            expected=without_marks(step.expected, LAST_APPLIED_PATH),
            patch=Patch(JSON_PATCH, [*step.patch.body, operation]),
        )
