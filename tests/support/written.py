"""Live objects with managedFields, put together without a server, for the tables of the pure core."""

from __future__ import annotations

from typing import Any

from ansible_collections.kubeplan.core.plugins.module_utils._core.values import ABSENT
from ansible_collections.kubeplan.core.plugins.module_utils._merge.merging import keyed_merge
from ansible_collections.kubeplan.core.plugins.module_utils._merge.targets import all_fields, ownership_of
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.claims import UNCLAIMED
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.owners import Ownership
from ansible_collections.kubeplan.core.plugins.module_utils._ownership.shapes import Shape
from support.options import options_of
from support.samples import Json

MARK = {"metadata": {"annotations": {"kubeplan.core/managed-by": "kubeplan"}}}
_APPLIERS = ("kubeplan", "kubectl", "gitops")


def entry(manager: str, fields: Json, api_version: str = "v1", **more: str) -> Json:
    operation = "Apply" if manager in _APPLIERS else "Update"
    return {"manager": manager, "operation": operation, "apiVersion": api_version, "fieldsV1": fields, **more}


def merged(*parts: Json) -> Json:
    result: Json = {}
    for part in parts:
        result = keyed_merge(result, part, UNCLAIMED, Shape(True))
    return result


def written(parts: dict[str, Json], kind: str = "Pod", ours: bool = False) -> Json:
    """A built-in object in which each manager holds its part. Nobody holds the part under the name ''."""
    parts = {**parts, "kubeplan": merged(parts.get("kubeplan", {}), MARK)} if ours else parts
    entries = [entry(manager, all_fields(part, Shape(True))) for manager, part in parts.items() if manager]
    live = merged({"apiVersion": "v1", "kind": kind, "metadata": {"name": "x"}}, *parts.values())
    live["metadata"]["managedFields"] = entries
    return live


def owners_of(live: Json, schema: Any = ABSENT, **options: Any) -> Ownership:
    return ownership_of(live, True, Shape(live["apiVersion"] == "v1", schema), options_of(**options))
