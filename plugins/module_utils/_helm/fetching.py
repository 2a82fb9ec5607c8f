"""Gets a chart and its dependencies from where they are published. A pinned version is downloaded once."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json, digest
from .chart import Chart, is_chart, is_local_dependency, read_chart, unpack
from .program import Helm

_EXACT_VERSION = re.compile(r"v?\d+\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]+)?")
_PINNED_REFERENCE = re.compile(rf"oci://.*(@sha256:[0-9a-f]{{64}}|:{_EXACT_VERSION.pattern})")
_LOGIN_OR_QUERY = re.compile(r"(?<=://)[^/\s]*@|\?[^\s\"]+")


class ChartSource(NamedTuple):
    reference: str
    repository: str | None = None
    version: str | None = None
    update_dependencies: bool = False
    # Also downloads a pinned version again.
    update_repositories: bool = False
    # For helm: --plain-http, --insecure-skip-tls-verify.
    flags: tuple[str, ...] = ()

    @property
    def may_be_local(self) -> bool:
        return not self.repository and "://" not in self.reference


def without_logins(text: str) -> str:
    return printable(_LOGIN_OR_QUERY.sub("", text))


def update_repositories(helm: Helm) -> None:
    done = helm.run(["repo", "update"])
    if done.status and "no repositories found" not in done.stderr:
        raise KubeplanError(f"update_repo_cache: {without_logins(done.complaint())}")


def get_chart(helm: Helm, source: ChartSource, from_controller: Chart | None) -> Chart:
    path = os.path.expanduser(source.reference)
    if from_controller:
        chart = from_controller
    elif source.may_be_local and is_chart(path):
        chart = read_chart(path, source.update_dependencies)
    elif source.may_be_local and not re.fullmatch(r"[^./~][^/]*/[^/]+(?<!\.tgz)", source.reference):
        raise _not_found(source)
    else:
        return _pull(helm, source)
    return _with_dependencies(helm, source, chart) if source.update_dependencies else chart


def _not_found(source: ChartSource) -> KubeplanError:
    return KubeplanError(
        f"chart_ref: {without_logins(source.reference)} is not an archive, a folder with a Chart.yaml, or a chart of "
        "a repository that helm knows. Check the path, or give chart_repo_url."
    )


def _pull(helm: Helm, source: ChartSource) -> Chart:
    name = without_logins(source.reference)
    repository = _address_of_named_repository(helm, source) if source.may_be_local else source.repository
    options = {"repo": source.repository, "version": source.version}

    def download(folder: Path) -> Chart:
        flags = [f"--{flag}={value}" for flag, value in options.items() if value]
        done = helm.run(["pull", f"--destination={folder}", *flags, *source.flags, "--", source.reference])
        if done.status:
            raise KubeplanError(f"chart_ref: {name} could not be fetched: {without_logins(done.complaint())}")
        return unpack(name, next(folder.iterdir()).read_bytes())

    pinned = _EXACT_VERSION.fullmatch(source.version or "") or _PINNED_REFERENCE.fullmatch(source.reference)
    return _cached(helm, source, [source.reference, repository, source.version] if pinned else None, download)


def _address_of_named_repository(helm: Helm, source: ChartSource) -> str:
    """A name can be given to another repository, so the cache goes by the address."""
    done = helm.run(["repo", "list", "--output=json"])
    known = {entry["name"]: entry["url"] for entry in ([] if done.status else json.loads(done.stdout or b"[]"))}
    if address := known.get(source.reference.partition("/")[0]):
        return address
    raise _not_found(source)


def _with_dependencies(helm: Helm, source: ChartSource, chart: Chart) -> Chart:
    """They are fetched for a stand-in that only lists them, so that the chart's own folder is never written to."""
    wanted: list[Json] = [
        {key: str(entry.get(key) or "") for key in ("name", "version", "repository", "alias")}
        for entry in chart.dependencies
        if entry.get("repository") and not is_local_dependency(entry)
    ]
    if not wanted:
        return chart

    def download(folder: Path) -> Chart:
        about = {"apiVersion": "v2", "name": "dependencies", "version": "0.0.0", "dependencies": wanted}
        (folder / "Chart.yaml").write_text(json.dumps(about))
        done = helm.run(["dependency", "update", *source.flags, str(folder)])
        if done.status:
            raise KubeplanError(f"dependency_update: {without_logins(done.complaint())}")
        return Chart({**read_chart(str(folder)).files, "Chart.yaml": b""})

    pinned = all(_EXACT_VERSION.fullmatch(entry["version"]) and "://" in entry["repository"] for entry in wanted)
    fetched = _cached(helm, source, wanted if pinned else None, download)
    own = chart.without_subcharts({entry["name"] for entry in wanted})
    return Chart({**own.files, **{path: data for path, data in fetched.files.items() if path.startswith("charts/")}})


def _cached(helm: Helm, source: ChartSource, key: object, download: Callable[[Path], Chart]) -> Chart:
    """Losing the cache costs only time, so its failures are silent."""
    environ = helm.environ
    home = environ.get("XDG_CACHE_HOME") or os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".cache")
    path = Path(environ.get("KUBEPLAN_CACHE_DIR") or os.path.join(home, "kubeplan"), "charts", f"{digest(key)}.tgz")
    if key and not source.update_repositories:
        with suppress(OSError, KubeplanError):
            return unpack(str(path), path.read_bytes())
    with tempfile.TemporaryDirectory(prefix="kubeplan-") as folder:
        chart = download(Path(folder))
    if key:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Written aside and renamed, so that another fork never reads half a file.
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(chart.packed(compression=6))
            os.replace(file.name, path)
    return chart
