"""k8s_managed: manifests, and perhaps a bundle, through the pipeline."""

from __future__ import annotations

from dataclasses import replace

from .._bundle.bundle import Bundle
from .._core.errors import combine
from .._core.values import Json
from .._model.options import Options
from .._model.outcome import Applied
from .._pipeline.job import Planned
from .._pipeline.options import paths_of
from .._pipeline.pipeline import run_pipeline
from .._pipeline.run import Run
from .._plan.context import Context
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .._report.results import Presentation, Results
from .._sources.source import Input
from .compat import CompatResults, adapt_options, adapt_result
from .managed_options import has_input, managed_options
from .manifest_input import read_input


def manage(params: Json, run: Run, options: Options | None = None) -> Json:
    params = adapt_options(params)
    options = options or managed_options(params, run)
    if params["compat"] and _deletes_only_a_kind(params):
        warning = "Nothing was deleted, because only kind is given. Add name, label_selectors or delete_all."
        return {"changed": False, "method": "delete", "result": {}, "warnings": [warning]}
    return adapt_result(params, run_pipeline(params, run, options, manifest_job(params, run, options)))


def _deletes_only_a_kind(params: Json) -> bool:
    picks = has_input(params) or params["delete_all"] or params["label_selectors"] or params["bundle"]
    return params["state"] == "absent" and params["name"] is None and not picks


def manifest_job(params: Json, run: Run, options: Options) -> ManifestJob:
    presentation = Presentation(
        diff=run.diff,
        diff_as_objects=params["diff_format"] == "objects",
        reveal_secrets=bool(params["reveal_secrets"]),
        hidden_fields=paths_of(params, "hidden_fields"),
        return_objects=params["return_objects"],
    )
    given = read_input(params, run, options)
    if given.errors and not given.documents:
        raise combine(given.errors, NOTHING_WRITTEN)
    return ManifestJob(given, presentation, CompatResults if params["compat"] else Results)


class ManifestJob:
    def __init__(self, given: Input, presentation: Presentation, results: type[Results]) -> None:
        self._given = given
        self._presentation = presentation
        self._results = results

    def plan(self, context: Context) -> Planned:
        name = context.options.deletion.bundle
        bundle = Bundle(context, name) if name else None
        plan, context = make_plan(replace(context, membership=bundle), self._given)
        if bundle:
            bundle.verify(context, plan)
        return Planned(self, context, plan, bundle)

    def result(self, context: Context, applied: Applied, duration: int | None) -> Json:
        return self._results(context.options, self._presentation, context.secrets, applied, duration).build()
