"""Reports of a run made without a server, for the tests of what only reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ansible_collections.kubeplan.core.plugins.module_utils._report.outline import COUNTS
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import RunReport, TaskRun

Json = dict[str, Any]

NOTHING = dict.fromkeys(("to_create", "to_update", "to_replace", "to_delete", "unchanged"), 0)


def change(path: str, before: Any, after: Any, set_by: str | None = None) -> Json:
    op = "add" if before is None else "remove" if after is None else "update"
    return {"op": op, "path": path, "before": before, "after": after, "set_by": set_by}


def entry(
    action: str, name: str, *changes: Json, kind: str = "ConfigMap", namespace: str = "shop", **more: Any
) -> Json:
    identity = {"kind": kind, "namespace": namespace, "name": name}
    return {**identity, "action": action, "verified": "server", "changes": list(changes), **more}


def risk(rule: str, name: str, message: str, kind: str = "ConfigMap", namespace: str = "shop") -> Json:
    return {"rule": rule, "kind": kind, "namespace": namespace, "name": name, "path": None, "message": message}


def upgrade(name: str, before: str, after: str, namespace: str = "shop", revision: int = 2) -> Json:
    """What a plan says of its release."""
    text = f"Release {namespace}/{name}: upgrade ({name}-{before} -> {name}-{after}), as revision {revision}"
    release = {"namespace": namespace, "name": name, "action": "upgrade", "chart": name}
    return {"revision": text, "releases": [{**release, "before": before, "after": after}]}


def plan(*objects: Json, **more: Any) -> Json:
    summary = {**NOTHING, **Counter(COUNTS[obj["action"]][0] for obj in objects)}
    return {"id": "0" * 32, "summary": summary, "risks": [], "objects": list(objects), **more}


def run_of(tasks: Mapping[str, Mapping[str, Json]]) -> RunReport:
    """A preview, from each task's plan on each host."""
    report = RunReport(check_mode=True)
    for name, plans in tasks.items():
        for host, made in plans.items():
            result = {"plan": {"server": f"https://{host}.example.com", **made}, "failed": False, "tolerated": []}
            report.add(TaskRun(name, host, "kubeplan.core.k8s_managed"), result)
    return report


def everywhere(made: Json, hosts: int | Sequence[str]) -> dict[str, Json]:
    return dict.fromkeys([f"host-{n}" for n in range(hosts)] if isinstance(hosts, int) else hosts, made)
