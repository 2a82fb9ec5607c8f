"""Turns a revision into the planner's input: its CRDs, its objects, its hooks and, if need be, its Namespace."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from .._cluster.answers import ApiError
from .._cluster.resources import CRDS, NAMESPACES
from .._core.errors import KubeplanError
from .._core.objects import CRD, NAMESPACE, namespace_ref
from .._core.paths import printable
from .._core.values import Json, dig
from .._manifests.documents import Document, Origin, Traits
from .._plan.context import Context
from .._plan.crds import brought_by
from .._sources.sops import refusal
from .._sources.source import Input
from .contents import Contents, identity_of, release_of
from .hooks import HookRuns, after_programs
from .request import Request
from .revisions import NextRevision, Operation


@dataclass
class ReleaseInput:
    context: Context
    request: Request
    next_revision: NextRevision
    # The revisions in effect, oldest first.
    stored: Sequence[Contents]
    _warnings: list[str] = field(default_factory=list)

    def read(self, has_records: bool) -> Input:
        next_revision, renderer = self.next_revision, self.request.renderer
        if not next_revision.contents:
            return Input()
        hooks = list(self._hook_runs.documents(self._events))
        before = [hook for hook in hooks if hook.traits.hook and hook.traits.hook.event.startswith("pre-")]
        ordered = list(after_programs([*before, *self.members, *hooks[len(before) :]]))
        # A CRD that the templates make too is theirs.
        templated = set(map(identity_of, self.members))
        crds = [
            brought_by(crd, str(self.request)) for crd in self._unclaimed_crds() if identity_of(crd) not in templated
        ]
        documents = [*crds, *sorted(ordered, key=lambda document: document.traits.hook is not None)]
        documents = documents if has_records else self._with_namespace(documents)
        errors = filter(None, map(refusal, documents if next_revision.again else ()))
        warnings = (*self._warnings, *(renderer.values.warnings if renderer else ()))
        return Input(tuple(documents), tuple(errors), warnings, renderer.values.blank if renderer else ())

    @cached_property
    def members(self) -> list[Document]:
        operation, contents = self.next_revision.operation, self.next_revision.contents
        if not contents or operation is Operation.UNINSTALL:
            return []
        members = contents.members(self.next_revision.again)
        if operation is not Operation.KEEP:
            return members
        # What has no name of its own cannot be found again, and was made when this revision was.
        named = (document for document in members if not _has_only_generate_name(document.body))
        return [each._replace(traits=each.traits._replace(done_once=_expires(each.body))) for each in named]

    @property
    def skipped_hooks(self) -> list[Json]:
        return self._hook_runs.skipped(self._events) if self.next_revision.contents else []

    @property
    def _events(self) -> tuple[str, ...]:
        return self.next_revision.operation.events if self.request.runs_hooks else ()

    @property
    def _hook_runs(self) -> HookRuns:
        contents, again = self.next_revision.contents or Contents({}), self.next_revision.again
        return HookRuns(contents, again, self.stored, self.members, self.request.take_ownership)

    def _unclaimed_crds(self) -> Sequence[Document]:
        """A CRD that another release has among its templates is left to it, or the two would undo each other."""
        crds, request, owners = self.next_revision.crds, self.request, {}
        # If they cannot be listed, the planner says what that means for each.
        with suppress(ApiError):
            labels = "app.kubernetes.io/managed-by=Helm"
            for live in self.context.cluster.list(CRDS, labels=labels, metadata_only=True) if crds else ():
                if release_of(live)[1] and release_of(live) != (request.namespace, request.name):
                    owners[CRD[1], live["metadata"]["name"]] = "{}/{}".format(*release_of(live))
        for identity in (identity for identity in map(identity_of, crds) if identity in owners):
            left = f"{' '.join(identity)} is left to the release {owners[identity]}."
            self._warnings.append(printable(f"{left} Set skip_crds: true to leave out the chart's crds/."))
        return [crd for crd in crds if identity_of(crd) not in owners]

    def _with_namespace(self, documents: list[Document]) -> list[Document]:
        """The record needs its Namespace, even if no object does."""
        context, name, first = self.context, self.request.namespace, Traits(prerequisite=True)
        exists = True
        try:
            exists = context.is_pending(namespace_ref(name)) or bool(context.cluster.get(NAMESPACES, "", name))
        except ApiError as error:
            # An account that is confined to a namespace may not read it.
            if not error.is_not_permitted:
                raise
        if exists:
            return documents
        own = [d for d in documents if identity_of(d) == (NAMESPACE[1], name) and not d.traits.hook]
        if own:
            return [d._replace(traits=first) if d is own[0] else d for d in documents]
        if not self.request.create_namespace:
            raise KubeplanError(f"The Namespace {name} does not exist. Create it, or set create_namespace: true.")
        body = {"apiVersion": "v1", "kind": NAMESPACE[1], "metadata": {"name": name, "labels": {"name": name}}}
        return [Document(body, Origin("create_namespace"), first), *documents]


def _has_only_generate_name(body: Json) -> bool:
    return bool(dig(body, "metadata", "generateName")) and not dig(body, "metadata", "name")


def _expires(body: Json) -> bool:
    return dig(body, "spec", "ttlSecondsAfterFinished") is not None
