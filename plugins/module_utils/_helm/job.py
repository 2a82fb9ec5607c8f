"""A release as the pipeline takes it: an input with its members, a record, and the module's return values."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from .._cluster.answers import ApiError
from .._cluster.resources import CRDS, NAMESPACES, resources_of_crd
from .._core.errors import KubeplanError, combine
from .._core.objects import CRD, NAMESPACE, Ref, namespace_ref, ref_of
from .._core.paths import printable
from .._core.sensitive import masked
from .._core.values import ABSENT, Json, dig
from .._manifests.documents import Document, Origin, Traits
from .._model.manifest import Manifest
from .._model.outcome import Applied
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Step, Verified
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .._sources.sops import refusal
from .._sources.source import Input
from .contents import Contents, release_of
from .course import Course, Operation, refuse_foreign_operation, revision_of, to_chart, to_revision, to_uninstall
from .history import SECRETS, History, blank_lock, check_size, record_name, status_row
from .masking import Masker
from .members import Members
from .recording import Recorder
from .relay import ClusterView
from .rendering import PostRendererError
from .request import Request


class ReleaseJob:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._course = Course(Operation.KEEP)
        self._recorder: Recorder | None = None
        self._looked_up: list[Json] = []
        # What `result` has returned.
        self.returned: Json = {}

    def plan(self, context: Context) -> tuple[Plan, Recorder | None]:
        request = self._request
        self._masker = Masker(context.secrets, request.sensitive_values, request.secret_texts)
        try:
            history = self._history(context)
        except ApiError as error:
            return self._unreadable(context, error), None
        course = self._course = self._decide(context, history)
        fresh = course.contents
        stored = [fresh if fresh and fresh.release is r.release else Contents(r.release) for r in history.in_effect]
        for contents in dict.fromkeys([*stored, *([fresh] if fresh else [])]):
            self._masker.study(contents, self._looked_up)
        if fresh and course.makes_revision and not course.resumes:
            self._masker.note_in(fresh.release)
            check_size(fresh.release)

        members = Members(request.namespace, request.name, stored, course.operation is Operation.UNINSTALL)
        context.membership = members
        plan = make_plan(context, self._input(context, history, stored))
        if strangers := [] if request.take_ownership else list(members.strangers(plan)):
            raise combine(strangers, NOTHING_WRITTEN)
        self._recorder = Recorder(context, request, history, course)
        revision = revision_of(course, history, request.purge, self._masker.has_secrets)
        return replace(plan, revision=revision), self._recorder

    def result(self, context: Context, _applied: Applied, _duration: int | None) -> Json:
        request, course, notes = self._request, self._course, ""
        status: Json | None = None
        history = self._recorder.history if self._recorder else History(())
        last = history.last.release if history.last else None
        planned = course.contents.release if course.contents and course.operation is not Operation.UNINSTALL else None
        if context.options.check_mode:
            current = last if history.in_effect else None
            status = {"values": {"current": self._values(current), "declared": self._values(planned)}}
        elif last:
            status = {**status_row(last), "values": self._values(last)}
            if (
                course.makes_revision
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

    def _history(self, context: Context) -> History:
        request = self._request
        history = History.read(context.cluster, request.namespace, request.name)
        if not context.whole_run_previewed:
            return history
        if context.memory.was_changed(ref_of(blank_lock(request.namespace, request.name))):
            context.warnings.append(
                f"An earlier task would change the release {request}, and this preview does not see that revision."
            )
        namespace = namespace_ref(request.namespace)
        if context.remembered(namespace) is None or context.is_pending(namespace):
            return History(())
        return History(tuple(record for record in history.records if context.remembered(record.ref) is not None))

    def _unreadable(self, context: Context, error: ApiError) -> Plan:
        request, options = self._request, context.options
        if not (error.is_not_permitted and options.check_mode and options.skips_unreadable):
            hint = " With unreadable: skip, a preview passes over it." if error.is_not_permitted else ""
            raise KubeplanError(f"The records of the release {request} cannot be read: {error}{hint}", **error.details)
        body = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": record_name(request.name, "v*")}}
        record = Manifest(SECRETS, ref_of(body)._replace(namespace=request.namespace), body)
        step = Step(record, Action.UNKNOWN, Verified.NONE, note=f"this account may not read the release {request}")
        return Plan(context.cluster.settings.server, (Phase(Purpose.WAVE, "", (step,)),))

    def _decide(self, context: Context, history: History) -> Course:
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
        @cache
        def planned(kind: tuple[str, str]) -> dict[Ref, Json | None]:
            remembered = {ref: context.remembered(ref) for ref in context.memory.planned_refs(kind)}
            return {ref: obj for ref, obj in remembered.items() if obj is not ABSENT}

        gone = {ref for ref, crd in planned(CRD).items() if crd is None}
        coming = [*filter(None, planned(CRD).values()), *(document.body for document in crds)]
        kinds = [kind for kind in context.cluster.discovery.resources() if kind.crd_ref not in gone]
        view = ClusterView(context.cluster.read, kinds + [k for crd in coming for k in resources_of_crd(crd)], planned)
        self._looked_up = view.secrets_read
        return view

    def _input(self, context: Context, history: History, stored: list[Contents]) -> Input:
        request, course = self._request, self._course
        if not course.contents:
            return Input()
        members = [] if course.operation is Operation.UNINSTALL else course.contents.members(course.again)
        hooks = course.contents.hook_runs(course.operation.events if request.runs_hooks else (), course.again)
        # A CRD that the templates make too is theirs.
        templated = set(map(_identity, members))
        crds = [crd for crd in self._unclaimed_crds(context) if _identity(crd) not in templated]
        documents = [*crds, *members, *hooks]
        if not history.records:
            documents = self._with_namespace(context, documents)
        # The live object can still hold an earlier revision's secret.
        earlier = {_identity(d): self._masker.short_secrets_in(d.body) for each in stored for d in each.objects}
        for index, document in enumerate(documents):
            sensitive = earlier.get(_identity(document), ()) + self._masker.short_secrets_in(document.body)
            documents[index] = document._replace(traits=document.traits._replace(sensitive=sensitive))
        errors = filter(None, map(refusal, documents if course.again else ()))
        return Input(tuple(documents), tuple(errors), request.renderer.values.warnings if request.renderer else ())

    def _unclaimed_crds(self, context: Context) -> Sequence[Document]:
        """A CRD that another release has among its templates is left to it, or the two would undo each other."""
        crds, request, owners = self._course.crds, self._request, {}
        # If they cannot be listed, the planner says what that means for each.
        with suppress(ApiError):
            labels = "app.kubernetes.io/managed-by=Helm"
            for live in context.cluster.list(CRDS, labels=labels, metadata_only=True) if crds else ():
                if release_of(live)[1] and release_of(live) != (request.namespace, request.name):
                    owners[CRD[1], live["metadata"]["name"]] = "{}/{}".format(*release_of(live))
        for identity in (identity for identity in map(_identity, crds) if identity in owners):
            left = f"{' '.join(identity)} is left to the release {owners[identity]}."
            context.warnings.append(printable(f"{left} Set skip_crds: true to leave out the chart's crds/."))
        return [crd for crd in crds if _identity(crd) not in owners]

    def _with_namespace(self, context: Context, documents: list[Document]) -> list[Document]:
        """The record needs its Namespace, even if no object does."""
        name, first = self._request.namespace, Traits(prerequisite=True)
        exists = context.remembered(namespace_ref(name))
        try:
            exists = context.cluster.get(NAMESPACES, "", name) if exists is ABSENT else exists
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
