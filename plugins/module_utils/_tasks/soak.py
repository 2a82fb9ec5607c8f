"""k8s_soak: hold what a task has applied to staying ready for a time."""

from __future__ import annotations

from .._core.errors import KubeplanError
from .._core.values import Json
from .._fleet.soak import Soak
from .._pipeline.run import Run
from .._report.reviewed import without_login
from .._wait.rules import parse_rules
from .specs import CONNECTION_SPEC, INFO_SPEC

SOAK_SPEC: Json = {
    **CONNECTION_SPEC,
    "plan": {"type": "dict", "required": True},
    "seconds": {"type": "int", "required": True},
    "tolerance": {"type": "int", "default": 0},
    "wait_rules": INFO_SPEC["wait_rules"],
}


def soak(params: Json, run: Run) -> Json:
    plan, rules = params["plan"] or {}, parse_rules(params["wait_rules"])
    if not {"objects", "server"} <= set(plan):
        raise KubeplanError("plan takes the plan of a registered task, such as {{ applied.plan }}.")
    if any(params[option] is None or params[option] < 0 for option in ("seconds", "tolerance")):
        raise KubeplanError("seconds and tolerance each take a number from 0.")
    if run.check_mode:
        return {"changed": False, "deferred": True}
    with run.connect(params) as cluster:
        if without_login(plan["server"]) != without_login(cluster.settings.server):
            raise KubeplanError(
                "plan is of another cluster. Give this task the connection options of the one that made it."
            )
        watched = Soak(cluster, rules, run.progress, params["tolerance"]).run(plan, params["seconds"])
        warnings = cluster.warnings()
    return {"changed": False, "watched": watched, **({"warnings": warnings} if warnings else {})}
