"""helm_managed: a release through the pipeline."""

from __future__ import annotations

import base64
import shlex
from dataclasses import replace
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import Path
from .._core.values import Json
from .._helm.chart import unpack
from .._helm.fetching import get_chart, update_repositories, without_logins
from .._helm.job import ReleaseJob
from .._helm.kube_version import KubeVersion
from .._helm.program import Helm
from .._helm.rendering import Renderer, Rendering
from .._helm.request import Request
from .._helm.values import leaves, read_task_values, values_in
from .._model.options import DesiredState, InputOptions, Options, Validation
from .._pipeline.options import paths_of, pipeline_options
from .._pipeline.pipeline import run_pipeline
from .._pipeline.run import Run
from .._wait.known_kinds import RELEASE_RULES
from .chart_source import chart_source
from .helm_specs import check_combinations, check_release, history_max, timeout_seconds

_RENDERING_FLAGS = ("reset_values", "reuse_values", "reset_then_reuse_values", "skip_schema_validation")


def manage_release(params: Json, run: Run) -> Json:
    check_release(params, run.environ)
    check_combinations(params)
    options = release_options(params, run.check_mode)
    job = release_job(params, run)
    result = run_pipeline(params, run, options, job)
    if warnings := release_warnings(params):
        result["warnings"] = [*result.get("warnings", ()), *warnings]
    # An error's HTTP status does not take the place of the release's.
    return {**result, **job.returned, "command": _command(params)} if job.returned else result


def release_options(params: Json, check_mode: bool) -> Options:
    shared = pipeline_options(params, check_mode)
    validate = params["validate"] if params["release_state"] == "present" else None
    return replace(
        shared,
        state=DesiredState(params["release_state"]),
        input=InputOptions(
            namespace=params["release_namespace"],
            validation=Validation(bool(validate["fail_on_error"]), validate["strict"]) if validate else None,
        ),
        ownership=replace(
            shared.ownership,
            helm_release=True,
            # A revision replaces the one before it, though a task of this very run made that.
            supersedes=True,
            conflicts="take" if params["force"] or params["force_conflicts"] else shared.ownership.conflicts,
            keep_undeclared=shared.ownership.keep_undeclared and not params["force"],
        ),
        rollout=replace(shared.rollout, rolls_back=shared.rollout.rolls_back or params["atomic"]),
        waiting=replace(
            shared.waiting,
            enabled=params["wait"] or params["atomic"],
            timeout=timeout_seconds(params),
            rules=(*shared.waiting.rules, *RELEASE_RULES),
        ),
    )


def release_job(params: Json, run: Run) -> ReleaseJob:
    return ReleaseJob(_request(params, run))


def _request(params: Json, run: Run) -> Request:
    if params["update_repo_cache"]:
        update_repositories(Helm(params["binary_path"], run.environ, params.get("_working_folder")))
    if params.get("kube_version") and not run.check_mode:
        raise KubeplanError("kube_version is for previews only. Run with --check, or leave it out.")
    renders = params["release_state"] == "present" and params["revision"] is None
    renderer = renderer_of(params, run) if renders else None
    paths, texts = _vaulted_in_chart(params.get("_vaulted_in_chart") or {})
    paths += [*paths_of(params, "sensitive_values"), *(renderer.values.sensitive if renderer else ())]
    return Request(
        params["release_namespace"],
        params["release_name"],
        renderer,
        params["revision"],
        create_namespace=params["create_namespace"],
        take_ownership=params["take_ownership"],
        runs_hooks=not params["disable_hook"],
        purge=params["purge"],
        history_max=history_max(params, run.environ),
        sensitive_values=tuple(paths),
        secret_texts=tuple(texts),
        reveal_secrets=params["reveal_secrets"],
    )


def _vaulted_in_chart(files: dict[str, str]) -> tuple[list[Path], list[Any]]:
    """The paths and the texts that are secret. A vaulted template is as a vaulted manifest: only Secrets are hidden."""
    paths: list[Path] = []
    texts: list[Any] = []
    for name, content in files.items():
        if name == "values.yaml":
            paths += [path for values in values_in(name, content) for path, _leaf in leaves(values)]
        elif name.endswith("/values.yaml"):
            texts += [leaf for _path, leaf in leaves(values_in(name, content))]
        elif "templates" not in name.split("/"):
            texts.append(content)
    return paths, texts


def renderer_of(params: Json, run: Run) -> Renderer:
    helm = Helm(params["binary_path"], run.environ, params.get("_working_folder"))
    values = read_task_values(params, params.get("_values_files") or {}, helm.environ)
    source = chart_source(params, run)
    sent = unpack(source.reference, base64.b64decode(params["_chart"])) if params.get("_chart") else None
    how = Rendering(
        params["release_name"],
        params["release_namespace"],
        _flags(params, _RENDERING_FLAGS),
        params["post_renderer"] or None,
        params["skip_crds"],
    )
    return Renderer(
        helm,
        get_chart(helm, source, sent),
        values,
        how,
        checks_dependencies=params["dependency_update"],
        vaulted_files=tuple(params.get("_vaulted_in_chart") or ()),
        kube_version=KubeVersion.parse(params["kube_version"]) if params.get("kube_version") else None,
    )


def _flags(params: Json, options: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"--{option.replace('_', '-')}" for option in options if params[option])


def release_warnings(params: Json) -> list[str]:
    null = params.get("_null", ())
    doubts = [
        (params["chart_version"] == "" or "chart_version" in null, "chart_version is empty, so the latest is taken."),
        ("release_values" in null, "release_values is null, so it sets no value."),
        (
            params["reset_values"] and (params["reuse_values"] or params["reset_then_reuse_values"]),
            "No value of the previous revision is reused, since reset_values is on. Set reset_values: false.",
        ),
    ]
    return [text for holds, text in doubts if holds and params["release_state"] == "present"]


def _command(params: Json) -> str:
    name, flags = params["release_name"], {"repo": params["chart_repo_url"], "version": params["chart_version"]}
    if params["release_state"] == "absent":
        words = ["uninstall", name, *([] if params["purge"] else ["--keep-history"])]
    elif params["revision"]:
        words = ["rollback", name, str(params["revision"])]
    else:
        words = ["upgrade", "--install", name, params["chart_ref"], *(f"--{k}={v}" for k, v in flags.items() if v)]
    return shlex.join(["helm", *map(without_logins, words), f"--namespace={params['release_namespace']}"])
