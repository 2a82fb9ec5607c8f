"""Gets a chart and its dependencies from where they are published. A pinned version is downloaded once."""

from __future__ import annotations

import hashlib
import json
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.values import Json, digest
from .chart import Chart, is_chart, is_local_dependency, read_chart, unpack
from .program import Helm
from .repositories import (
    Login,
    PlannedRepositories,
    RunHelm,
    known_repositories,
    with_registry_login,
    with_repositories,
    without_logins,
)

__all__ = ["ChartSource", "archive_digest", "download", "get_chart", "update_repositories", "without_logins"]

_EXACT_VERSION = re.compile(r"v?\d+\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]+)?")
_PINNED_REFERENCE = re.compile(rf"oci://.*(@sha256:[0-9a-f]{{64}}|:{_EXACT_VERSION.pattern})")
_IN_NAMED_REPOSITORY = re.compile(r"[^./~][^/]*/[^/]+(?<!\.tgz)")
_OWN_REPOSITORY = "kubeplan"
_UPDATING = threading.Lock()


class ChartSource(NamedTuple):
    reference: str
    repository: str | None = None
    version: str | None = None
    update_dependencies: bool = False
    # Also downloads a pinned version again.
    update_repositories: bool = False
    # For helm: --plain-http, --insecure-skip-tls-verify.
    flags: tuple[str, ...] = ()
    login: Login | None = None
    # What a lock file says of the archive.
    digest: str | None = None
    # Asked only for a chart or a dependency of a named repository.
    planned_repositories: Callable[[], PlannedRepositories] = dict

    @property
    def may_be_local(self) -> bool:
        return not self.repository and "://" not in self.reference

    @property
    def is_remote(self) -> bool:
        """Whether the chart has to be downloaded, as far as this host can tell."""
        if not self.may_be_local:
            return True
        return bool(_IN_NAMED_REPOSITORY.fullmatch(self.reference)) and not is_chart(self.reference)

    @property
    def names_one_archive(self) -> bool:
        """Whether the reference leaves no version to choose."""
        is_url = "://" in self.reference and not self.reference.startswith("oci://")
        return is_url or bool(_PINNED_REFERENCE.fullmatch(self.reference))


def archive_digest(archive: bytes) -> str:
    """As a repository's index and a registry's manifest give it."""
    return f"sha256:{hashlib.sha256(archive).hexdigest()}"


def update_repositories(helm: Helm) -> None:
    """One at a time, since the units of a stack would write the same indexes."""
    with _UPDATING:
        done = helm.run(["repo", "update"])
    if done.status and "no repositories found" not in done.stderr:
        raise KubeplanError(f"update_repo_cache: {without_logins(done.complaint())}")


def get_chart(helm: Helm, source: ChartSource, from_controller: Chart | None) -> Chart:
    path = os.path.expanduser(source.reference)
    if from_controller:
        chart = from_controller
    elif source.is_remote:
        return _pull(helm, source)
    elif is_chart(path):
        chart = read_chart(path, source.update_dependencies)
    else:
        raise _not_found(source)
    return _with_dependencies(helm, source, chart) if source.update_dependencies else chart


def download(helm: Helm, source: ChartSource, fresh_index: bool = False) -> bytes:
    """The archive of a remote chart. Of a named repository, helm has an index that may be old."""
    with tempfile.TemporaryDirectory(prefix="kubeplan-") as folder, _reach(helm, source, fresh_index) as (run, chart):
        version = [f"--version={source.version}"] if source.version else []
        done = run(["pull", f"--destination={folder}", *version, *source.flags, *chart])
        if done.status:
            raise _not_fetched(source, done.complaint())
        return next(Path(folder).iterdir()).read_bytes()


@contextmanager
def _reach(helm: Helm, source: ChartSource, fresh_index: bool) -> Iterator[tuple[RunHelm, list[str]]]:
    """A helm that can get at the chart, and the last words of a command that names the chart to it."""
    reference, login = source.reference, source.login
    if source.may_be_local:
        name, _slash, chart = reference.partition("/")
        is_as_helm_has_it = not (login or fresh_index or name in source.planned_repositories())
        entry = None if is_as_helm_has_it else _named_repository(helm, source)
    else:
        chart, entry = reference, {"url": source.repository or reference} if login else None
    if entry is None:
        yield helm.run, [*([f"--repo={source.repository}"] if source.repository else []), "--", reference]
    elif login and entry["url"].startswith("oci://"):
        with with_registry_login(helm, entry["url"], login) as run:
            yield run, ["--", f"{source.repository.rstrip('/')}/{reference}" if source.repository else reference]
    else:
        entry = {**entry, **(login._asdict() if login else {}), "name": _OWN_REPOSITORY}
        if "--insecure-skip-tls-verify" in source.flags:
            entry["insecure_skip_tls_verify"] = True
        with with_repositories(helm, [entry]) as (run, indexes):
            yield run, ["--", _indexed(run, indexes / f"{_OWN_REPOSITORY}-index.yaml", source, chart)]


def _indexed(run: RunHelm, index: Path, source: ChartSource, chart: str) -> str:
    """Gives the one repository of this helm an index, and returns the chart's name in it."""
    if "://" in chart:
        # Helm uses a repository's login for each archive that its index lists.
        listed = {"apiVersion": "v2", "name": "chart", "version": "0.0.0", "urls": [chart]}
        index.write_text(json.dumps({"apiVersion": "v1", "entries": {"chart": [listed]}}))
        return chart
    said = run(["repo", "update"])
    if not index.exists():
        # The reason is among its progress lines, and Helm 3 ends with success.
        reasons = [line.strip() for line in said.stdout.decode(errors="replace").splitlines() if line.startswith("\t")]
        raise _not_fetched(source, " ".join(reasons) or said.complaint())
    return f"{_OWN_REPOSITORY}/{chart}"


def _not_fetched(source: ChartSource, complaint: str) -> KubeplanError:
    said = without_logins(source.login.hidden_in(complaint) if source.login else complaint)
    is_refused = re.search(r"\b40[13]\b|credential", said)
    remedy = " Check chart_repo_username and chart_repo_password." if is_refused else ""
    return KubeplanError(f"chart_ref: {without_logins(source.reference)} could not be fetched: {said}{remedy}")


def _not_found(source: ChartSource) -> KubeplanError:
    return KubeplanError(
        f"chart_ref: {without_logins(source.reference)} is not an archive, a folder with a Chart.yaml, or a chart of "
        "a repository that helm knows. Check the path, or give chart_repo_url."
    )


def _pull(helm: Helm, source: ChartSource) -> Chart:
    name = without_logins(source.reference)

    def checked_download() -> bytes:
        archive = download(helm, source, fresh_index=bool(source.digest))
        if source.digest not in (None, archive_digest(archive)):
            raise KubeplanError(
                f"chart_ref: {name} {source.version} has the digest {archive_digest(archive)}, and the lock file says "
                f"{source.digest}: it was published again with other content. If you trust that, run stack_lock "
                "with this unit in upgrade."
            )
        return archive

    key: object = source.digest
    if not key:
        # A name can be given to another repository, so the cache goes by the address.
        repository = _named_repository(helm, source)["url"] if source.may_be_local else source.repository
        pinned = _EXACT_VERSION.fullmatch(source.version or "") or _PINNED_REFERENCE.fullmatch(source.reference)
        key = [source.reference, repository, source.version] if pinned else None
    return _cached(helm, source, name, key, checked_download)


def _named_repository(helm: Helm, source: ChartSource) -> Json:
    entry = known_repositories(helm, source.planned_repositories()).get(source.reference.partition("/")[0])
    if not (entry and isinstance(entry.get("url"), str)):
        raise _not_found(source)
    return entry


def _with_dependencies(helm: Helm, source: ChartSource, chart: Chart) -> Chart:
    """They are fetched for a stand-in that only lists them, so that the chart's own folder is never written to."""
    wanted: list[Json] = [
        {key: str(entry.get(key) or "") for key in ("name", "version", "repository", "alias")}
        for entry in chart.dependencies
        if entry.get("repository") and not is_local_dependency(entry)
    ]
    if not wanted:
        return chart

    def fetch() -> bytes:
        about = {"apiVersion": "v2", "name": "dependencies", "version": "0.0.0", "dependencies": wanted}
        with tempfile.TemporaryDirectory(prefix="kubeplan-") as folder, _as_planned(helm, source) as run:
            Path(folder, "Chart.yaml").write_text(json.dumps(about))
            done = run(["dependency", "update", *source.flags, folder])
            if done.status:
                raise KubeplanError(f"dependency_update: {without_logins(done.complaint())}")
            return Chart({**read_chart(folder).files, "Chart.yaml": b""}).packed(compression=6)

    pinned = all(_EXACT_VERSION.fullmatch(entry["version"]) and "://" in entry["repository"] for entry in wanted)
    fetched = _cached(helm, source, "dependency_update", wanted if pinned else None, fetch)
    own = chart.without_subcharts({entry["name"] for entry in wanted})
    return Chart({**own.files, **{path: data for path, data in fetched.files.items() if path.startswith("charts/")}})


@contextmanager
def _as_planned(helm: Helm, source: ChartSource) -> Iterator[RunHelm]:
    if planned := source.planned_repositories():
        with with_repositories(helm, list(known_repositories(helm, planned).values())) as (run, _indexes):
            yield run
    else:
        yield helm.run


def _cached(helm: Helm, source: ChartSource, name: str, key: object, fetch: Callable[[], bytes]) -> Chart:
    """Losing the cache costs only time, so its failures are silent."""
    environ = helm.environ
    home = environ.get("XDG_CACHE_HOME") or os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".cache")
    path = Path(environ.get("KUBEPLAN_CACHE_DIR") or os.path.join(home, "kubeplan"), "charts", f"{digest(key)}.tgz")
    if key and not source.update_repositories:
        with suppress(OSError, KubeplanError):
            archive = path.read_bytes()
            if source.digest in (None, archive_digest(archive)):
                return unpack(name, archive)
    archive = fetch()
    chart = unpack(name, archive)
    if key:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Written aside and renamed, so that another fork never reads half a file.
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(archive)
            os.replace(file.name, path)
    return chart
