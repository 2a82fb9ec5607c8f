"""Holds a chart's local dependencies to their version ranges, as `helm dependency update` does."""

from __future__ import annotations

import json
import re

from .._core.errors import KubeplanError, combine
from .._core.paths import printable
from .._sources.programs import memory_file
from .chart import Chart, is_local_dependency
from .program import Helm

_ABOUT = b'{"apiVersion": "v2", "name": "ranges", "version": "0.0.0"}'
_TEMPLATE = b"kind: Answer\nfits: [{{ range .Values.pairs }}{{ semverCompare (first .) (last .) }},{{ end }}]"


def check_local_dependencies(helm: Helm, chart: Chart) -> None:
    """Helm renders a subchart that is out of range without its alias and its condition, and says nothing."""
    versions = {about.get("name"): str(about.get("version")) for about in chart.subcharts.values()}
    local = [entry for entry in chart.dependencies if is_local_dependency(entry) or not entry.get("repository")]
    found = [(entry["name"], str(entry.get("version") or "*")) for entry in local if entry.get("name") in versions]
    doubtful = [(name, wanted) for name, wanted in found if wanted not in (versions[name], "*")]
    fits = _fit(helm, [(wanted, versions[name]) for name, wanted in doubtful]) if doubtful else []
    problem = "dependency_update: the dependency {} has version {}, and Chart.yaml asks for {}. Change one of the two."
    unfit = [problem.format(name, versions[name], wanted) for (name, wanted), fit in zip(doubtful, fits) if not fit]
    if unfit:
        raise combine([KubeplanError(printable(text)) for text in unfit])


def _fit(helm: Helm, pairs: list[tuple[str, str]]) -> list[bool]:
    """Helm is asked, since no Python library reads its ranges."""
    values = json.dumps({"pairs": pairs}).encode()
    question = Chart({"Chart.yaml": _ABOUT, "values.yaml": values, "templates/answer.yaml": _TEMPLATE})
    with memory_file(question.packed()) as descriptor:
        done = helm.run(["template", f"/dev/fd/{descriptor}"], pass_fds=[descriptor])
    if done.status:
        raise KubeplanError(f"dependency_update: a version or a range in Chart.yaml is not valid: {done.complaint()}")
    return [word == b"true" for word in re.findall(rb"true|false", done.stdout)]
