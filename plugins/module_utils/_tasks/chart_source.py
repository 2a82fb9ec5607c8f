"""Where a task's chart comes from, by the options that every task with a chart has."""

from __future__ import annotations

from .._core.errors import KubeplanError
from .._core.values import Json
from .._helm.fetching import ChartSource
from .._helm.repositories import Login, PlannedRepositories, split_login
from .._pipeline.run import Run

CHART_LOGIN_SPEC: Json = {
    "chart_repo_username": {"type": "str", "aliases": ["repo_username"]},
    "chart_repo_password": {"type": "str", "no_log": True, "aliases": ["repo_password"]},
}

_TOPIC = "helm repository"
_FLAGS = ("plain_http", "insecure_skip_tls_verify")


def planned_repositories(run: Run) -> PlannedRepositories:
    """A task that really runs has only the repositories that helm really knows."""
    return dict(run.memory.of_machine().values(_TOPIC)) if run.check_mode else {}


def note_repository(run: Run, name: str, entry: Json | None) -> None:
    run.memory.of_machine().add(_TOPIC, [name, entry])


def chart_source(params: Json, run: Run) -> ChartSource:
    """`params["_locked"]` has the version and the digest that a stack's lock file gives the chart."""
    username, password = params["chart_repo_username"], params["chart_repo_password"]
    if bool(username) != bool(password):
        raise KubeplanError("chart_repo_username and chart_repo_password go together, and one of them has no value.")
    # A login that is written in an address stays off helm's command line too.
    reference, in_reference = split_login(params["chart_ref"])
    repository, in_repository = split_login(params["chart_repo_url"] or "")
    source = ChartSource(
        reference,
        repository or None,
        params["chart_version"],
        params["dependency_update"],
        params["update_repo_cache"],
        tuple(f"--{option.replace('_', '-')}" for option in _FLAGS if params[option]),
        Login(username, password) if username else in_repository or in_reference,
        planned_repositories=lambda: planned_repositories(run),
    )
    locked = params.get("_locked")
    if not locked:
        return source
    return source._replace(version=source.version if source.names_one_archive else locked[0], digest=locked[1])
