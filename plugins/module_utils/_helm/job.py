"""A release as the pipeline takes it: an input with its members, a record, and the module's return values."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from .._cluster.answers import ApiError
from .._cluster.resources import resources_of_crd
from .._core.errors import KubeplanError, combine
from .._core.sensitive import masked
from .._core.values import Json
from .._manifests.documents import Document
from .._model.outcome import Applied
from .._pipeline.job import Planned
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .contents import Contents
from .history import History, check_size, status_row
from .kube_version import uses_of
from .leftovers import listed_in
from .members import Members
from .recording import Recorder, records_to_delete
from .relay import ClusterView, view_of
from .release_input import ReleaseInput
from .rendering import PostRendererError
from .request import Request
from .revisions import NextRevision, Operation, refuse_foreign_operation, to_chart, to_revision, to_uninstall
from .summary import revision_of
from .tracing import TracedSecrets
from .unreadable import plan_without_records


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
            return self._plan_unreadable(context, error)
        context = _with_helm_as_a_person(context, history)
        next_revision = self._decide(context, history)
        try:
            planned = self._plan(context, history, next_revision)
        except KubeplanError:
            if not (request.renderer and _has_outlived_an_api(context, next_revision)):
                raise
            planned = self._plan(context, history, self._decide(context, history, anew=True))
        return self._for_kube_version(context, history, planned)

    def _plan(self, context: Context, history: History, next_revision: NextRevision) -> Planned:
        request, fresh, self._next_revision = self._request, next_revision.contents, next_revision
        stored = [fresh if fresh and fresh.release is r.release else Contents(r.release) for r in history.in_effect]
        self._masker.study_all(stored, fresh, is_rendered=bool(next_revision.again))
        if fresh and next_revision.makes_revision and not next_revision.resumes:
            check_size(fresh.release)

        members = Members(request, stored, listed_in(history.leftovers))
        source = ReleaseInput(context, request, next_revision, stored)
        plan, context = make_plan(replace(context, membership=members), source.read(bool(history.records)))
        if ownership_conflicts := [] if request.take_ownership else list(members.ownership_conflicts(context, plan)):
            raise combine(ownership_conflicts, NOTHING_WRITTEN)
        surplus = records_to_delete(context, request, history, next_revision)
        self._recorder = Recorder(context, request, history, next_revision, members, surplus, source.skipped_hooks)
        revision = revision_of(request, next_revision, history, surplus, self._masker.has_secrets)
        return Planned(self, context, replace(plan, revision=revision), self._recorder)

    def _for_kube_version(self, context: Context, history: History, planned: Planned) -> Planned:
        """Only a request for an API tells when it goes. The chart then gets the chance to do without it."""
        version = self._request.renderer and self._request.renderer.kube_version
        if not (version and uses_of(removed := version.removed_apis(context.cluster.warnings()), planned.plan.steps)):
            return planned
        planned = self._plan(context, history, self._decide(context, history, removed=removed))
        if errors := uses_of(version.removed_apis(context.cluster.warnings()), planned.plan.steps):
            raise combine(errors)
        return planned

    def _plan_unreadable(self, context: Context, error: ApiError) -> Planned:
        request, options = self._request, context.options
        if not (error.is_not_permitted and options.check_mode and options.review.skips_unreadable):
            hint = " With unreadable: skip, a preview does without them." if error.is_not_permitted else ""
            raise KubeplanError(f"The records of the release {request} cannot be read: {error}{hint}", **error.details)
        try:
            plan, context = plan_without_records(context, request, self._masker)
        except PostRendererError as failure:
            self._masker.study(Contents(failure.release))
            raise
        return Planned(self, context, plan)

    def _decide(
        self, context: Context, history: History, anew: bool = False, removed: Collection[str] = ()
    ) -> NextRevision:
        request, renderer = self._request, self._request.renderer
        refuse_foreign_operation(history, request.uninstalls)
        if request.revision:
            return to_revision(history, request.revision)
        if not renderer:
            return to_uninstall(history)

        def view_with(crds: Sequence[Document]) -> ClusterView:
            return view_of(context.cluster, crds, renderer.kube_version, removed)

        try:
            return to_chart(history, renderer, view_with, anew)
        except PostRendererError as error:
            self._masker.study(Contents(error.release))
            raise

    def result(self, context: Context, _applied: Applied, _duration: int | None) -> Json:
        request, next_revision, notes = self._request, self._next_revision, ""
        status: Json | None = None
        history = self._recorder.history if self._recorder else History(())
        last = history.last.release if history.last else None
        planned = next_revision.contents.release if next_revision.contents and not request.uninstalls else None
        if context.options.check_mode:
            current = last if history.in_effect else None
            values = {"current": self._values(current), "declared": self._values(planned)}
            status = {"values": values, "release_values": values}
        elif last:
            values = self._values(last)
            status = {**status_row(last), "values": values, "release_values": values}
            is_ours = next_revision.makes_revision and planned and last["version"] == planned["version"]
            notes = last["info"].get("notes") or "" if is_ours and status["status"] == "deployed" else ""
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


def _with_helm_as_a_person(context: Context, history: History) -> Context:
    """Once we keep a release, a revision of helm's is someone's hot fix, and to undo that is to undo drift."""
    ownership = context.options.ownership
    if not (history.records and history.was_changed_by_helm(ownership.field_manager)):
        return context
    ownership = replace(ownership, hand_managers=(*ownership.hand_managers, "helm", "helm.exe"))
    return replace(context, options=replace(context.options, ownership=ownership))


def _has_outlived_an_api(context: Context, next_revision: NextRevision) -> bool:
    """Whether a stored manifest names an API that is no longer served. A fresh render may do without it."""
    if next_revision.again or not next_revision.contents:
        return False
    coming = [
        kind for crd in (*next_revision.crds, *next_revision.contents.objects) for kind in resources_of_crd(crd.body)
    ]
    served = {(each.api_version, each.kind) for each in (*context.cluster.discovery.resources(), *coming)}
    used = ((str(each.body.get("apiVersion")), str(each.body.get("kind"))) for each in next_revision.contents.objects)
    return not served.issuperset(used)
