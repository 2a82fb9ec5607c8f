"""A release as the pipeline takes it: an input with its members, a record, and the module's return values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from .._cluster.answers import ApiError
from .._cluster.resources import CRDS, NAMESPACES, resources_of_crd
from .._core.errors import KubeplanError, combine
from .._core.objects import CRD, NAMESPACE, namespace_ref, ref_of
from .._core.paths import printable
from .._core.sensitive import masked
from .._core.values import Json, dig
from .._manifests.documents import Document, Origin, Traits
from .._model.manifest import Manifest
from .._model.outcome import Applied
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Step, Verified
from .._pipeline.job import Planned
from .._plan.context import Context
from .._plan.crds import brought_by
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .._sources.sops import refusal
from .._sources.source import Input
from .contents import Contents, release_of
from .history import SECRETS, History, check_size, record_name, status_row
from .members import Members
from .recording import Recorder
from .relay import ClusterView
from .rendering import PostRendererError
from .request import Request
from .revisions import (
    NextRevision,
    Operation,
    refuse_foreign_operation,
    revision_of,
    to_chart,
    to_revision,
    to_uninstall,
)
from .tracing import TracedSecrets


class ReleaseJob:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._next_revision = NextRevision(Operation.KEEP)
        self._recorder: Recorder | None = None
        # What `result` has returned.
        self.returned: Json = {}

    def plan(self, context: Context) -> Planned:
        request = self._request
        self._masker = TracedSecrets(context.secrets, request)
        try:
            history = History.read(context.cluster, request.namespace, request.name)
        except ApiError as error:
            return Planned(self, context, self._unreadable(context, error))
        next_revision = self._next_revision = self._decide(context, history)
        fresh = next_revision.contents
        stored = [fresh if fresh and fresh.release is r.release else Contents(r.release) for r in history.in_effect]
        self._masker.study_all(stored, fresh, is_rendered=bool(next_revision.again))
        if fresh and next_revision.makes_revision and not next_revision.resumes:
            check_size(fresh.release)

        members = Members(request.namespace, request.name, stored, next_revision.operation is Operation.UNINSTALL)
        self._warnings: list[str] = []
        plan, context = make_plan(replace(context, membership=members), self._input(context, history, stored))
        if ownership_conflicts := [] if request.take_ownership else list(members.ownership_conflicts(context, plan)):
            raise combine(ownership_conflicts, NOTHING_WRITTEN)
        self._recorder = Recorder(context, request, history, next_revision)
        revision = revision_of(next_revision, history, request.purge, self._masker.has_secrets)
        return Planned(self, context, replace(plan, revision=revision), self._recorder)

    def result(self, context: Context, _applied: Applied, _duration: int | None) -> Json:
        request, next_revision, notes = self._request, self._next_revision, ""
        status: Json | None = None
        history = self._recorder.history if self._recorder else History(())
        last = history.last.release if history.last else None
        planned = (
            next_revision.contents.release
            if next_revision.contents and next_revision.operation is not Operation.UNINSTALL
            else None
        )
        if context.options.check_mode:
            current = last if history.in_effect else None
            status = {"values": {"current": self._values(current), "declared": self._values(planned)}}
        elif last:
            status = {**status_row(last), "values": self._values(last)}
            if (
                next_revision.makes_revision
                and planned
                and (last["version"], status["status"]) == (planned["version"], "deployed")
            ):
                notes = last["info"].get("notes") or ""
        self.returned = {
            "status": status,
            "stdout": notes if request.reveal_secrets else self._masker.scrub(notes),
            "stderr": self._masker.scrub("\n".join(request.renderer.warnings if request.renderer else ())),
        }
        return self.returned

    def _values(self, release: Json | None) -> Json:
        config = (release or {}).get("config") or {}
        if not release or self._request.reveal_secrets:
            return config
        return masked(self._masker.hidden_values(release, config))

    def _unreadable(self, context: Context, error: ApiError) -> Plan:
        request, options = self._request, context.options
        if not (error.is_not_permitted and options.check_mode and options.review.skips_unreadable):
            hint = " With unreadable: skip, a preview passes over it." if error.is_not_permitted else ""
            raise KubeplanError(f"The records of the release {request} cannot be read: {error}{hint}", **error.details)
        body = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": record_name(request.name, "v*")}}
        record = Manifest(SECRETS, ref_of(body)._replace(namespace=request.namespace), body)
        step = Step(record, Action.UNKNOWN, Verified.NONE, note=f"this account may not read the release {request}")
        return Plan(context.cluster.settings.server, (Phase(Purpose.WAVE, "", (step,)),))

    def _decide(self, context: Context, history: History) -> NextRevision:
        request = self._request
        refuse_foreign_operation(history, uninstalling=not (request.renderer or request.revision))
        if request.revision:
            return to_revision(history, request.revision)
        if not request.renderer:
            return to_uninstall(history)
        try:
            return to_chart(history, request.renderer, lambda crds: self._view(context, crds))
        except PostRendererError as error:
            self._masker.study(Contents(error.release))
            raise

    def _view(self, context: Context, crds: Sequence[Document]) -> ClusterView:
        coming = [kind for document in crds for kind in resources_of_crd(document.body)]
        return ClusterView(context.cluster, [*context.cluster.discovery.resources(), *coming])

    def _input(self, context: Context, history: History, stored: list[Contents]) -> Input:
        request, next_revision = self._request, self._next_revision
        if not next_revision.contents:
            return Input()
        members = (
            []
            if next_revision.operation is Operation.UNINSTALL
            else next_revision.contents.members(next_revision.again)
        )
        hooks = next_revision.contents.hook_runs(
            next_revision.operation.events if request.runs_hooks else (), next_revision.again
        )
        # A CRD that the templates make too is theirs.
        templated = set(map(_identity, members))
        crds = [
            brought_by(crd, str(request)) for crd in self._unclaimed_crds(context) if _identity(crd) not in templated
        ]
        documents = [*crds, *members, *hooks]
        if not history.records:
            documents = self._with_namespace(context, documents)
        errors = filter(None, map(refusal, documents if next_revision.again else ()))
        return Input(
            tuple(documents),
            tuple(errors),
            (*self._warnings, *(request.renderer.values.warnings if request.renderer else ())),
        )

    def _unclaimed_crds(self, context: Context) -> Sequence[Document]:
        """A CRD that another release has among its templates is left to it, or the two would undo each other."""
        crds, request, owners = self._next_revision.crds, self._request, {}
        # If they cannot be listed, the planner says what that means for each.
        with suppress(ApiError):
            labels = "app.kubernetes.io/managed-by=Helm"
            for live in context.cluster.list(CRDS, labels=labels, metadata_only=True) if crds else ():
                if release_of(live)[1] and release_of(live) != (request.namespace, request.name):
                    owners[CRD[1], live["metadata"]["name"]] = "{}/{}".format(*release_of(live))
        for identity in (identity for identity in map(_identity, crds) if identity in owners):
            left = f"{' '.join(identity)} is left to the release {owners[identity]}."
            self._warnings.append(printable(f"{left} Set skip_crds: true to leave out the chart's crds/."))
        return [crd for crd in crds if _identity(crd) not in owners]

    def _with_namespace(self, context: Context, documents: list[Document]) -> list[Document]:
        """The record needs its Namespace, even if no object does."""
        name, first = self._request.namespace, Traits(prerequisite=True)
        exists = True
        try:
            exists = context.is_pending(namespace_ref(name)) or bool(context.cluster.get(NAMESPACES, "", name))
        except ApiError as error:
            # An account that is confined to a namespace may not read it.
            if not error.is_not_permitted:
                raise
        if exists:
            return documents
        own = [d for d in documents if _identity(d) == (NAMESPACE[1], name) and not d.traits.hook]
        if own:
            return [d._replace(traits=first) if d is own[0] else d for d in documents]
        if not self._request.create_namespace:
            raise KubeplanError(f"The Namespace {name} does not exist. Create it, or set create_namespace: true.")
        body = {"apiVersion": "v1", "kind": NAMESPACE[1], "metadata": {"name": name, "labels": {"name": name}}}
        return [Document(body, Origin("create_namespace"), first), *documents]


def _identity(document: Document) -> tuple[str, str]:
    return str(document.body.get("kind")), str(dig(document.body, "metadata", "name"))
