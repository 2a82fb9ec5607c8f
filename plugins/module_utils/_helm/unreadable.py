"""Previews a release for an account that may not read its records, as one with the `view` role may not."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import KubeplanError
from .._core.objects import ref_of
from .._core.values import Json
from .._manifests.documents import Document
from .._model.manifest import Manifest
from .._model.plan import Phase, Plan, Purpose
from .._model.step import Action, Step, Verified
from .._plan.context import Context
from .._plan.planner import make_plan
from .._sources.source import Input
from .contents import Contents, identity_of
from .history import OWN_KEY, SECRETS, record_name
from .relay import ClusterView, view_of
from .release_input import ReleaseInput
from .rendering import Occasion, Renderer
from .request import Request
from .revisions import NextRevision, Operation, crds_in
from .tracing import TracedSecrets


def plan_without_records(context: Context, request: Request, masker: TracedSecrets) -> tuple[Plan, Context]:
    """The objects are compared with a fresh render. What the chart has dropped, and its hooks, cannot be known."""
    body = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": record_name(request.name, "v*")}}
    record = Manifest(SECRETS, ref_of(body)._replace(namespace=request.namespace), body)
    step = Step(record, Action.UNKNOWN, Verified.NONE, note=f"this account may not read the release {request}")
    unknown = Phase(Purpose.WAVE, "", (step,))
    plan = Plan(context.cluster.settings.server, (unknown,))
    if not request.renderer or request.renderer.how.reuses_values:
        return plan, context
    crds = crds_in(request.renderer, request.renderer.enabled_crd_files(None))
    view = view_of(context.cluster, crds, request.renderer.kube_version)
    view.hides_refusals = True
    try:
        first, second = _renders(request, request.renderer, view)
    except KubeplanError as error:
        if not view.was_refused:
            raise
        return replace(plan, warnings=(f"The objects of the release {request} were not compared. {error}",)), context
    masker.study_all([], first, is_rendered=True)
    given = ReleaseInput(context, request, NextRevision(Operation.KEEP, first, second, crds), []).read(False)
    plan, context = _plan_what_is_known(context, given, {identity_of(document) for document in second.objects})
    doubt = f"The chart of {request} looks up what this account may not read, so a run may render it otherwise."
    warnings = (*plan.warnings, *[doubt] * view.was_refused)
    return replace(plan, phases=(unknown, *plan.phases), warnings=warnings), context


def _renders(request: Request, renderer: Renderer, view: ClusterView) -> tuple[Contents, Contents]:
    """An install and an upgrade, which differ in all that depends on the release's history, or on chance."""
    renderer.occasion = Occasion(view, None, 1)
    first = Contents({**renderer.render(view, None), OWN_KEY: {}})
    renderer.let_the_clock_move()
    previous: Json = {"name": request.name, "namespace": request.namespace, "version": 1}
    try:
        return first, Contents(renderer.render(view, previous))
    except KubeplanError:
        # Many charts refuse an upgrade when they cannot find the password that they have generated.
        return first, Contents(renderer.render(view, None, install_as=2))


def _plan_what_is_known(context: Context, given: Input, in_both: set[tuple[str, str]]) -> tuple[Plan, Context]:
    def is_known(document: Document) -> bool:
        traits = document.traits
        return traits.prerequisite or (identity_of(document) in in_both and all(len(p) > 1 for p in traits.unknown))

    documents = list(filter(is_known, given.documents))
    varying = [path for each in documents if each.body.get("kind") != "Secret" for path in each.traits.unknown]
    ownership = context.options.ownership
    ignoring = replace(ownership, ignore_fields=(*ownership.ignore_fields, *varying))
    context = replace(context, options=replace(context.options, ownership=ignoring))
    return make_plan(context, given._replace(documents=tuple(documents)))
