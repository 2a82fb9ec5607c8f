"""A bundle: the input as a set. Its parent is a superset of its members at every moment, so a crash loses none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from .._apply.lock import Lock, LockObject, holder_of
from .._cluster.answers import ApiError
from .._cluster.writes import Writes
from .._core.errors import KubeplanError, listed
from .._core.objects import Ref, namespace_ref, ref_of
from .._core.values import Json, dig
from .._model.manifest import Manifest
from .._model.options import DesiredState
from .._model.outcome import Applied
from .._model.plan import Plan
from .._model.provenance import Provenance
from .._ownership.marks import bundle_of
from .._ownership.owners import is_ours
from .._plan.context import Context
from .._plan.create import plan_create
from .contexts import DEFAULT, of_other_contexts
from .members import find_members
from .parent import (
    CONFIG_MAPS,
    FAILED,
    Scope,
    annotations_for,
    applyset_id,
    has_failed,
    is_parent,
    parent_body,
    parent_ref,
    tells_named_namespaces,
)


class Bundle:
    """Good for one plan."""

    def __init__(self, context: Context, name: str) -> None:
        self._context = context
        self._name = name
        self._parents: dict[Ref, Json | None] = {}
        self._from_context: set[Ref] = set()
        # The parents that hold members: first the one that new members join, then perhaps the one in `default`.
        self._refs: list[Ref] = []
        # For each parent that was searched, its members and what could not be searched.
        self._found: dict[Ref, tuple[set[Ref], Scope]] = {}
        self._closing: Json | None = {}
        self._provenance = Provenance()
        self.warnings: list[str] = []

    def open(self, context: Context, manifests: Sequence[Manifest]) -> Context:
        options = context.options
        self._from_context = {manifest.ref for manifest in manifests if manifest.namespace_from_context}
        own = parent_ref(self._name, options.input.namespace or context.cluster.settings.namespace)
        shared = parent_ref(self._name, options.input.namespace or DEFAULT)
        self._refs = [own]
        if own != shared:
            # An input that takes nothing from the context is the same from any context, and so is its bundle.
            if not (self._from_context or self._read(own, needed=False)):
                self._refs = [shared]
            elif self._read(shared, needed=False):
                self._refs.append(shared)
        if any(manifest.ref == self._refs[0] for manifest in manifests):
            raise KubeplanError(f"{self._refs[0]} records the bundle, so it cannot be in the input. Rename the bundle.")
        # An error is raised later, when it is known whether the parent's Namespace is only planned.
        with suppress(KubeplanError):
            self._read(self._refs[0])
        ownership = replace(options.ownership, bundle_ids=tuple(map(applyset_id, self._refs)))
        self._context = replace(context, options=replace(options, ownership=ownership))
        needed = [namespace_ref(self._refs[0].namespace)] if options.state is DesiredState.PRESENT else []
        return self._context.knowing(in_use=frozenset(needed), records=frozenset(self._refs))

    @property
    def parent(self) -> Ref:
        """The one that new members join."""
        return self._refs[0]

    def is_member(self, live: Json) -> bool:
        return bundle_of(live, self._context.options) in self._context.options.ownership.bundle_ids

    def is_ours(self, live: Json) -> bool:
        # A release that has taken an object over leaves our marks on it.
        in_release = dig(live, "metadata", "annotations", "meta.helm.sh/release-name")
        return is_ours(live, self._context.options.ownership.field_manager) and not in_release

    def departed(self, context: Context, declared: set[Ref]) -> list[Manifest]:
        self._context, options = context, context.options
        if options.deletion.prune and options.state is DesiredState.PRESENT and not declared:
            raise KubeplanError(
                f"The input is empty, so prune would delete all of the bundle {self._name}. "
                "If that is meant, use state: absent with bundle alone."
            )
        if not (options.deletion.prune or options.lets_go):
            return []
        departed = []
        for ref in self._refs:
            scope = self._recorded(ref).union(Scope.of([*declared, ref])._replace(kinds=Scope.of(declared).kinds))
            members, unsearched, warnings = find_members(context, applyset_id(ref), scope)
            self.warnings += warnings
            self._found[ref] = set(members), unsearched
            if options.deletion.prune:
                spared = self._of_other_contexts(ref, set(members), declared)
                departed += [member for at, member in members.items() if at not in declared and at not in spared]
        shared = self._shared_with_other_contexts([member.ref for member in departed])
        return [member for member in departed if member.ref not in shared]

    def verify(self, context: Context, plan: Plan) -> None:
        """Has the server check that a new parent can be made."""
        ref = self._refs[0]
        if (
            self._read(ref)
            or context.options.state is not DesiredState.PRESENT
            or context.is_pending(namespace_ref(ref.namespace))
        ):
            return
        try:
            # An ApiError says that another run has just created it.
            with suppress(ApiError):
                plan_create(context, Manifest(CONFIG_MAPS, ref, parent_body(ref, self._needed(plan))))
        except KubeplanError as error:
            raise KubeplanError(f"The bundle cannot be recorded: {error}", **error.details) from None

    def expected(self, plan: Plan) -> Mapping[Ref, Json | None]:
        lasting = {ref: self._lasting(ref, plan, _going(plan)) for ref in self._refs}
        return {ref: parent_body(ref, scope) if scope.kinds else None for ref, scope in lasting.items()}

    def lock_object(self, plan: Plan) -> LockObject | None:
        ref, options = self._refs[0], self._context.options
        parent = self._read(ref)
        recorded = Scope.recorded_in(parent)
        if not (parent or options.state is DesiredState.PRESENT or len(self._refs) > 1):
            return None
        needed = self._needed(plan)
        stale = parent and not self._lasting(ref, plan, set()).kinds
        if plan.writes or holder_of(parent) or has_failed(parent) or stale or not recorded.covers(needed):
            return LockObject(f"the bundle {self._name}", CONFIG_MAPS, parent_body(ref, needed), parent)
        return None

    def stands(self, lock: Lock) -> bool:
        return lock.undisturbed

    def begin(self, lock: Lock, _writes: Writes, plan: Plan, provenance: Provenance) -> None:
        self._provenance = provenance
        recorded = Scope.recorded_in(lock.obj)
        if (widened := self._joined(recorded, self._needed(plan))) != recorded:
            lock.annotate(annotations_for(self._refs[0], widened))

    def finish(self, _lock: Lock, writes: Writes, applied: Applied, undone: Applied | None) -> None:
        own, *others = self._refs
        origin = self._provenance.annotations() if applied.changed else {}
        if applied.errors or any(outcome.error for outcome in applied.outcomes.values()):
            is_as_it_was = self._read(own) and (not applied.changed or (undone is not None and not undone.errors))
            self._closing = {} if is_as_it_was else {**origin, FAILED: "true"}
            return
        # A stack leaves the removals undone if another of its units has failed.
        gone = _going(applied.plan) - {
            step.ref for step, outcome in applied.outcomes.items() if not outcome.took_effect
        }
        lasting = self._lasting(own, applied.plan, gone)
        self._closing = {**annotations_for(own, lasting), **origin, FAILED: None} if lasting.kinds else None
        for ref in others:
            if ref in self._found and not (
                self._lasting(ref, applied.plan, gone).kinds or holder_of(self._parents[ref])
            ):
                version = dig(self._parents[ref], "metadata", "resourceVersion")
                # A record that says too much harms nothing.
                with suppress(ApiError):
                    writes.delete(CONFIG_MAPS, ref, {"preconditions": {"resourceVersion": version}})

    def unlock(self, lock: Lock) -> None:
        lock.release(self._closing)

    def _needed(self, plan: Plan, ref: Ref | None = None) -> Scope:
        """What the input needs a parent to say."""
        options, bundle_id = self._context.options, applyset_id(ref or self._refs[0])
        if options.state is not DesiredState.PRESENT:
            return Scope()
        ids = options.ownership.bundle_ids
        steps = [step for step in plan.steps if not (step.removes or step.incidental) and step.ref.name]
        labels = [bundle_of(step.live or {}, options) for step in steps]
        own = [step for step, label in zip(steps, labels) if (label if label in ids else ids[0]) == bundle_id]
        return self._joined(
            Scope.of((step.ref for step in own), (step.ref.namespace for step in own if step.ref.namespace))
        )

    def _joined(self, *scopes: Scope) -> Scope:
        """The namespace that an object takes from the context is not a named one, though others name it."""
        scope = reduce(Scope.union, scopes)
        return scope._replace(named=scope.named - {ref.namespace for ref in self._from_context})

    def _lasting(self, ref: Ref, plan: Plan, gone: set[Ref]) -> Scope:
        """What a parent must still say once these are gone."""
        recorded = self._recorded(ref)
        if ref not in self._found:
            return self._joined(recorded, self._needed(plan, ref))
        members, unsearched = self._found[ref]
        return self._joined(Scope.of(members - gone, recorded.named), unsearched, self._needed(plan, ref))

    def _recorded(self, ref: Ref) -> Scope:
        return Scope.recorded_in(self._read(ref))

    def _of_other_contexts(self, ref: Ref, members: set[Ref], declared: set[Ref]) -> set[Ref]:
        context, parent = self._context, self._read(ref)
        if context.options.input.namespace or ref.namespace != DEFAULT:
            return set()
        here = context.cluster.settings.namespace
        spared = of_other_contexts(members, declared, self._from_context, self._recorded(ref).named, here)
        # With a parent of today's, what is in `default` is simply that context's own bundle.
        if spared and not (tells_named_namespaces(parent) and any(at.namespace == DEFAULT for at in spared)):
            self.warnings.append(
                f"{listed(sorted(spared))}: in the bundle {self._name} that is recorded in default, and not in the "
                "input, but kept, since a run from a context with another namespace may declare that. "
                "If none does, delete it by name with state: absent."
            )
        return spared

    def _shared_with_other_contexts(self, departed: list[Ref]) -> set[Ref]:
        """What takes no namespace from the context is one object for all contexts, and has the last run's label."""
        context, own = self._context, self._refs[0]
        outside = [ref for ref in departed if ref.namespace != context.cluster.settings.namespace]
        if context.options.input.namespace or not outside:
            return set()
        try:
            namesakes = list(context.cluster.list(CONFIG_MAPS, fields=f"metadata.name={own.name}"))
        except ApiError:
            shared = outside if own.namespace != DEFAULT else []
        else:
            others = [p for p in namesakes if ref_of(p) not in self._refs and is_parent(p, ref_of(p))]
            scopes = list(map(Scope.recorded_in, others))
            shared = [ref for ref in outside if any(scope.covers(Scope.of([ref])) for scope in scopes)]
        if shared:
            self.warnings.append(
                f"{listed(shared)}: not in the input, but kept, since the bundle {self._name} of another namespace may "
                "declare that too. If none does, delete it by name with state: absent."
            )
        return set(shared)

    def _read(self, ref: Ref, needed: bool = True) -> Json | None:
        """A parent that is not `needed` may be out of the account's reach, or some other ConfigMap."""
        context = self._context
        if ref in self._parents:
            return self._parents[ref]
        try:
            parent = context.cluster.get(CONFIG_MAPS, ref.namespace, ref.name)
        except ApiError as error:
            excused = not needed or (context.options.check_mode and context.options.review.skips_unreadable)
            if not (context.is_pending(namespace_ref(ref.namespace)) or (error.is_not_permitted and excused)):
                raise KubeplanError(
                    f"{ref}, which records the bundle, cannot be read: {error}", **error.details
                ) from None
            if needed and error.is_not_permitted and excused:
                self.warnings.append(f"{ref} may not be read, so the preview may miss what would be pruned.")
            parent = None
        if parent and not is_parent(parent, ref):
            if not needed:
                return None
            raise KubeplanError(f"{ref} exists and is not the record of this bundle. Choose another bundle name.")
        self._parents[ref] = parent
        return parent


def _going(plan: Plan) -> set[Ref]:
    """A step has no live object if a selector has passed over that."""
    return {step.ref for step in plan.steps if step.removes and step.live}
