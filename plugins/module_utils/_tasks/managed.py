"""k8s_managed: plan, apply unless in check mode, and report."""

from __future__ import annotations

import os
import time
from dataclasses import replace

from .._apply.applier import apply_plan
from .._apply.writer import PlanChangedError, UncheckedRefusalError
from .._cluster.client import connect
from .._core.errors import KubeplanError, combine
from .._core.objects import CRD
from .._core.sensitive import Secrets
from .._core.values import Json
from .._manifests.documents import Document, Origin, SourceText, inline_documents, read_documents
from .._manifests.files import find_files, not_found, read_file
from .._manifests.reader import decode
from .._model.options import Options
from .._plan.context import Context
from .._plan.memory import RunMemory
from .._plan.model import Plan
from .._plan.planner import NOTHING_WRITTEN, make_plan
from .._report.hiding import with_values_hidden
from .._report.peer_wording import with_peer_wording
from .._report.plan_data import plan_data
from .._report.results import Presentation, Results, error_data
from .._report.text import plan_text, step_lines
from .managed_options import has_input, managed_options, paths_of
from .remembering import remember
from .run import Run

_MOST_NAMED = 20
_MOST_WARNINGS = 50


def manage(params: Json, run: Run, options: Options | None = None) -> Json:
    options = options or managed_options(params, run.check_mode)
    presentation = Presentation(
        diff=run.diff,
        diff_as_objects=params["diff_format"] == "objects",
        reveal_secrets=params["reveal_secrets"],
        hidden_fields=paths_of(params, "hidden_fields"),
        return_objects=params["return_objects"],
    )
    secrets = Secrets(paths_of(params, "sensitive_fields"), run.memory_key)
    errors = list(run.source_errors)
    documents = _documents(params, run, options, errors)
    if errors and not documents:
        raise combine(errors, NOTHING_WRITTEN)
    with connect(params, run.environ) as cluster:
        memory = RunMemory(cluster.settings.server, run.recall(cluster.settings) if run.recall else run.memory)
        cluster.discovery.declared_crds = {ref.name for ref in memory.declared_refs(CRD)}
        context = Context(cluster, options, secrets, memory, run.whole_run_previewed)
        try:
            result = _plan_and_apply(context, documents, errors, presentation, run)
        except KubeplanError as error:
            result = {"changed": False, "failed": True, **error_data(error, secrets)}
        # Only a playbook written for kubernetes.core sets these.
        if params["apply"] is not None or params["merge_type"] or presentation.diff_as_objects:
            result = with_peer_wording(result)
        run.new_memory += memory.new_lines
        warnings = list(dict.fromkeys(cluster.warnings() + context.warnings))
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"... and {len(warnings) - _MOST_WARNINGS} more warnings."]
    return {**result, "warnings": list(map(secrets.scrub, warnings))} if warnings else result


def _documents(params: Json, run: Run, options: Options, errors: list[KubeplanError]) -> list[Document]:
    if not has_input(params):
        return [Document({}, Origin())] if options.kind and not options.delete_all else []
    definition = params["resource_definition"]
    if definition == {} and options.kind:
        return [Document({}, Origin())]
    sources = list(run.sources)
    # What the controller left in `src` is on the host where the task runs.
    for src in params["src"] or ():
        try:
            files = find_files(src, [os.getcwd()])
            if not files:
                raise not_found(src, [os.getcwd()])
            sources += [SourceText(file, decode(file, read_file(file))) for file in files]
        except KubeplanError as error:
            errors.append(error)
    return inline_documents(definition, errors) + read_documents(sources, errors)


def _plan_and_apply(
    context: Context, documents: list[Document], errors: list[KubeplanError], presentation: Presentation, run: Run
) -> Json:
    options, secrets = context.options, context.secrets
    plan, bundle = make_plan(context, documents, errors)
    plan_id = plan.compute_id()

    def text() -> str:
        return plan_text(with_values_hidden(plan, presentation.hidden_fields).steps, plan.summary(), run.verbosity > 0)

    failures: list[KubeplanError] = []
    duration = None
    unapproved = options.expect_plan is not None and plan.changed and plan_id not in options.expect_plan
    if unapproved:
        heading = f"The plan is now {plan_id}, which expect_plan does not list. {NOTHING_WRITTEN} Review it again:"
        failures = [KubeplanError(f"{heading}\n{text()}")]
    elif not options.check_mode:
        started = time.monotonic()
        failures = apply_plan(context, plan, bundle, lambda line: run.progress(secrets.scrub(line)))
        if any(isinstance(failure, UncheckedRefusalError) for failure in failures):
            # Starts again with the dry run, which tells a faulty input from a server that only lags behind.
            checking = replace(context, options=replace(options, fast_path=False))
            return _plan_and_apply(checking, documents, errors, presentation, run)
        duration = int(time.monotonic() - started) if options.wait else None
    if not unapproved:
        remember(context, plan, bundle)
    context.warnings += [warning for step in plan.steps for warning in step.warnings]

    result = Results(options, presentation, secrets, duration).build(plan)
    done = any(step.changed and (step.outcome == "done" or step.partly_done) for step in plan.steps)
    result["changed"] = done or (options.check_mode and plan.changed and not unapproved)
    result["plan"] = plan_data(with_values_hidden(plan, presentation.hidden_fields), plan_id)
    if run.diff and not presentation.diff_as_objects:
        result["diff"] = {"prepared": text()} if plan.changed else {}
    if failures:
        failure = failures[0] if unapproved else _midway_failure(plan, failures)
        return {**result, **error_data(failure, secrets), "failed": True}
    context.warnings += [str(entry.error) for entry in plan.skipped if entry.error]
    context.warnings += [str(step.error) for step in plan.steps if step.error]
    return {**result, "ansible_stats": {"data": {"kubeplan_plans": [plan_id]}, "per_host": False, "aggregate": True}}


def _midway_failure(plan: Plan, failures: list[KubeplanError]) -> KubeplanError:
    lines = [line for f in failures if isinstance(f, PlanChangedError) for line in step_lines(f.fresh)]
    not_done = [str(step.ref) for step in plan.steps if step.changed and step.outcome != "done"]
    if not_done:
        done = [str(step.ref) for step in plan.steps if step.changed and step.outcome == "done"]
        deleted = [str(step.ref) for step in plan.steps if step.partly_done and step.outcome != "done"]
        for label, names in (("Done", done), ("Deleted but not recreated", deleted), ("Not done", not_done)):
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            lines += [f"{label}: {', '.join(names[:_MOST_NAMED])}{more}."] if names else []
        lines.append("Once the cause is dealt with, running again finishes the job.")
    return combine(failures, "\n".join(lines))
