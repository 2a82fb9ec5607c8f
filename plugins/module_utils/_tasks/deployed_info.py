"""deployed_info: list the releases, bundles and stacks on a cluster."""

from __future__ import annotations

from .._core.errors import KubeplanError
from .._core.values import Json
from .._fleet.survey import Survey
from .._pipeline.run import Run
from .._report.reviewed import without_login
from .specs import CONNECTION_SPEC

DEPLOYED_INFO_SPEC: Json = {
    **CONNECTION_SPEC,
    "namespaces": {"type": "list", "elements": "str"},
    "hand_managers": {"type": "list", "elements": "str"},
}


def list_deployed(params: Json, run: Run) -> Json:
    namespaces = [(name or "").strip() for name in params["namespaces"] or ()]
    if not all(namespaces):
        raise KubeplanError("namespaces has an empty item. Name each namespace, or omit the option to look in all.")
    with run.connect(params) as cluster:
        survey = Survey(cluster, namespaces, params["hand_managers"] or ())
        result = {"changed": False, "deployed": survey.deployed(), "server": without_login(cluster.settings.server)}
        warnings = [*cluster.warnings(), *survey.gaps]
    return {**result, "gaps": survey.gaps, **({"warnings": warnings} if warnings else {})}
