"""Plans an object that exists: dry-runs the patch to its target, and compares the answer with the live object."""

from __future__ import annotations

from .._cluster.answers import ApiError
from .._cluster.client import JSON_PATCH, write_options
from .._core.objects import LAST_APPLIED_PATH, MANAGED_BY_PATH, content, with_metadata, without_marks
from .._core.paths import Path, format_path, value_at
from .._core.quantities import same_quantity
from .._core.sensitive import Hidden, exposed, masked
from .._core.values import ABSENT, Json, canonical, dig, is_zero, same
from .._merge.assigned import with_invented_as
from .._merge.diff import Touched, diff, field_of
from .._merge.targets import Target, build_target
from .._ownership.marks import marked
from .._ownership.owners import in_current_version, new_entry, stored_entries
from .._schema.decoding import decodes_to, only_lacks_fields
from .._schema.defaults import with_defaults
from .context import Context
from .model import KNOWN_AFTER_APPLY, Change, Manifest, Patch, Step
from .notices import add_notices
from .patches import patch_to, send_patch
from .replace import immutable_fields, plan_replace, silently_undone
from .verify.local_checks import check_locally
from .verify.probes import rewritten_at_creation
from .verify.refusals import explain, unverified_warnings, waits_for_the_plan

# Some other built-in kinds keep whatever generation a client gave them.
_WORKLOAD_GROUPS = ("apps", "batch")


def plan_update(context: Context, manifest: Manifest, live: Json, stored: Json | None) -> Step:
    """`live` differs from `stored`, the object on the cluster, only where a previewed task would have changed it."""
    return _Update(context, manifest, live, stored).plan()


class _Update:
    def __init__(self, context: Context, manifest: Manifest, live: Json, stored: Json | None) -> None:
        self.context = context
        self.manifest = manifest
        self.resource = manifest.resource
        self.live = live
        self.stored = stored
        self.owners = context.ownership(self.resource, live)
        self.declared = marked(manifest.body, live, context.options)
        self.step = Step(manifest, live=live, expected=live, declared=self.declared)
        self.settled: tuple[Path, ...] = ()
        self.target = self._build_target()

    def plan(self) -> Step:
        step, context = self.step, self.context
        if not (context.options.fast_path and self._is_at_target()):
            self._plan_changes()
        if step.action != "replace" and self.target.reconciliation:
            self._settle_ownership()
        add_notices(context, step, self.owners, self.target.reconciliation)
        return step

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

    def _plan_changes(self) -> None:
        if self.stored is None:
            self._estimate()
            return
        try:
            answer = self._dry_run_with_fallbacks(self.stored)
        except ApiError as error:
            if error.status != 422 or not self._settle(self._diff(self.target.content)):
                self._refused(error)
            return
        self._compare(answer)

    def _settle(self, changes: list[Change]) -> bool:
        """Plans again if some of the changes would only undo what a webhook did when the object was created."""
        if self.settled or not self.target.reconciliation:
            return False
        untouched = [change for change in changes if self.owners.claims.at(field_of(change.path)).ours() is not None]
        self.settled = rewritten_at_creation(self.context, self.manifest, self.live, self.target.content, untouched)
        if self.settled:
            self.target = self._build_target()
            self._plan_changes()
        return bool(self.settled)

    def _dry_run_with_fallbacks(self, stored: Json) -> Json:
        try:
            return self._dry_run(stored)
        except ApiError as error:
            reconciliation = self.target.reconciliation
            if error.status == 415 and self.target.strategic and "merge" in self.context.options.merge_types:
                self.target.strategic = None
            elif error.status == 422 and reconciliation and reconciliation.sweep.left_remnants:
                # What others left inside something that we dropped is not valid alone.
                self.target = self._build_target(take_remnants=True)
            else:
                raise
        return self._dry_run(stored)

    def _dry_run(self, stored: Json) -> Json:
        options, entries = self.context.options, self.owners.entries
        write = write_options(options.writer, dry_run=True, strict=options.strict_fields)
        untracked = self.target.reconciliation and entries and not stored_entries(stored)
        self.step.patch = self._patch(stored, entries if untracked or self.live is not stored else None)
        answer = send_patch(self.context.cluster, self.manifest, self.step.patch, stored, write)
        if not stored_entries(answer) and any(
            entry.get("apiVersion") != self.resource.api_version for entry in entries
        ):
            self.step.patch = self._patch(stored, in_current_version(entries, self.resource.api_version))
            answer = send_patch(self.context.cluster, self.manifest, self.step.patch, stored, write)
        return answer

    def _patch(self, stored: Json, entries: list[Json] | None) -> Patch:
        if self.target.strategic and self.live is stored:
            body = self.target.strategic.body
            return Patch(
                self.target.strategic.content_type, with_metadata(body, managedFields=entries) if entries else body
            )
        return patch_to(content(stored, self.resource.has_status), self.target.content, entries)

    def _refused(self, error: ApiError) -> None:
        context, step = self.context, self.step
        if error.is_race_on(step.ref.name) and not waits_for_the_plan(context, self.manifest, error):
            raise error
        intended = self._diff(self.target.content)
        if fields := immutable_fields(context, self.manifest, error, intended):
            step.fingerprint = self._fingerprint(intended)
            plan_replace(context, step, fields, intended)
            return
        step.depends_on_plan = waits_for_the_plan(context, self.manifest, error)
        if not (step.depends_on_plan or error.is_dry_run_refused or error.is_not_permitted):
            raise explain(context, self.manifest, error) from None
        self._estimate()
        step.warnings += unverified_warnings(step.manifest, error) if step.changed else []
        if step.changed and error.is_not_permitted and not context.options.check_mode:
            raise explain(context, self.manifest, error) from None

    def _compare(self, answer: Json) -> None:
        step = self.step
        shown = with_invented_as(step.ref, answer, [self.live, self.target.content], KNOWN_AFTER_APPLY)
        effective, intended = self._diff(shown, answer), self._diff(self.target.content, answer)
        touched = Touched(effective)
        taken = [change for change in intended if change.path in touched]
        lost = [] if self.target.strategic else [change for change in intended if change.path not in touched]
        if self._settle(taken):
            return
        step.fingerprint = self._fingerprint(taken, effective)
        if undone := silently_undone(self.context, step, self.target.content, lost):
            plan_replace(self.context, step, undone, intended, undone=True)
        # What a webhook adds to every write is no reason to write.
        elif taken or (effective and self.target.strategic):
            step.action, step.changes, step.expected = "update", effective, answer
            if self.context.planned_schema(self.resource):
                step.verified = check_locally(self.context, self.manifest, self.target.content, self.owners.content)

    def _estimate(self) -> None:
        """The local diff, less what the server is known to undo or respell."""
        step, target = self.step, self.target.content
        intended = self._diff(target)
        step.changes = [change for change in intended if not self._is_moot(change)]
        step.verified = (
            check_locally(self.context, self.manifest, target, self.owners.content) if step.changes else "none"
        )
        if step.changes:
            touched = Touched(step.changes)
            step.action = "update"
            step.fingerprint = self._fingerprint([change for change in intended if change.path in touched])
            step.expected = {
                **self.live,
                **target,
                "metadata": {**target["metadata"], "managedFields": self._entries()},
            }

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
        manager = self.context.options.field_manager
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
        # A hash of a secret would let a reader guess it, so the object's version stands in.
        sensitive = [c.path for c in intended + disturbed if Hidden in (type(c.before), type(c.after))]
        return [
            sorted([format_path(c.path), c.op, _plain(c.before), _plain(c.after)] for c in intended),
            sorted([format_path(c.path), _plain(c.before)] for c in disturbed),
            self._version_of(sensitive) if sensitive else None,
        ]

    def _version_of(self, paths: list[Path]) -> object:
        """Differs after any write to these fields. Where it can, it outlasts a controller's writes to the status."""
        metadata = self.live["metadata"]
        counts_generations = self.resource.group in _WORKLOAD_GROUPS or not self.resource.built_in
        if counts_generations and "generation" in metadata and all(path[0] == "spec" for path in paths):
            return [metadata.get("uid"), metadata["generation"]]
        return metadata.get("resourceVersion")

    def _settle_ownership(self) -> None:
        step, reconciliation = self.step, self.target.reconciliation
        if reconciliation is None:
            return
        if self.owners.ours and not self.owners.was_ours and not step.changed:
            # The annotation is there already, but was copied from another object.
            marker = self.context.options.field_manager
            step.action, step.fingerprint = "update", "adopt"
            step.changes, step.patch = [Change("add", MANAGED_BY_PATH, ABSENT, marker)], None
        step.released = reconciliation.sweep.removed
        if step.changed and reconciliation.sweep.thorough:
            self._drop_last_applied()
        step.records_ownership = step.changed or bool(self.owners.recorded(reconciliation.fields, step.released))

    def _drop_last_applied(self) -> None:
        step, claims = self.step, self.owners.claims.at(LAST_APPLIED_PATH)
        protected = any(manager.protects for manager in claims.managers())
        if protected or dig(self.live, *LAST_APPLIED_PATH) is None or not (step.patch and step.expected):
            return
        before = value_at(self.context.secrets.hide(self.live), LAST_APPLIED_PATH)
        step.changes.append(Change("remove", LAST_APPLIED_PATH, before, ABSENT, claims.set_by()))
        step.expected = without_marks(step.expected, LAST_APPLIED_PATH)
        annotations = without_marks(self.target.content, LAST_APPLIED_PATH)["metadata"]["annotations"]
        step.patch = Patch(
            JSON_PATCH, [*step.patch.body, {"op": "add", "path": "/metadata/annotations", "value": annotations}]
        )


def _plain(value: object) -> str:
    return "" if value is ABSENT else canonical(masked(value))
